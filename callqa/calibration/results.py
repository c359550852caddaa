"""How far each scorer, and the machine, agreed with a round's reference."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from callqa.accounts.models import User
from callqa.calibration.models import Item, Round
from ml.assessment import UNSURE
from ml.rubric.arithmetic import hidden_criteria, score

MACHINE = 0
Answers = Mapping[str, str]


@dataclass
class Tally:
    agreed: int = 0
    compared: int = 0

    @property
    def share(self) -> float | None:
        return self.agreed / self.compared if self.compared else None

    @property
    def has_differences(self) -> bool:
        return self.agreed < self.compared


class Results:
    def __init__(self, closed: Round) -> None:
        cards = closed.scorecards.filter(is_submitted=True).select_related("scorer")
        self._items = list(closed.items.select_related("call", "version"))
        self._answers: dict[tuple[int, int], Answers] = {
            (card.item_id, card.scorer_id): card.answers for card in cards
        } | {(item.pk, MACHINE): item.machine_answers for item in self._items}
        self._reference = closed.reference_id
        people = sorted({card.scorer for card in cards} - {closed.reference}, key=str)
        self.scorers = {person.pk: person.name for person in people} | {MACHINE: "The machine"}
        took_part = User.objects.filter(pk__in=closed.scorecards.values("scorer"))
        self.absent = list(took_part.exclude(pk__in=cards.values("scorer")))

    def by_criterion(self) -> list[tuple[str, list[Tally]]]:
        titles = {c.key: c.title for item in self._items for c in item.version.rubric.criteria}
        return [
            (title, [self._tally(scorer, key) for scorer in self.scorers])
            for key, title in titles.items()
        ]

    def overall(self) -> list[tuple[str, Tally]]:
        return [(name, self._tally(scorer)) for scorer, name in self.scorers.items()]

    def scores(self) -> list[tuple[Item, list[float | None], list[tuple[str, list[str]]]]]:
        """For each call, everyone's scores and the answers that differ, the reference's first."""
        order = (self._reference, *self.scorers)
        return [
            (item, [self._score(item, who) for who in order], list(self._differences(item, order)))
            for item in self._items
        ]

    def _differences(self, item: Item, order: Sequence[int]) -> Iterator[tuple[str, list[str]]]:
        forms = [self._shown(item, who) for who in order]
        for criterion in item.version.rubric.criteria:
            given = [form.get(criterion.key, "") for form in forms]
            if len(set(given) - {""}) > 1:
                yield criterion.title, [criterion.answer_titles.get(value, "–") for value in given]

    def _score(self, item: Item, scorer: int) -> float | None:
        answers = self._answers.get((item.pk, scorer), {})
        return score(item.version.rubric, answers, confirmed=scorer != MACHINE).automatic

    def _tally(self, scorer: int, only: str = "") -> Tally:
        matches = [same for key, same in self._comparisons(scorer) if only in ("", key)]
        return Tally(sum(matches), len(matches))

    def _comparisons(self, scorer: int) -> Iterator[tuple[str, bool]]:
        """Yield each criterion's key and whether the scorer matched the reference, call by call.

        A criterion counts only where both forms showed it and both people answered it.
        """
        for item in self._items:
            right, given = (self._shown(item, who) for who in (self._reference, scorer))
            yield from ((key, given[key] == right[key]) for key in right.keys() & given.keys())

    def _shown(self, item: Item, scorer: int) -> Answers:
        answers = self._answers.get((item.pk, scorer), {})
        hidden = hidden_criteria(item.version.rubric, answers)
        return {k: value for k, value in answers.items() if value != UNSURE and k not in hidden}
