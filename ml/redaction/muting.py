"""Which seconds to silence. A numeral's own times are the least reliable, so this is generous."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import inf

from ml.dialogue import Dialogue, Utterance, Word
from ml.redaction.kinds import Kind

Stretch = tuple[float, float]

# A recogniser's word times can be this far off.
TIME_ERROR = 0.3
# The slowest that people dictate, in seconds for each digit, spelled letter or word.
SLOW_SPEECH = 0.8
_SPOKEN_SYMBOL = re.compile(r"[^\W\d_][^\W\d_A-Z]*(?:['’]\w+)?|\d")
_LONGEST_WORD, _LONGEST_PAUSE_IN_A_SECRET = 1.0, 10
# In words: how near to a secret a stretched word is silenced with it, and a reply of substance.
_NEAR, _FULL_REPLY = 3, 4
# In seconds: how far from a secret dropped speech is looked for, and the least that could hold any.
_REACH, _LONG_PAUSE = 4.0, 0.8


@dataclass(frozen=True, slots=True)
class Hidden:
    """Some words of an utterance or, if it has no word times, all of it."""

    utterance: int
    kind: Kind
    words: range | None
    has_last_word: bool = False


def stretches_to_mute(dialogue: Dialogue, hidden: Sequence[Hidden]) -> tuple[Stretch, ...]:
    if not hidden:
        return ()
    utterances = dialogue.utterances
    earlier, later = _nearest_times(dialogue)
    resumes = _when_each_voice_resumes(dialogue)
    stretches = []
    last_by_voice: dict[tuple[str, str], tuple[Kind, float]] = {}
    for part in hidden:
        at, utterance = part.utterance, utterances[part.utterance]
        if part.words:
            latest = min(resumes[at], _next_full_reply(utterances, at))
            start, end = _around_words(utterance, part.words, earlier[at], latest)
            if part.kind not in {Kind.OTHER, Kind.NAME}:
                unheard = _unheard_in_turn(utterances, at)
                stretches += [s for s in unheard if start - _REACH < s[1] and s[0] < end + _REACH]
        elif utterance.start is None:
            start, end = earlier[at], later[at]
        elif utterance.end is None:
            # A typed time stamp is cut to whole seconds, and nothing says where the line ends.
            start = utterance.start
            end = min(resumes[at], start + _time_to_say(utterance.text)) + 1
            if part.kind is Kind.OTHER:
                start, end = _with_neighbours(dialogue, start, end)
        else:
            start, end = utterance.start, utterance.end
            if part.has_last_word:  # A recogniser often ends a line before its last word does.
                end = max(end, min(resumes[at], end + SLOW_SPEECH))
        if end == inf:
            continue
        # Between two groups of one number there may be a third, misplaced or not heard at all.
        kind, last_end = last_by_voice.get(_voice(utterance), (None, -inf))
        if kind is part.kind and start - last_end < _LONGEST_PAUSE_IN_A_SECRET:
            start = min(start, last_end)
        last_by_voice[_voice(utterance)] = (part.kind, end)
        stretches.append((start - TIME_ERROR, end + TIME_ERROR))
    return _union(stretches)


def _around_words(utterance: Utterance, part: range, earlier: float, resumes: float) -> Stretch:
    """The stretch to mute for some words: from the end of the word before to the word after.

    At the edge of an utterance, it lasts for as long as saying the words could take.
    """
    words = utterance.words
    length = _time_to_say(" ".join(word.text for word in words[part.start : part.stop]))
    near = range(max(part.start - _NEAR, 0), min(part.stop + _NEAR, len(words)))
    suspects = [at for at in near if at in part or _is_stretched(words[at])]
    part = range(suspects[0], suspects[-1] + 1)
    said = words[part.start : part.stop]
    start, end = min(word.start for word in said), max(word.end for word in said)
    if part.start:
        before = words[part.start - 1].end
    else:
        before = min(
            start if utterance.start is None else utterance.start, max(earlier, end - length)
        )
    if part.stop < len(words):
        after = words[part.stop].start
    else:
        after = max(utterance.end or end, min(resumes, start + length))
    return min(start, before), max(end, after)


def _unheard_in_turn(utterances: Sequence[Utterance], at: int) -> Iterator[Stretch]:
    """Where a recogniser may have dropped words in the sentences of a turn around one utterance.

    It drops rare words and spelled letters most, and gives their time to a pause or to the first
    word of a sentence.
    """
    first, stop = at, at + 1
    while first > max(at - 2, 0) and _voice(utterances[first - 1]) == _voice(utterances[at]):
        first -= 1
    while stop < min(at + 3, len(utterances)) and _voice(utterances[stop]) == _voice(
        utterances[at]
    ):
        stop += 1
    lines = [line for line in utterances[first:stop] if line.words]
    for line in lines:
        word = line.words[0]
        start = word.start if line.start is None else min(line.start, word.start)
        if word.end - start > 0.3 + 0.08 * len(word.text):
            yield start - TIME_ERROR, word.end + TIME_ERROR
    for before, after in pairwise(word for line in lines for word in line.words):
        if _LONG_PAUSE < after.start - before.end < _LONGEST_PAUSE_IN_A_SECRET:
            yield before.end, after.start


def _is_stretched(word: Word) -> bool:
    """Whether a word lasts so long that it covers others, which the recogniser left out."""
    return word.end - word.start > max(_LONGEST_WORD, _time_to_say(word.text))


def _next_full_reply(utterances: Sequence[Utterance], at: int) -> float:
    """When somebody next says more than "okay" after an utterance, which shows that it is over."""
    end = utterances[at].end or inf
    replies = (u for u in utterances[at + 1 : at + 9] if len(u.words) >= _FULL_REPLY)
    return next((u.start for u in replies if u.start is not None and u.start >= end), inf)


def _with_neighbours(dialogue: Dialogue, start: float, end: float) -> Stretch:
    """Widen a line's stretch to include the lines before and after it.

    A line masked by hand may have a start that was only estimated, and there is no second chance to
    mute it.
    """
    starts = sorted({u.start for u in dialogue.utterances if u.start is not None})
    position = starts.index(start)
    after_next = starts[position + 2] if position + 2 < len(starts) else dialogue.duration or end
    return starts[position - 1] if position else 0.0, max(end, after_next)


def _time_to_say(text: str) -> float:
    return SLOW_SPEECH * len(_SPOKEN_SYMBOL.findall(text))


def _voice(utterance: Utterance) -> tuple[str, str]:
    return utterance.speaker, utterance.voice


def _nearest_times(dialogue: Dialogue) -> tuple[list[float], list[float]]:
    """For each utterance, the last known time before it and the first known start after it."""
    ends = (u.end or u.start or 0.0 for u in dialogue.utterances)
    starts = (inf if u.start is None else u.start for u in reversed(dialogue.utterances))
    later = list(accumulate(starts, min, initial=dialogue.duration or inf))
    return list(accumulate(ends, max, initial=0.0)), later[-2::-1]


def _when_each_voice_resumes(dialogue: Dialogue) -> list[float]:
    """For each utterance, when the same speaker's next one starts.

    The other party's reply is not used, since it may only be an "okay".
    """
    upcoming: dict[tuple[str, str], float] = {}
    times = []
    for utterance in reversed(dialogue.utterances):
        start, resumes = utterance.start, upcoming.get(_voice(utterance), dialogue.duration or inf)
        times.append(resumes if start is None or resumes > start else inf)
        if start is not None:
            upcoming[_voice(utterance)] = start
    return times[::-1]


def _union(stretches: Iterable[Stretch]) -> tuple[Stretch, ...]:
    joined: list[Stretch] = []
    for start, end in sorted(stretches):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((max(0.0, start), end))
    return tuple((round(start, 3), round(end, 3)) for start, end in joined)
