"""Where a sentence says what a value is: "card number", "date of birth", "how much"."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from ml.redaction.kinds import Kind
from ml.redaction.lines import Line
from ml.redaction.phrases import HINTS, NAMES, NOT_CARDS, OTHERS, Force
from ml.redaction.vocabulary import COMMON


@dataclass(frozen=True, slots=True)
class Label:
    first: int
    stop: int
    force: Force
    kind: Kind


_Phrase = tuple[list[frozenset[str]], Force, Kind]


def _by_first_word() -> dict[str, list[_Phrase]]:
    groups = [(phrases, Force.NAMES, kind) for kind, phrases in NAMES.items()]
    groups += [(phrases, Force.HINTS, kind) for kind, phrases in HINTS.items()]
    groups += [(phrases, force, Kind.NUMBER) for force, phrases in OTHERS.items()]
    index: dict[str, list[_Phrase]] = defaultdict(list)
    for phrases, force, kind in groups:
        for phrase in phrases.replace("#", "number/no/num/nr").split(","):
            positions = [frozenset(position.split("/")) for position in phrase.split()]
            if force in {Force.NAMES, Force.HINTS} or positions[1:]:  # Plurals, and "the code's".
                positions[-1] |= {f"{word}s" for word in positions[-1] if len(word) > 2}
            first, *rest = positions
            for word in first:
                index[word].append((rest, force, kind))
    return {word: sorted(found, key=lambda p: -len(p[0])) for word, found in index.items()}


_PHRASES = _by_first_word()
_PERSONAL = {"number": Kind.ACCOUNT, "id": Kind.ACCOUNT}


def find_labels(line: Line) -> list[Label]:
    """The longest phrase at each place, from left to right."""
    labels, done = [], 0
    for at in [at for at, word in enumerate(line.words) if word in _PHRASES]:
        for rest, force, kind in _PHRASES[line.words[at]] if at >= done else ():
            if not rest or (
                line.word(at + 1) in rest[0]
                and all(line.word(at + 1 + n) in position for n, position in enumerate(rest))
            ):
                done = at + 1 + len(rest)
                if kind is Kind.EXPIRY and not _may_be_a_cards(line):
                    force = Force.AMOUNT
                if force is not Force.NOTHING:
                    labels.append(Label(at, done, force, kind))
                break
    return sorted([*labels, *_personal_numbers(line, labels)], key=attrgetter("first"))


def _personal_numbers(line: Line, labels: Sequence[Label]) -> Iterator[Label]:
    """Any other number that is called somebody's own: "your frequent flyer number"."""
    if _PERSONAL.keys().isdisjoint(line.vocabulary):
        return
    taken = {at for a in labels for at in range(a.first, a.stop)}
    for at, word in enumerate(line.words):
        for owner in (at - 2, at - 3) if word in _PERSONAL and at not in taken else ():
            between = line.words[owner + 1 : at]
            is_owned = line.word(owner) in {"my", "your"} and COMMON.isdisjoint(between)
            if is_owned and taken.isdisjoint(range(owner, at)) and line.word(at + 1) != "of":
                yield Label(at, at + 1, Force.NAMES, _PERSONAL[word])


def _may_be_a_cards(line: Line) -> bool:
    return "card" in line.vocabulary or NOT_CARDS.isdisjoint(line.vocabulary)
