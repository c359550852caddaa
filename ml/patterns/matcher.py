"""The pattern matcher: finds tags by their phrases and regexes, and returns the words matched.

Zweig et al. 2006, section 3.1, answer questions by searching the transcript for patterns. Here a
phrase also survives recognition slips and a split over utterances, and yields to a negation.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import re2

from ml.assessment import Hit
from ml.dialogue import Span, Speaker, Utterance
from ml.patterns.alphabet import BREAKS, BYTES_PER_WORD, SKIPPABLE, Alphabet
from ml.patterns.limits import speaks
from ml.patterns.phrases import BadPhrase, Choice, parse_phrase
from ml.patterns.spelling import Spelling, spell
from ml.patterns.tags import Tag, TagKind, Term

# A match may rest on one slip in so many words. An accusation needs more to stand on.
WORDS_PER_SLIP = {TagKind.WANTED: 4, TagKind.NEUTRAL: 4, TagKind.FORBIDDEN: 6}
SLIPPED_CONFIDENCE = 0.8


@dataclass(frozen=True, slots=True)
class Matches:
    hits: tuple[Hit, ...]
    # Each tag and utterance where the tag was negated, or one of its `unless` phrases was said.
    exceptions: frozenset[tuple[str, int]]


@dataclass(frozen=True, slots=True)
class _Compiled:
    tag: Tag
    phrases: Any
    unless: Any
    regexes: tuple[Any, ...]


class Matcher:
    """Finds tags wherever their speaker, or an unknown one, says them. Position is not its job."""

    def __init__(self, tags: Sequence[Tag], terms: Sequence[Term] = ()) -> None:
        choices: dict[str, Choice] = {}
        for term in terms:
            choices[term.key] = parse_term(term, choices)
        parsed = {
            text: parse_phrase(text, choices) for tag in tags for text in tag.phrases + tag.unless
        }
        self._alphabet = Alphabet(list(parsed.values()))

        def compiled(texts: Sequence[str]) -> Any:
            expression = self._alphabet.expression(parsed[text] for text in texts)
            return _compile_phrases(expression) if texts else None

        self._tags = [
            _Compiled(
                tag,
                compiled(tag.phrases),
                compiled(tag.unless),
                tuple(map(compile_regex, tag.regexes)),
            )
            for tag in tags
        ]

    def find(self, utterances: Sequence[Utterance]) -> Matches:
        hits: list[Hit] = []
        exceptions: set[tuple[str, int]] = set()
        for speaker in {u.speaker for u in utterances} - {Speaker.OTHER}:
            spellings = spell(utterances, speaker, self._alphabet)
            for compiled in self._tags:
                tag = compiled.tag
                if not speaks(speaker, tag):
                    continue
                taken = _Taken()
                for first, last in _ranges(compiled.unless, spellings[0]):
                    taken.add(spellings[0].spans(first, last))
                found = [hit for r in spellings for hit in _phrase_hits(compiled, r, taken)]
                exceptions.update((tag.key, index) for index in taken.characters)
                for hit in (*found, *_regex_hits(compiled, utterances, speaker)):
                    if not taken.overlaps(hit.spans):
                        taken.add(hit.spans)
                        hits.append(hit)
        return Matches(tuple(sorted(hits, key=lambda h: (h.spans, h.tag))), frozenset(exceptions))


@lru_cache(maxsize=16)
def matcher_for(tags: tuple[Tag, ...], terms: tuple[Term, ...]) -> Matcher:
    return Matcher(tags, terms)


def parse_term(term: Term, earlier: Mapping[str, Choice]) -> Choice:
    return Choice(tuple(parse_phrase(text, earlier) for text in term.phrases))


def compile_regex(text: str) -> Any:
    """Compile a tag's regex, ignoring case, or raise `BadPhrase`.

    It uses RE2, which takes linear time, so that no regex can stall a worker.
    """
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    try:
        regex = re2.compile(text, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise BadPhrase(f"This is not a regex that RE2 accepts ({cause}).") from error
    if regex.search(""):
        raise BadPhrase("This regex would match without any word being said.")
    return regex


def _compile_phrases(expression: str) -> Any:
    options = re2.Options()
    options.longest_match = True
    options.log_errors = False
    options.max_mem = 32 << 20
    try:
        return re2.compile(expression.encode(), options)
    except re2.error as error:
        raise BadPhrase("One tag has too many phrases. Split it into several.") from error


class _Taken:
    """The characters that are spoken for, by utterance."""

    def __init__(self) -> None:
        self.characters: defaultdict[int, set[int]] = defaultdict(set)

    def add(self, spans: Iterable[Span]) -> None:
        for span in spans:
            self.characters[span.utterance].update(range(span.start, span.end))

    def overlaps(self, spans: Iterable[Span]) -> bool:
        return any(
            not self.characters[span.utterance].isdisjoint(range(span.start, span.end))
            for span in spans
        )


def _ranges(regex: Any, spelling: Spelling) -> Iterator[tuple[int, int]]:
    """The index of the first and the last word of each match."""
    position = 0
    while regex and (match := regex.search(spelling.letters, position)):
        start, end = (offset // BYTES_PER_WORD for offset in match.span())
        words = [at for at in range(start, end) if spelling.heard[at].word not in BREAKS]
        while len(words) > 1 and spelling.heard[words[-1]].word in SKIPPABLE:
            words.pop()
        yield words[0], words[-1]
        # Not past the match: if it is turned down, a shorter one within it may still stand.
        position = (words[0] + 1) * BYTES_PER_WORD


def _phrase_hits(compiled: _Compiled, spelling: Spelling, negated: _Taken) -> Iterator[Hit]:
    tag = compiled.tag
    for first, last in _ranges(compiled.phrases, spelling):
        heard = spelling.heard[first : last + 1]
        slips = sum(one.slips for one in heard)
        if sum(one.word not in BREAKS for one in heard) < slips * WORDS_PER_SLIP[tag.kind]:
            continue
        spans = spelling.spans(first, last)
        if not tag.despite_negation and spelling.is_negated(first):
            negated.add(spans)
        else:
            yield Hit(tag.key, spans, confidence=SLIPPED_CONFIDENCE if slips else 1.0)


def _regex_hits(
    compiled: _Compiled, utterances: Sequence[Utterance], speaker: Speaker
) -> Iterator[Hit]:
    for regex in compiled.regexes:
        for index, utterance in enumerate(utterances):
            if utterance.speaker != speaker or utterance.doubtful:
                continue
            match = regex.search(utterance.text.replace("’", "'"))
            if match and match.end() > match.start():
                yield Hit(compiled.tag.key, (Span(index, *match.span()),))
