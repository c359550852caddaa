"""A summary as the review page shows it. Its words are taken from the call's lines each time."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from callqa.calls.models import Call, Utterance
from callqa.summaries.models import Mood, Summary
from callqa.summaries.storing import current_mood_model, read_calls, summary_of
from ml.dialogue import Speaker
from ml.summaries.summary import PARTS, quotation

# In hundredths of the call, so that one word in a long call can still be seen and clicked.
NARROWEST = 0.4


class Quote(NamedTuple):
    line: Utterance
    words: str


class Stretch(NamedTuple):
    """One of the customer's turns. `left` and `width` are in hundredths of the call."""

    line: Utterance
    mood: str
    left: float
    width: float


def summary_to_show(call: Call) -> Summary:
    """The stored summary or, for an old call that is still waiting for one, a fresh one."""
    stored = Summary.objects.filter(call=call).first()
    return stored or summary_of(next(read_calls([call])), current_mood_model())


def quotes_of(summary: Summary, lines: Mapping[int, Utterance]) -> dict[str, list[Quote]]:
    """By part. `lines` are by id, and lack those of a transcript that has just been replaced."""
    return {
        part: [
            Quote(lines[pk], words)
            for pk, start, end in summary.quotes.get(part, ())
            if pk in lines and (words := quotation(lines[pk].text, start, end))
        ]
        for part in PARTS
    }


def stretches_of(
    summary: Summary, rows: Sequence[Utterance], duration: float | None
) -> list[Stretch]:
    """The customer's turns along the call: by time, or by line if it has no times."""
    if duration and all(row.start is not None for row in rows):
        edges = {row.pk: (row.start or 0, row.end or row.start or 0) for row in rows}
    else:
        edges, duration = {row.pk: (at, at + 1) for at, row in enumerate(rows)}, len(rows)
    lines = {row.pk: row for row in rows}
    return [
        Stretch(
            lines[first],
            mood,
            100 * edges[first][0] / duration,
            max(100 * (edges[last][1] - edges[first][0]) / duration, NARROWEST),
        )
        for first, last, mood in _with_both_ends(summary, rows)
        if first in lines and last in lines
    ]


def _with_both_ends(summary: Summary, rows: Sequence[Utterance]) -> list[list[Any]]:
    """The turns' moods, of which the first and last are the call's, corrected or not."""
    own = [row.pk for row in rows if row.speaker == Speaker.CUSTOMER]
    # A call that has not been read has a mood only at its two ends, if a supervisor gave it one.
    ends = dict.fromkeys(own[:1] + own[-1:])
    turns = [[*turn] for turn in summary.moods] or [[pk, pk, Mood.NEUTRAL] for pk in ends]
    if not (turns and summary.mood_end):
        return []
    turns[0][2], turns[-1][2] = summary.mood_start, summary.mood_end
    return turns
