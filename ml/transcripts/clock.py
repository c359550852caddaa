"""What a transcript's times count: from the call's start or from midnight, and in what unit."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from ml.tables.numbers import parse_seconds
from ml.transcripts.turns import Reading, Turn, seconds

TOO_COARSE = (
    "Its times seem to be times of day without seconds, so they were not used."
    " Write them like 14:30:05, or like 0:05 from the start of the call."
)
_NO_UNIT = (
    "Its times fit neither seconds nor milliseconds, so they were not used."
    ' Name the unit, as in "Start (s)" or "start_ms".'
)
_HOUR, _DAY = 3600, 86400
_HALF_DAY = re.compile(r" ?([ap])\.?m\.?$", re.IGNORECASE)


def from_start(stamps: Sequence[str | None]) -> list[float | None]:
    """Seconds into the call. Times of day without seconds are too coarse, and give None."""
    first = next(filter(None, stamps), None)
    if first is None:
        return [None] * len(stamps)
    times = [_seconds(stamp) if stamp else None for stamp in stamps]
    origin, colons = _seconds(first), first.count(":")
    # Nobody's first words come five minutes into a call, so "09:14" is a time of day.
    if colons == 1 and (_HALF_DAY.search(first) or (origin >= 300 and len(first) <= 5)):
        return [None] * len(stamps)
    if colons > 1 and (_HALF_DAY.search(first) or origin >= _HOUR):
        since = [None if time is None else (time - origin + _HOUR) % _DAY for time in times]
        earliest = min(time for time in since if time is not None)
        return [None if time is None else time - earliest for time in since]
    return times


def in_seconds(turns: Sequence[Turn]) -> Reading:
    """Turns whose times are bare numbers, with the unit told by how long a word then takes."""
    paces = []
    for turn, following in zip(turns, [*turns[1:], None], strict=True):
        until = following.start if turn.end is None and following else turn.end
        if turn.start is not None and until is not None and until > turn.start:
            paces.append((until - turn.start) / max(1, len(turn.text.split())))
    pace = median(paces) if paces else 0
    if 100 <= pace <= 5000:
        return Reading([_scaled(turn, 1000) for turn in turns])
    has_fractions = any(turn.start % 1 for turn in turns if turn.start)
    if pace <= (100 if has_fractions else 20):
        return Reading(turns)
    untimed = [replace(turn, start=None, end=None, words=()) for turn in turns]
    return Reading(untimed, doubts=(_NO_UNIT,))


def _scaled(turn: Turn, per_second: int) -> Turn:
    words = [(text, seconds(a, per_second), seconds(b, per_second)) for text, a, b in turn.words]
    start, end = seconds(turn.start, per_second), seconds(turn.end, per_second)
    return replace(turn, start=start, end=end, words=words)


def _seconds(stamp: str) -> float:
    if half := _HALF_DAY.search(stamp):
        afternoon = 12 * _HOUR if half[1].lower() == "p" else 0
        return parse_seconds(stamp[: half.start()]) % (12 * _HOUR) + afternoon
    return parse_seconds(stamp)
