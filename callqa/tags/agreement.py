"""How often two annotators, neither seeing the other's label, say the same of a tag."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import TextField
from django.db.models.functions import Cast

from callqa.tags.models import Label

LATEST_PAIRS = 2_000
# Kappa swings widely until this many of the pairs involve the tag.
ENOUGH_CASES = 10
# Landis and Koch's line between moderate and substantial agreement.
LOW_KAPPA = 0.6


@dataclass(frozen=True)
class Agreement:
    """Sentences labelled twice, by who gave them the tag."""

    both: int = 0
    first_only: int = 0
    second_only: int = 0
    neither: int = 0

    @property
    def pairs(self) -> int:
        return self.cases + self.neither

    @property
    def cases(self) -> int:
        return self.both + self.first_only + self.second_only

    @property
    def share(self) -> float | None:
        return (self.both + self.neither) / self.pairs if self.pairs else None

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa, where 1 is full agreement and 0 is chance.

        It is None if nobody ever varied their answer.
        """
        yes, no, first, second = self.both, self.neither, self.first_only, self.second_only
        room = (yes + first) * (first + no) + (yes + second) * (second + no)
        return 2 * (yes * no - first * second) / room if room else None

    @property
    def is_telling(self) -> bool:
        return self.cases >= ENOUGH_CASES

    @property
    def is_low(self) -> bool:
        return self.is_telling and self.kappa is not None and self.kappa < LOW_KAPPA


_CELLS = {
    (True, True): "both",
    (True, False): "first_only",
    (False, True): "second_only",
    (False, False): "neither",
}


def agreement_by_tag() -> dict[str, Agreement]:
    """How well the first and second labels of the same sentences agree, by tag key.

    It uses the labels as first given, so that an admin's decisions do not flatter it.
    """
    latest = Label.objects.filter(origin=Label.Origin.SECOND).order_by("-pk")[:LATEST_PAIRS]
    # As text, since a few kinds of label make up most, and each is then read once.
    columns = "sentence", Cast("known", TextField()), Cast("tags", TextField())
    seconds = {sentence: label for sentence, *label in latest.values_list(*columns)}
    firsts = Label.objects.filter(sentence__in=seconds).values_list("origin", *columns)
    pairs = Counter(
        (*label, *seconds[sentence])
        for origin, sentence, *label in firsts
        if origin == Label.Origin.WORKBENCH
    )
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for pair, count in pairs.items():
        first_known, first, second_known, second = (set(json.loads(text)) for text in pair)
        for key in first_known & second_known:
            counts[key][_CELLS[key in first, key in second]] += count
    return {key: Agreement(**cells) for key, cells in counts.items()}
