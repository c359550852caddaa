"""Who must say a tag, and where in the call, for it to count. All detectors share these."""

from collections.abc import Sequence
from itertools import groupby

from ml.dialogue import Speaker, Utterance
from ml.patterns.tags import Position, Tag

# "Hello?" and "okay, bye" do not use up one of the first or last turns.
MIN_TURN_WORDS = 3


def speaks(speaker: Speaker, tag: Tag) -> bool:
    """Whether this speaker is, or could be, the one whom the tag listens to."""
    return speaker != Speaker.OTHER and (
        speaker == Speaker.UNKNOWN or tag.speaker in (speaker, "either")
    )


def within_limits(utterances: Sequence[Utterance], tag: Tag) -> list[int]:
    """The indices of the utterances in which the tag counts, in order."""
    spoken = [n for n, u in enumerate(utterances) if u.speaker != Speaker.OTHER and not u.doubtful]
    own = [n for n in spoken if speaks(utterances[n].speaker, tag)]
    if tag.position is None or not own:
        return own
    runs = groupby(spoken, key=lambda n: (utterances[n].speaker, utterances[n].voice))
    turns = [list(run) for (speaker, _), run in runs if speaks(speaker, tag)]
    if tag.position.edge == "last":
        # However short the call, its opening is not its ending.
        turns = turns[:0:-1] or turns
    inside = _by_turns(utterances, turns, tag.position)
    inside |= _by_seconds(utterances, [n for turn in turns for n in turn], tag.position)
    return sorted(inside)


def _by_turns(
    utterances: Sequence[Utterance], turns: list[list[int]], position: Position
) -> set[int]:
    inside: set[int] = set()
    left = position.turns or 0
    for turn in turns:
        if left == 0:
            break
        inside.update(turn)
        left -= sum(len(utterances[n].text.split()) for n in turn) >= MIN_TURN_WORDS
    return inside


def _by_seconds(utterances: Sequence[Utterance], own: list[int], position: Position) -> set[int]:
    """The indices among `own` that lie within the position's first or last seconds.

    Seconds run from the speaker's first word or to their last, so ringing does not count.
    """
    first = position.edge == "first"
    times = {
        n: time
        for n in own
        if (time := utterances[n].start if first else utterances[n].end) is not None
    }
    if position.seconds is None or not times:
        return set()
    edge = min(times.values()) if first else max(times.values())
    return {n for n, time in times.items() if abs(time - edge) <= position.seconds}
