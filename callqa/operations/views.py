from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from prometheus_client.exposition import choose_encoder
from rest_framework.permissions import BasePermission
from rest_framework.request import Request as ApiRequest
from rest_framework.views import APIView

from callqa.accounts import audit
from callqa.accounts.access import Request, for_roles
from callqa.api.conventions import HasRole
from callqa.jobs import leases
from callqa.jobs.models import Job
from callqa.jobs.titles import title_of
from callqa.operations import failures, status
from callqa.operations.capacity import capacities
from callqa.operations.metrics import Figures
from callqa.operations.readiness import readiness

FAILURES_LISTED = 20


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"alive": True})


@login_not_required
@never_cache
@require_safe
def ready(request: HttpRequest) -> HttpResponse:
    passed = readiness()
    return JsonResponse(passed, status=200 if all(passed.values()) else 503)


class HasMetricsToken(BasePermission):
    def has_permission(self, request: ApiRequest, view: APIView) -> bool:
        sent, token = request.headers.get("Authorization", ""), settings.METRICS_TOKEN
        return bool(token) and constant_time_compare(sent, f"Bearer {token}")


class Metrics(APIView):
    roles = ("admin",)
    permission_classes = [HasMetricsToken | HasRole]
    schema = None

    def perform_content_negotiation(self, request: ApiRequest, force: bool = False) -> Any:
        """Allow any `Accept` header, since Prometheus need not accept JSON.

        Only a refusal is sent as JSON.
        """
        return super().perform_content_negotiation(request, force=True)

    def get(self, request: ApiRequest) -> HttpResponse:
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return HttpResponse(encode(Figures()), content_type)


@for_roles("admin")
def system(request: Request) -> HttpResponse:
    calls, jobs = failures.failed_calls(), failures.failed_jobs()
    newest_calls = list(calls.order_by("-received_at")[:FAILURES_LISTED])
    newest_jobs = list(jobs.order_by("-finished_at")[:FAILURES_LISTED])
    recent, lanes = status.throughput(), capacities(status.backlogs())
    context = {
        "unreachable": [name for name, passed in readiness().items() if not passed],
        "lanes": lanes,
        "behind": [lane for lane in lanes if lane.problem],
        "throughput": status.by_title(recent),
        "done": {row.name.replace(".", "_"): row.done for row in recent},
        "workers": status.workers_and_their_jobs(),
        "disks": status.disks(),
        "failed_calls": newest_calls,
        "failed_jobs": [(title_of(job.name), job) for job in newest_jobs],
        "listed": len(newest_calls) + len(newest_jobs),
        "failures": calls.count() + jobs.count(),
    }
    return render(request, "operations/system.html", context)


@require_POST
@for_roles("admin")
@transaction.atomic
def stop(request: Request, job: int) -> HttpResponse:
    found = Job.objects.filter(pk=job).first()
    if found and leases.ask_to_stop(found):
        title = title_of(found.name)
        audit.record(request.user, audit.Action.SETTINGS, f'Stopped the job "{title}"')
        messages.success(request, f'"{title}" will stop within a few seconds.')
    else:
        messages.info(request, "That job has ended already.")
    return redirect("operations:system")


@require_POST
@for_roles("admin")
def retry(request: Request, call: int | None = None, job: int | None = None) -> HttpResponse:
    """Retry one failed call, one failed job or, given neither, every failure."""
    calls, jobs = failures.failed_calls(), failures.failed_jobs()
    if call is not None or job is not None:
        calls, jobs = calls.filter(Q(pk=call)), jobs.filter(Q(pk=job))
    count = failures.retry_calls(calls) + leases.revive(jobs)
    messages.success(request, f"{count:,} failure{pluralize(count, ' is,s are')} being retried.")
    if left := calls.count():
        messages.info(request, f"{left:,} more call{pluralize(left, ' is,s are')} left to retry.")
    return redirect("operations:system")
