"""Which rubric scores which call, by its team, site and direction and by its details."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal

from callqa.calls.models import Call
from callqa.fields.details import details_of
from callqa.fields.dimensions import LATE, Dimension, all_dimensions
from callqa.rubrics.models import RubricVersion, Series

AT_ONCE = 200
# The machine's opinion of how a call went. A form that these choose gives that opinion away.
VERDICTS = ("mood", "resolution", "alert")

# Sent with a dimension's `name` once all the calls of its `old` value have the `new` one.
value_merged = Signal()


def scope_dimensions() -> dict[str, Dimension]:
    """Those that `Series.conditions` may name. The direction has a column of its own there."""
    return {n: each for n, each in all_dimensions().items() if n not in (*LATE, "direction")}


def versions_for(
    calls: Sequence[Call], in_use: Sequence[RubricVersion]
) -> dict[int, RubricVersion | None]:
    """The one place where calls' rubrics are chosen, by call id. With None, one is not scored."""
    first = _first_to_cover(calls, [version.series for version in in_use])
    return {pk: None if at is None else in_use[at] for pk, at in first.items()}


def telling_rubrics() -> QuerySet[Series]:
    """Those whose form shows what the machine thinks of a call, so that nobody is blind to it."""
    return Series.objects.filter(conditions__has_any_keys=VERDICTS)


def calls_taken_by(
    series: Series, in_use: Sequence[RubricVersion], calls: Iterable[Call]
) -> Iterator[Call]:
    """Those of the calls that a rubric would score, if it were in use."""
    ahead = [version.series for version in in_use if version.series.precedence > series.precedence]
    calls = iter(calls)
    while some := list(islice(calls, AT_ONCE)):
        first = _first_to_cover(some, [*ahead, series])
        yield from (call for call in some if first[call.pk] == len(ahead))


def _first_to_cover(calls: Sequence[Call], rubrics: Sequence[Series]) -> dict[int, int | None]:
    has_conditions = any(series.conditions for series in rubrics)
    dimensions = scope_dimensions() if has_conditions else {}
    details = details_of([call.pk for call in calls]) if has_conditions else {}

    def meets(call: Call, name: str, values: Sequence[str]) -> bool:
        # A field that is gone matches nothing, so that no removal widens a scope.
        is_known = name in dimensions and call.pk in details
        return is_known and any(dimensions[name].holds(each, details[call.pk]) for each in values)

    def covers(series: Series, call: Call) -> bool:
        conditions = series.conditions.items()
        return series.admits(call) and all(meets(call, *each) for each in conditions)

    return {
        call.pk: next((at for at, series in enumerate(rubrics) if covers(series, call)), None)
        for call in calls
    }


def scope_in_words(series: Series) -> str:
    """Such as "Inbound calls at Leeds; Queue: Sales or Upgrades"."""
    dimensions = scope_dimensions() if series.conditions else {}
    conditions = (
        f"{each.label}: {' or '.join(map(each.label_of, values))}"
        if (each := dimensions.get(name))
        else "a removed field"
        for name, values in sorted(series.conditions.items())
    )
    return "; ".join([series.scope, *conditions])


@transaction.atomic
def replace_value(name: str, old: str, new: Sequence[str]) -> None:
    """Keep rubrics with their calls when a value, such as a reason, is merged or split."""
    for series in Series.objects.select_for_update().filter(conditions__has_key=name):
        if old in series.conditions[name]:
            series.conditions[name] = sorted({*series.conditions[name]} - {old} | {*new}) or [old]
            series.save(update_fields=["conditions"])
    if len(new) == 1 and old not in new:
        value_merged.send(Series, name=name, old=old, new=new[0])
