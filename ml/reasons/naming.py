"""Naming a reason with the short phrase that is nearest to what all its callers say.

The phrase is one of theirs, or a name that is usual in call centres and made of their words. It is
shown to people who may not see the calls, so a word is used only if several different callers said
it, and never if it is a person's name, a place or a number.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ml.reasons.clustering import Vectors, unit
from ml.redaction.redact import redact_text
from ml.text.encoder import SentenceEncoder, base_language
from ml.text.terms import stem
from ml.text.word_classes import GIVEN_NAMES, NUMBERS, PADDING
from ml.text.words import STOP, tokenise

FEWEST_CALLERS = 3
PHRASES_WEIGHED = 100
# What counts besides a phrase's cosine with the reason: that with the other reasons, against it,
# and the share of callers who said it.
OTHERS_WEIGHT = 0.3
SHARE_WEIGHT = 0.2
# By a phrase's number of words. One word names a subject, and seldom a reason.
LENGTH_PENALTY = {1: 0.2, 2: 0, 3: 0, 4: 0.03}
USUAL_NAMES = Path(__file__).with_name("usual_names.txt").read_text(encoding="utf-8").splitlines()
# A usual name reads better than a scrap of a sentence.
USUAL_BONUS = 0.15


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Left out, as a headline would: "my internet is not working" gives "internet not working".
SKIPPED = PADDING | _words(
    "a an the my our your his her their this that these those some any is are am was were be been "
    "being has have had do does did will would very so"
)
# These end a phrase.
BREAKS = _words(
    "i we you he she they it me us them him there here and or but because if as since hi hello hey "
    "yeah yes okay oh well thanks thank want wanted need needed calling ringing wondering "
    "could should may might what which who how when where why today"
)
UNUSABLE = BREAKS | NUMBERS
JOINING = _words("to of or as about from than")
NEVER_FIRST = _words("to of for in on at with from by about than up out off down back into got")
NEVER_LAST = _words(
    "to of for at with from by about than into not no can get got make new every keeps"
)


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

    def best_name(
        self, encoder: SentenceEncoder, own: Vectors, others: Vectors, taken: Collection[str]
    ) -> str:
        """`own` and `others` are examples of this reason and the rest. Empty if nothing is fit."""
        priors = {
            self._written(phrase): SHARE_WEIGHT * callers / len(self.statements)
            - LENGTH_PENALTY[len(phrase.split())]
            for phrase, callers in self._phrases.most_common(PHRASES_WEIGHED)
        }
        priors |= dict.fromkeys(filter(self.allows, USUAL_NAMES), USUAL_BONUS)
        used = {name.casefold() for name in taken}
        if not (names := [name for name in priors if name.casefold() not in used]):
            return ""
        vectors = encoder.encode(names).astype(np.float32)
        merits = vectors @ unit(own.mean(axis=0)) + [priors[name] for name in names]
        if len(others):
            merits -= OTHERS_WEIGHT * (vectors @ others.T).max(axis=1)
        return names[int(merits.argmax())]

    def allows(self, name: str) -> bool:
        """Whether enough callers say each word of a name, in some form."""
        words = set(name.lower().split())
        if name in USUAL_NAMES:
            words -= SKIPPED | JOINING
            return {stem(word, "en") for word in words} <= {stem(w, "en") for w in self._common}
        return words <= self._common

    @cached_property
    def _runs(self) -> list[tuple[Statement, list[str]]]:
        return [(each, run) for each in self.statements for run in _runs_of(each)]

    @cached_property
    def _common(self) -> set[str]:
        callers = defaultdict(set)
        for each, run in self._runs:
            for word in run:
                callers[stem(word.lower(), each.language)].add(each.caller)
        return {
            word.lower()
            for each, run in self._runs
            for word in run
            if len(callers[stem(word.lower(), each.language)]) >= FEWEST_CALLERS
        }

    @cached_property
    def _phrases(self) -> Counter[str]:
        """How many callers said each phrase."""
        said = {
            (" ".join(words), each.caller): None
            for each, run in self._runs
            for words in _phrases_in([word.lower() for word in run])
            if self._common.issuperset(words)
        }
        return Counter(phrase for phrase, _ in said)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        forms = Counter(form for _, run in self._runs for form in run)
        return {form.lower(): form for form, _ in reversed(forms.most_common())}

    def _written(self, phrase: str) -> str:
        name = " ".join(self._spellings[word] for word in phrase.split())
        return name[0].upper() + name[1:]


def _runs_of(statement: Statement) -> Iterator[list[str]]:
    """The stretches of a statement in which no word is personal."""
    text = redact_text(statement.text, names=True)
    # There a capital marks every noun, and so says nothing.
    capitals_tell = base_language(statement.language) != "de" and not text.isupper()
    run: list[str] = []
    is_first = True
    for word, start, end in tokenise(text):
        written = text[start:end]
        is_proper = written.istitle() and (word in GIVEN_NAMES or (capitals_tell and not is_first))
        is_first = word == STOP
        if word in SKIPPED:
            continue
        if is_proper or not word.isalpha() or word in UNUSABLE:
            yield run
            run = []
        elif not written.isalpha() or (written.isascii() and written.lower() != word):
            run.append(word)  # A part of a contraction.
        else:
            is_acronym = written.isupper() and len(written) > 1 and not text.isupper()
            run.append(written if is_acronym else written.lower())
    yield run


def _phrases_in(run: Sequence[str]) -> Iterator[Sequence[str]]:
    for start in range(len(run)):
        for end in range(start + 1, min(start + max(LENGTH_PENALTY), len(run)) + 1):
            if run[start] not in NEVER_FIRST and run[end - 1] not in NEVER_LAST:
                yield run[start:end]
