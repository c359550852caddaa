"""The stored lines that reviewers corrected."""

from collections.abc import Sequence

from django.db.models import QuerySet

from callqa.calls.dialogues import dialogue_of
from callqa.calls.models import Call, Utterance
from ml.speech.tuning.corrections import Corrected


def corrected_lines() -> QuerySet[Utterance]:
    return Utterance.objects.exclude(original_text="").order_by("-pk")


def recorded_corrections() -> QuerySet[Utterance]:
    """Those with sound to learn from. The times of a transcript that was sent are too rough."""
    return corrected_lines().filter(
        call__transcript_state=Call.TranscriptState.TRANSCRIBED, call__has_audio=True
    )


def corrections_of(call: Call, rows: Sequence[Utterance]) -> Corrected:
    originals = {at: row.original_text for at, row in enumerate(rows) if row.original_text}
    return Corrected(dialogue_of(call, rows), originals)
