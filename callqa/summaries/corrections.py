"""A supervisor's word on the customer's mood."""

from django.db import transaction

from callqa.accounts import audit
from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.refusal import Refusal
from callqa.reviews.models import blind_calls_of
from callqa.summaries.models import MoodCorrection
from callqa.summaries.storing import summarise_calls
from callqa.web.seen import require_unchanged, version_of


def is_hidden_from(user: User, call: Call) -> bool:
    """Whether they have yet to score this call blind."""
    return call.pk in blind_calls_of(user)


def correction_version(correction: MoodCorrection | None) -> str:
    return version_of((correction.start, correction.end) if correction else None)


@transaction.atomic
def correct_mood(call: Call, start: str, end: str, by: User, seen: str | None = None) -> None:
    """Set the mood at both ends of a call. Saying what the machine said confirms it."""
    call.lock()
    if is_hidden_from(by, call):
        raise Refusal("You can correct the mood once you have submitted your blind review.")
    earlier = MoodCorrection.objects.filter(call=call).first()
    require_unchanged(seen, correction_version(earlier), "The mood")
    said = {"start": start, "end": end, "corrected_by": by}
    MoodCorrection.objects.update_or_create(call=call, defaults=said)
    summarise_calls([call.pk])
    call.history.create(actor=by, action="corrected the customer's mood")
    audit.record(by, audit.Action.SCORE, "Corrected the customer's mood", call.pk)
