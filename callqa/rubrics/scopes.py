"""The rubrics in use and their scopes. `fields/scopes.py` matches calls against them."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.db.models import Max

from callqa.calls import lifecycle
from callqa.calls.models import Call
from callqa.jobs.queue import enqueue
from callqa.refusal import Refusal
from callqa.rubrics.models import RubricVersion, Series
from callqa.rubrics.versions import current_version
from ml.assessment import UNSURE, Answer, Assessment, Findings, Risk
from ml.rubric.combining import combined
from ml.rubric.form import Rubric

OUT_OF_SCOPE = "no rubric covers this call"


def versions_in_use() -> list[RubricVersion]:
    """Each active rubric's newest version, in order of precedence. The main one comes last."""
    active = Series.objects.filter(is_active=True).annotate(last=Max("versions__number"))
    versions = RubricVersion.objects.filter(number__in=active.values("last")).select_related(
        "series"
    )
    in_order = versions.defer("series__draft").order_by("-series__precedence", "-series_id")
    return list(in_order) or [current_version()]


def all_rubrics() -> Rubric:
    """The main rubric with the tags and criteria of every other in use, to label and report on."""
    *others, main = versions_in_use()
    return combined(main.rubric, [version.rubric for version in others])


def left_unscored(rubric: Rubric) -> Assessment:
    """The empty form of a call outside every scope."""
    answers = {c.key: Answer(UNSURE, c.method, note=OUT_OF_SCOPE) for c in rubric.criteria}
    return Assessment(Findings(answers, (), {}, None), None, 0, (), Risk(None), OUT_OF_SCOPE)


def follow_scope(call: Call) -> None:
    """Have a call assessed again if any rubric in use is limited to certain calls.

    Call this when a call's team, site or direction has changed.
    """
    if any(
        version.series.sites or version.series.teams or version.series.directions
        for version in versions_in_use()
    ):
        lifecycle.request_assessment(call)


def scope_state(series: Series) -> str:
    calls = series.sites, series.teams, series.directions, sorted(series.conditions.items())
    return repr((*calls, series.is_active, series.is_for_bots))


@transaction.atomic
def set_scope(
    series: Series,
    seen: str,
    *,
    sites: Sequence[str] = (),
    teams: Sequence[int] = (),
    directions: Sequence[str] = (),
    conditions: Mapping[str, list[str]] | None = None,
    is_active: bool = True,
    is_for_bots: bool = False,
) -> None:
    """Set which calls a rubric is for and whether it is active, and reassess if that changed.

    `seen` is the `scope_state` that the person saw. If it has changed since, this refuses.
    """
    series.lock()
    if scope_state(series) != seen:
        raise Refusal("Someone else has just changed this scope. Here is theirs.")
    series.sites, series.teams, series.directions = list(sites), list(teams), list(directions)
    series.conditions = dict(conditions or {})
    series.is_active = is_active or series.is_main
    series.is_for_bots = is_for_bots and not series.is_main
    series.save()
    if series.newest and scope_state(series) != seen:
        enqueue("scoring.reassess")


@transaction.atomic
def put_first(series: Series) -> None:
    if series.is_main:
        raise Refusal("The main rubric takes the calls that no other does, so it comes last.")
    Series.objects.filter(pk=series.pk).update(precedence=Series.objects.all()[0].precedence + 1)
    enqueue("scoring.reassess")


@transaction.atomic
def make_main(series: Series) -> Series:
    """Make a rubric the main one, and retire the one that was, which is returned."""
    former = current_version().series
    former.lock()
    series.lock()
    if not (former.is_main and series.can_be_main):
        raise Refusal("Only another published rubric that is in use for all calls can become main.")
    # Left in use, it would come first and take every call back.
    Series.objects.filter(pk=former.pk).update(is_main=False, is_active=False, precedence=1)
    Series.objects.filter(pk=series.pk).update(is_main=True, precedence=0)
    enqueue("scoring.reassess")
    return former
