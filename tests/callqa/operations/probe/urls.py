import hashlib
import threading
import warnings
from pathlib import Path

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import SuspiciousFileOperation
from django.db import transaction
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from callqa import urls
from callqa.calls.views import send_ranges
from callqa.jobs.leases import ask_to_stop
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.storage.stored import Stored


@login_not_required
def add_jobs(request, lane):
    with transaction.atomic():
        for label in request.GET.getlist("label"):
            enqueue(f"probe.{lane}", label=label)
    return HttpResponse()


@login_not_required
def stop_job(request, label):
    return HttpResponse(ask_to_stop(Job.objects.get(arguments__label=label)))


@login_not_required
@csrf_exempt
def upload(request):
    return HttpResponse(hashlib.file_digest(request.FILES["file"].file, "sha256").hexdigest())


@login_not_required
def audio(request):
    return send_ranges(request, Stored("audio"), "audio/ogg")


@login_not_required
def fail(request, how, secret):
    """Each way in which an error's message can reach a log."""
    match how:
        case "raise":
            raise KeyError(secret)
        case "file":
            Path(secret).read_bytes()
        case "suspicious":
            raise SuspiciousFileOperation(secret)
        case "thread":
            thread = threading.Thread(target=int, args=[secret], name="probe")
            thread.start()
            thread.join()
        case "warn":
            warnings.warn(secret, stacklevel=1)
        case "stream":
            return StreamingHttpResponse(map(int, ["1", secret]))
    return HttpResponse()


urlpatterns = [
    path("probe/fail/<how>/<secret>", fail, name="fail"),
    path("probe/jobs/<lane>", add_jobs),
    path("probe/stop/<label>", stop_job),
    path("probe/upload", upload),
    path("probe/audio", audio),
    *urls.urlpatterns,
]
