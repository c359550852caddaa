from django.http import HttpResponse
from django.shortcuts import render

from callqa.accounts.access import Request, for_roles
from callqa.learning.proof import Proof
from callqa.learning.proof_charts import queue_charts, rank_chart, trend_charts
from callqa.learning.transcription_errors import errors_by_transcriber
from callqa.trained.models import Unreliable
from ml.sampling.estimates import MIN_FOR_CUTOFF

PERIODS = {"30": "30 days", "90": "90 days", "365": "A year"}


@for_roles("supervisor", "admin")
def proof(request: Request) -> HttpResponse:
    days = request.GET["days"] if request.GET.get("days") in PERIODS else "30"
    found = Proof(request.user, int(days))
    context = {
        "proof": found,
        "days": days,
        "periods": PERIODS,
        "needed": MIN_FOR_CUTOFF,
        "queue_charts": list(queue_charts(found)),
        "other_charts": [*([rank_chart(found)] if found.curves else []), *trend_charts()],
        "silenced": set(Unreliable.objects.values_list("criterion", flat=True)),
    }
    return render(request, "learning/proof.html", context)


@for_roles("admin")
def transcription(request: Request) -> HttpResponse:
    return render(request, "learning/transcription.html", {"rows": errors_by_transcriber()})
