"""Naming a reason in a few plain words that say why its callers called.

The name is one that is usual in call centres, if that is clearly what they mean, or else one of
their own phrases. It is shown to people who may not see the calls, so a word of theirs is used only
if several different callers said it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from ml.reasons.clustering import Vectors, unit
from ml.reasons.phrases import FAULTS, LINKING, Kind, Word, phrases_in, runs_in
from ml.text.encoder import SentenceEncoder
from ml.text.terms import stem

FEWEST_CALLERS = 3
PHRASES_WEIGHED = 100
# What counts besides a phrase's cosine with the reason: that with the other reasons, against it,
# the share of callers who said it, and how well its kind says why they called.
OTHERS_WEIGHT = 0.3
SHARE_WEIGHT = 0.2
PENALTY = {Kind.REQUEST: 0, Kind.FAULT: 0, Kind.SUBJECT: 0.08, Kind.SCRAP: 0.2}
ONE_WORD_PENALTY = 0.08
# What makes a name of a mere subject.
PROBLEM, QUESTION = "Problem with ", "Question about "
# A usual name needs this cosine with the reason, and no less than the callers' own phrase has.
USUAL_FIT = 0.5

_LINES = Path(__file__).with_name("usual_names.txt").read_text(encoding="utf-8").splitlines()
# Each with two ways in which a caller might say it.
USUAL_NAMES = {name: ways.split(" | ") for name, ways in (line.split(": ") for line in _LINES)}


@dataclass(frozen=True)
class Statement:
    """What a caller said that they were calling about."""

    text: str
    language: str
    # The same for all the calls of one customer.
    caller: Hashable


class Wording:
    """The phrases by which a reason may be named, from the statements of its examples."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self.callers = len({each.caller for each in statements})

    def best_name(
        self, encoder: SentenceEncoder, own: Vectors, others: Vectors, taken: Collection[str]
    ) -> str:
        """`own` and `others` are examples of this reason and the rest. Empty if nothing is fit."""
        if self.callers < FEWEST_CALLERS:
            return ""
        centre, used = unit(own.mean(axis=0)), {name.casefold() for name in taken}
        name, fit = self._best_phrase(encoder, centre, others, used)
        fits = _usual_meanings(encoder) @ centre
        # Only the nearest: the next may be its opposite, as a refund asked for and one awaited.
        usual = list(USUAL_NAMES)[int(fits.argmax())]
        is_meant = fits.max() >= max(USUAL_FIT, fit)
        return usual if is_meant and usual.casefold() not in used else name

    def allows(self, name: str) -> bool:
        """Whether there are enough callers, and enough say each word that is taken from them."""
        if name in USUAL_NAMES:
            return self.callers >= FEWEST_CALLERS
        phrase = name.removeprefix(PROBLEM).removeprefix(QUESTION)
        return self._common.issuperset(phrase.lower().split())

    def _best_phrase(
        self, encoder: SentenceEncoder, centre: Vectors, others: Vectors, used: Collection[str]
    ) -> tuple[str, float]:
        """The best name in the callers' own words, and its cosine with the reason."""
        priors = {
            (phrase, kind): SHARE_WEIGHT * callers / self.callers
            - PENALTY[kind]
            - ONE_WORD_PENALTY * (" " not in phrase)
            for (phrase, kind), callers in self._phrases.items()
            if self._written(phrase, kind).casefold() not in used
        }
        if not (weighed := sorted(priors, key=lambda each: -priors[each])[:PHRASES_WEIGHED]):
            return "", 0
        vectors = encoder.encode([phrase for phrase, _ in weighed]).astype(np.float32)
        fits = vectors @ centre
        merits = fits + [priors[each] for each in weighed]
        if len(others):
            merits -= OTHERS_WEIGHT * (vectors @ others.T).max(axis=1)
        best = int(merits.argmax())
        return self._written(*weighed[best]), float(fits[best])

    @cached_property
    def _runs(self) -> list[tuple[Statement, list[Word]]]:
        return [(s, run) for s in self.statements for run in runs_in(s.text, s.language)]

    @cached_property
    def _common(self) -> set[str]:
        callers, forms = defaultdict(set), defaultdict(set)
        for each, run in self._runs:
            for word in run:
                root = stem(word.plain, each.language)
                callers[root].add(each.caller)
                forms[root].add(word.plain)
        common = (root for root in callers if len(callers[root]) >= FEWEST_CALLERS)
        return {form for root in common for form in forms[root]} | LINKING

    @cached_property
    def _phrases(self) -> Counter[tuple[str, Kind]]:
        """How many callers said each phrase."""
        said = {
            (phrase, kind, each.caller): None
            for each, run in self._runs
            for phrase, kind in phrases_in(run)
            if self._common.issuperset(phrase.split())
        }
        return Counter((phrase, kind) for phrase, kind, _ in said)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        forms = Counter(word.text for _, run in self._runs for word in run)
        return {form.lower(): form for form, _ in reversed(forms.most_common())}

    @cached_property
    def _is_a_problem(self) -> bool:
        troubled = {each.caller for each, run in self._runs if FAULTS & {w.text for w in run}}
        return 2 * len(troubled) >= self.callers

    def _written(self, phrase: str, kind: Kind) -> str:
        name = " ".join(self._spellings.get(word, word) for word in phrase.split())
        if kind is Kind.SUBJECT:
            return (PROBLEM if self._is_a_problem else QUESTION) + name
        return name[0].upper() + name[1:]


@cache
def _usual_meanings(encoder: SentenceEncoder) -> Vectors:
    """A vector for each usual name. Sentences lie nearer to what callers say than a name does."""
    texts = [text for name, ways in USUAL_NAMES.items() for text in (name, *ways)]
    vectors = encoder.encode(texts).astype(np.float32)
    each_name = vectors.reshape(len(USUAL_NAMES), -1, vectors.shape[1])
    return np.array([unit(own.mean(axis=0)) for own in each_name])
