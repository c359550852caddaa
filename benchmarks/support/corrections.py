"""A simulated reviewer, who puts a transcript right from the reference text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from benchmarks.support.spoken import Segment, normalised
from ml.dialogue import MUSIC, Dialogue, Speaker, Utterance
from ml.redaction.corrections import corrected
from ml.redaction.numbers.words import NUMBER_WORDS
from ml.speech.tuning.corrections import Corrected, plain_words, span_of

# A missing word farther than this from any line cannot be added, since there is no line to edit.
_REACH_SECONDS = 0.5
_LONGEST_NUMBER = 10


def reviewed(heard: Dialogue, said: Sequence[Segment], spellings: Mapping[str, str]) -> Corrected:
    """Correct only wrong words, and keep Whisper's punctuation and its way with numbers.

    The reference has no capitals, so `spellings` gives those of names.
    """
    lines, originals = list(heard.utterances), {}
    for speaker, voice in ((Speaker.AGENT, "left"), (Speaker.CUSTOMER, "right")):
        own = {at: ln for at, ln in enumerate(lines) if ln.voice == voice and ln.text != MUSIC}
        reference = [pair for s in said if s.speaker is speaker for pair in _timed_words(s)]
        for at, words in _right_words(own, reference, spellings).items():
            text = " ".join(words)
            if text and plain_words(text) != plain_words(lines[at].text):
                originals[at] = lines[at].text
                lines[at] = corrected(lines[at], text[0].upper() + text[1:])
    return Corrected(replace(heard, utterances=tuple(lines)), originals)


def _timed_words(segment: Segment) -> Iterator[tuple[float, str]]:
    words, seconds = segment.text.split(), segment.end - segment.start
    return ((segment.start + seconds * (n + 0.5) / len(words), w) for n, w in enumerate(words))


def _right_words(
    lines: Mapping[int, Utterance],
    reference: Sequence[tuple[float, str]],
    spellings: Mapping[str, str],
) -> dict[int, list[str]]:
    def distance(at: int, time: float) -> float:
        start, end = span_of(lines[at])
        return max(start - time, time - end, 0)

    written = [(at, word) for at, line in lines.items() for word in line.text.split()]
    reference = list(_with_numerals(reference, {word for _, word in written}))
    heard, said = (["".join(plain_words(w)) for _, w in side] for side in (written, reference))
    steps = SequenceMatcher(None, heard, said, autojunk=False).get_opcodes()
    right: dict[int, list[str]] = {at: [] for at in lines}
    for _, first, stop, said_first, said_stop in steps:
        old, new = written[first:stop], reference[said_first:said_stop]
        if _sound_of([word for _, word in old]) == _sound_of([word for _, word in new]):
            for at, word in old:
                right[at].append(word)
            continue
        nearby = [at for at, _ in old or written[max(first - 1, 0) : first + 1]]
        for time, word in new if nearby else ():
            at = min(nearby, key=lambda at: distance(at, time))
            if old or distance(at, time) <= _REACH_SECONDS:
                right[at].append(spellings.get(word, word))
        if old and (words := right[old[-1][0]]) and words[-1][-1].isalnum():
            words[-1] += "".join(re.findall(r"[.,?!]+$", old[-1][1]))
    return right


def _with_numerals(
    reference: Sequence[tuple[float, str]], written: Iterable[str]
) -> Iterator[tuple[float, str]]:
    """The reference spells numbers out. Those that Whisper heard right are written its way."""
    numerals = {_sound_of([w]): w.rstrip(".,?!") for w in sorted(written) if re.search(r"\d", w)}
    at = 0
    while at < len(reference):
        words = [word for _, word in reference[at : at + _LONGEST_NUMBER]]
        lengths = (n for n in range(len(words), 1, -1) if _sound_of(words[:n]) in numerals)
        length = next(lengths, 1) if words[0] in (*NUMBER_WORDS, "a") else 1
        yield reference[at][0], numerals[_sound_of(words[:length])] if length > 1 else words[0]
        at += length


def _sound_of(words: Sequence[str]) -> str:
    """Nobody corrects "all right" to "alright", or "9:30 a.m." to "nine thirty am"."""
    plain = re.sub(r"\bone\b", "1", normalised(" ".join(words).replace("a hundred", "one hundred")))
    return re.sub(r"[^\w$]", "", plain).replace("allright", "alright")
