"""Trying a draft on past calls, with today's models. No call's form or score is touched."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from django.db import transaction

from callqa.calls.models import Call
from callqa.editor.comparison import Comparison, TriedCall, compare
from callqa.editor.models import Trial
from callqa.fields.scopes import calls_taken_by, versions_for
from callqa.jobs.queue import enqueue
from callqa.reviews.models import Review
from callqa.rubrics.models import RubricVersion, Series
from callqa.rubrics.scopes import scope_state, versions_in_use
from callqa.scoring.assessment import LoadedCall, load_calls
from callqa.trained.loading import current_models
from callqa.trained.models import ModelVersion
from callqa.web.seen import version_of
from ml.assess import Form
from ml.judge.judgement import Judgement, needs_confirming
from ml.rubric.editing import fingerprint
from ml.rubric.form import Rubric

RECENT_CALLS = 200
REVIEWED_CALLS = 100
# How far back calls are looked for when the scope is narrow.
SEARCHED_CALLS = 20_000


@transaction.atomic
def start_trial(series: Series, tag: str = "") -> Trial:
    job = enqueue("editor.try", series=series.pk, tag=tag, priority=3)
    return Trial.objects.update_or_create(series=series, tag=tag, defaults={"job": job})[0]


def basis_of_trial(series: Series) -> str:
    """A fingerprint of the draft, and of all else that an admin can change about its trial."""
    in_use = [(v.number, v.series.precedence, scope_state(v.series)) for v in versions_in_use()]
    models = ModelVersion.objects.filter(is_current=True).order_by("pk").values_list("pk")
    own = fingerprint(series.working, whole=True), series.precedence, scope_state(series)
    return version_of(own, in_use, list(models))


def try_draft(series: Series, draft: Rubric, progress: Callable[[float, str], None]) -> Comparison:
    in_use = versions_in_use()
    # An unread call has no score under such a rubric, which would pass for a change of score.
    only_read = draft.uses_reader or any(version.rubric.uses_reader for version in in_use)
    calls = calls_to_try(series, in_use, only_read)
    tried: list[TriedCall] = []
    for each in _tried(calls, series, draft, in_use):
        progress(len(tried) / len(calls), f"{len(tried)} of {len(calls)} calls")
        tried.append(each)
    return compare(tried, draft, only_read)


def calls_to_try(series: Series, in_use: Sequence[RubricVersion], only_read: bool) -> list[Call]:
    """The newest calls that the rubric would score, and the last of them to be reviewed."""

    def newest(calls: Iterator[Call], count: int) -> list[int]:
        return [call.pk for call in islice(calls_taken_by(series, in_use, calls), count)]

    scorable = Call.objects.latest_scored().filter(not_scorable="").only(*Series.CALL_FIELDS)
    if only_read:
        scorable = scorable.filter(reading__isnull=False)
    reviewed = scorable.filter(reviews__state=Review.State.SUBMITTED)
    reviewed = reviewed.order_by("-reviews__submitted_at")
    ids = newest(scorable[:SEARCHED_CALLS].iterator(), RECENT_CALLS)
    ids += newest(reviewed[:SEARCHED_CALLS].iterator(), REVIEWED_CALLS)
    return list(Call.objects.latest_scored().filter(pk__in=ids))


def _tried(
    calls: Sequence[Call], series: Series, draft: Rubric, in_use: Sequence[RubricVersion]
) -> Iterator[TriedCall]:
    models = current_models().models
    submitted = Review.objects.submitted().filter(call__in=calls).prefetch_related("answers")
    reviews = {review.call_id: review for review in submitted}
    # Every rubric's alerts apply to every call.
    after = [draft, *(version.rubric for version in in_use if version.series_id != series.pk)]
    versions = versions_for(calls, in_use)
    for loaded in load_calls(calls, lambda _: models):
        version, review = versions[loaded.call.pk], reviews.get(loaded.call.pk)
        yield TriedCall(
            loaded.call.pk,
            # Not the stored form, which may be from older models and so show false changes.
            before=_form(loaded, version.rubric) if version else None,
            after=_form(loaded, draft),
            reviewed_answers=review.values if review else {},
            reviewed_score=review.score if review else None,
            has_alert_before=any(loaded.assessor.alerts(each.rubric) for each in in_use),
            has_alert_after=any(map(loaded.assessor.alerts, after)),
        )


def _form(loaded: LoadedCall, rubric: Rubric) -> Form:
    """A call's form, in which an auto-fail stands unless the reader has already rejected it.

    A trial asks the reader nothing, and would otherwise show that a new auto-fail catches no call.
    """
    presumed = {
        c.key: Judgement(c.worst.key) for c in rubric.criteria if needs_confirming(c, rubric)
    }
    stored = loaded.judgements.of(loaded.call, loaded.rows, rubric)
    return loaded.assessor.form(rubric, presumed | stored)
