"""Telling the admins of a source whose calls mostly have the agent on the other channel."""

from datetime import timedelta

from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.dialogues import dialogue_of, rows_of_calls
from callqa.calls.models import Call, Source
from callqa.notices.inbox import notify
from callqa.notices.models import Notice

_RECENT_CALLS, _LEAST_SWAPPED = 20, 3
_REMIND_AFTER = timedelta(days=7)


def check_channels(source: Source, direction: str) -> None:
    """Compare the source's setting for a direction with the latest calls that went that way."""
    stated = source.agent_channel(direction)
    whole = source.calls.filter(direction=direction, sound__in=["", Call.Sound.WHOLE])
    calls = list(whole.exclude(transcript_state="missing").order_by("-pk")[:_RECENT_CALLS])
    rows = rows_of_calls(calls)
    found = [side for call in calls if (side := dialogue_of(call, rows[call.pk]).agent_channel)]
    swapped = [side for side in found if side != stated]
    if not stated or len(swapped) < _LEAST_SWAPPED or 2 * len(swapped) <= len(found):
        return
    path = source.get_absolute_url()
    kind = f"{direction} calls".strip()
    opening = f'The channels of the source "{source}" seem to be swapped for {kind}.'
    told = Notice.objects.filter(
        path=path, text__startswith=opening, at__gt=timezone.now() - _REMIND_AFTER
    )
    admins = User.objects.filter(is_admin=True)
    notify(
        [admin for admin in admins if not told.filter(person=admin).exists()],
        f"{opening} In {len(swapped)} of the last {len(found)} the agent is on the {swapped[0]},"
        f" not the {stated}. CallQA goes by the words where they are clear; change the setting so"
        " that the other calls are right too.",
        path,
    )
