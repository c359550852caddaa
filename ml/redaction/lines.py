"""A dialogue as sentences of plain English words, each of which knows where it stands."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from ml.dialogue import Span, Speaker, Utterance
from ml.redaction.kinds import MASK, Kind
from ml.redaction.languages.translation import Translation, translated
from ml.redaction.masking import Finding

MASKS = {kind.mask.lower(): kind for kind in Kind}
_WORD = re.compile(rf"[^\W\d_]+(?:'[^\W\d_]+)?|\d+|{MASK.pattern.lower()}")
_SENTENCE_END = re.compile(r"[.?!]\s+|\n\s*")
_ABBREVIATION = re.compile(
    r"(?<![\w'])(?:[a-z]|mrs?|ms|dr|st|apt|exp|acct|jan|feb|mar|apr|aug|sept?|oct|nov|dec)$"
)


def words_of(lower: str) -> list[str]:
    found: list[str] = _WORD.findall(lower)
    return [word.replace("'", "") for word in found] if "'" in lower else found


class Line:
    """One sentence. An earlier mask is one of its words, so it is never taken for a label."""

    def __init__(
        self, utterance: int, who: str, whole: Translation, offset: int, lower: str
    ) -> None:
        self.utterance = utterance
        self.who = who  # Empty when nobody knows who spoke.
        self._whole, self._offset = whole, offset
        self.text = whole.text[offset : offset + len(lower)]
        self.lower = lower
        self.words = words_of(lower)
        self.vocabulary = frozenset(self.words)

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        return [word.span() for word in _WORD.finditer(self.lower)]

    @cached_property
    def is_cased(self) -> bool:
        return not self.text.islower() and not self.text.isupper()

    @property
    def is_translated(self) -> bool:
        return bool(self._whole.language)

    def word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def gap(self, at: int) -> str:
        """What stands between a word and the one before it."""
        start = self.offsets[at - 1][1] if at else 0
        return self.lower[start : self.offsets[at][0] if at < len(self.words) else None]

    def is_capitalised(self, at: int) -> bool:
        return self.text[self.offsets[at][0]].isupper()

    def written(self, at: int) -> str:
        return self.text[slice(*self.offsets[at])]

    def is_attached(self, at: int) -> bool:
        """Whether a word is written as one with the word before it, as in "AB-1234"."""
        return 0 < at < len(self.words) and not any(map(str.isspace, self.gap(at)))

    def whole_words(self, first: int, stop: int) -> tuple[int, int]:
        """Some words' start and stop index, widened over the digits and signs attached to them."""
        least, most = first - 20, stop + 20
        while first > least and self.is_attached(first) and self.words[first - 1] not in MASKS:
            first -= 1
        while stop < most and self.is_attached(stop) and self.words[stop] not in MASKS:
            stop += 1
        return first, stop

    def finding(self, first: int, stop: int, kind: Kind) -> Finding:
        return self.finding_at(self.offsets[first][0], self.offsets[stop - 1][1], kind)

    def finding_at(self, start: int, end: int, kind: Kind) -> Finding:
        start, end = self._whole.in_original(self._offset + start, self._offset + end)
        return Finding(Span(self.utterance, start, end), kind)


def lines_of(index: int, utterance: Utterance, languages: Collection[str] = ()) -> Iterator[Line]:
    """An utterance's sentences. `languages` are those that its dialogue is known to hold."""
    whole = translated(utterance.text, languages)
    text = whole.text
    lower = text.lower()
    if len(lower) != len(text):  # "İ" grows, which would shift every offset after it.
        lower = "".join(character.lower()[0] for character in text)
    lower = lower.replace("’", "'")
    who = utterance.voice if utterance.speaker is Speaker.UNKNOWN else utterance.speaker.value
    start = 0
    for end in _SENTENCE_END.finditer(lower):
        at = end.start()
        if lower[at] == "!" and text[end.end() : end.end() + 1].islower() and not text.islower():
            continue  # It ends a password: "I tried Rover12! again."
        if lower[at] != "." or not _ABBREVIATION.search(lower, max(0, at - 5), at):
            yield Line(index, who, whole, start, lower[start : end.end()])
            start = end.end()
    if start < len(text):
        yield Line(index, who, whole, start, lower[start:])
