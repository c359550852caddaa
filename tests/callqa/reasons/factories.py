from datetime import timedelta

import numpy as np
from django.utils import timezone

from callqa.calls.models import Call
from callqa.jobs.models import Job, Lane
from callqa.jobs.worker import run_pending
from callqa.reasons.discovering import discover_reasons
from callqa.reasons.models import CallReason, Reason
from callqa.reports.models import Fact
from ml.text.encoder import ENGLISH
from tests.factories import scored_call

OPENINGS = ("I want to", "I need to", "I would like to", "I have to", "I am calling to", "I must")


def calling(agent, request, days_ago=0):
    transcript = f"Agent: How can I help you?\nCustomer: {request}\nAgent: I will look into it."
    return scored_call(agent, transcript, started_at=timezone.now() - timedelta(days=days_ago))


def calls_to(agent, request):
    return [calling(agent, f"{opening} {request}.") for opening in OPENINGS]


def reason_of_two_kinds():
    """One that can be split, made without the encoder."""
    reason = Reason.objects.create(name="Two kinds")
    for number, vector in enumerate(np.eye(2, dtype=np.float16).repeat(5, axis=0)):
        call = Call.objects.create(fingerprint=f"two-kinds-{number}")
        reason.calls.create(call=call, encoder=ENGLISH, vector=vector.tobytes())
    return reason


def finish_jobs():
    Job.objects.exclude(name__startswith="reasons.").delete()
    run_pending([Lane.QUICK])
    assert not Job.objects.exclude(error="").exists()


def discovered():
    discover_reasons()
    finish_jobs()


def reason_of(*calls):
    """The one reason of all these calls, which reports and filters must know too."""
    [pk] = {CallReason.objects.get(call=call).reason_id for call in calls}
    assert {Fact.objects.get(pk=call.pk).reason_id for call in calls} == {pk}
    return Reason.objects.filter(pk=pk).first()
