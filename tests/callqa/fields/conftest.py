import pytest

from callqa.calls.signals import details_changed
from callqa.fields.choosing import add_field
from callqa.reasons.models import CallReason, Reason
from callqa.summaries.models import Summary


@pytest.fixture
def queue_field(admin):
    return add_field("Queue", admin)


@pytest.fixture
def find():
    """Gives a call a reason or a mood, as the apps that own those do."""

    def found(call, reason="", mood=""):
        if reason:
            named = Reason.objects.get_or_create(name=reason)[0]
            CallReason.objects.update_or_create(call=call, defaults={"reason": named})
        if mood:
            Summary.objects.update_or_create(call=call, defaults={"mood_end": mood})
        details_changed.send(Reason, call_ids=[call.pk])

    return found
