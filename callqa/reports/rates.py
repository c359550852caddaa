"""Whether coaching helped: how often an agent met a criterion before and after."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from operator import itemgetter

from callqa.accounts.models import User
from callqa.coaching.models import Action
from callqa.reports.models import Fact, Trait, quarter_of
from callqa.reports.traits import count

DAYS = 30


@dataclass(frozen=True)
class Rate:
    met: int
    calls: int

    @property
    def missed(self) -> int:
        return self.calls - self.met

    @property
    def share(self) -> float | None:
        return self.met / self.calls if self.calls else None


def before_and_after(actions: Sequence[Action], viewer: User) -> list[tuple[Rate, Rate]]:
    """For each of one agent's actions, its criterion in the month before and the month after."""
    if not actions:
        return []
    month = timedelta(days=DAYS)
    spans = [(quarter_of(each.at - month), quarter_of(each.at + month)) for each in actions]
    calls = Fact.objects.visible_to(viewer).filter(
        agent=actions[0].agent_id, quarter__range=(min(spans)[0], max(spans)[1])
    )
    rows = list(calls.order_by("date").values_list("date", "quarter", "traits"))
    verdicts = cache(_verdicts)

    def rate(start: int, stop: int, is_met: dict[int, bool]) -> Rate:
        counts = count(traits for _, _, traits in rows[start:stop])
        met = sum(counts[pk] for pk in is_met if is_met[pk])
        return Rate(met, sum(counts[pk] for pk in is_met))

    rates = []
    for action, (first, last) in zip(actions, spans, strict=True):
        start = bisect_left(rows, first, key=itemgetter(1))
        middle = bisect_left(rows, action.at, key=itemgetter(0))
        stop, is_met = bisect_right(rows, last, key=itemgetter(1)), verdicts(action.criterion)
        rates.append((rate(start, middle, is_met), rate(middle, stop, is_met)))
    return rates


def _verdicts(criterion: str) -> dict[int, bool]:
    """For each trait that answers the criterion, in any rubric: whether it is the best answer."""
    answers = Trait.objects.filter(
        kind__in=[Trait.Kind.FAILURE, Trait.Kind.CREDIT], key__endswith=f".{criterion}"
    )
    return {
        trait.pk: trait.value == trait.version.rubric.criterion(criterion).best.key
        for trait in answers.select_related("version")
    }
