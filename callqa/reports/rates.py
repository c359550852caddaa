"""Whether coaching helped: how often an agent met a criterion before and after."""

from dataclasses import dataclass
from datetime import timedelta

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


def before_and_after(action: Action, viewer: User) -> tuple[Rate, Rate]:
    """The criterion in the month before the action and in the month after it."""
    month, is_met = timedelta(days=DAYS), _verdicts(action.criterion)
    quarters = quarter_of(action.at - month), quarter_of(action.at + month)
    calls = Fact.objects.visible_to(viewer).filter(agent=action.agent_id, quarter__range=quarters)

    def rate(**when: object) -> Rate:
        counts = count(calls.filter(**when).values_list("traits", flat=True))
        met = sum(counts[pk] for pk in is_met if is_met[pk])
        return Rate(met, sum(counts[pk] for pk in is_met))

    return rate(date__lt=action.at), rate(date__gte=action.at)


def _verdicts(criterion: str) -> dict[int, bool]:
    """For each trait that answers the criterion, in any rubric: whether it is the best answer."""
    answers = Trait.objects.filter(
        kind__in=[Trait.Kind.FAILURE, Trait.Kind.CREDIT], key__endswith=f".{criterion}"
    )
    return {
        trait.pk: trait.value == trait.version.rubric.criterion(criterion).best.key
        for trait in answers.select_related("version")
    }
