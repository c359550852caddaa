"""Storing the machine's evaluation of a call."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet

from callqa.calls import lifecycle
from callqa.calls.models import Call, Utterance
from callqa.reviews.announcing import announce_auto_fails, announce_first_scores
from callqa.reviews.models import MachineAnswer, Prefill, Review, StoredSpan, section_scores
from callqa.reviews.queue_entries import failure_of, refresh_entries, shown_reasons
from callqa.rubrics.models import RubricVersion
from callqa.rubrics.scopes import OUT_OF_SCOPE
from ml.assessment import Assessment
from ml.dialogue import Span
from ml.ranking.wording import subject_of_failure
from ml.rubric.arithmetic import score
from ml.rubric.form import Rubric


def prefill_of(
    call: Call,
    rows: Sequence[Utterance],
    version: RubricVersion,
    assessment: Assessment,
    model_versions: Mapping[str, int],
) -> Prefill:
    def stored_spans(spans: Iterable[Span]) -> list[StoredSpan]:
        return [[rows[span.utterance].pk, span.start, span.end] for span in spans]

    findings, risk = assessment.findings, assessment.risk
    answers = {
        key: MachineAnswer(
            value=answer.value,
            method=answer.method,
            confidence=answer.confidence,
            evidence=stored_spans(answer.evidence),
            key_words=stored_spans(answer.key_words),
            stretch=list(answer.stretch) if answer.stretch else None,
            note=answer.note,
        )
        for key, answer in findings.answers.items()
    }
    values = {key: answer.value for key, answer in findings.answers.items()}
    return Prefill(
        call=call,
        version=version,
        model_versions=dict(model_versions),
        answers=answers,
        hits=[[hit.tag, hit.detector, stored_spans(hit.spans)] for hit in findings.hits],
        metrics=dict(findings.metrics),
        score=assessment.score,
        sections=section_scores(score(version.rubric, values)),
        coverage=assessment.coverage,
        question_score=findings.question_score,
        taablm_score=findings.taablm_score,
        taablm_sections=dict(findings.taablm_sections),
        suspected_auto_fails=list(assessment.suspected_auto_fails),
        p_bad=risk.p_bad,
        risk=risk.value,
        reasons=_reasons(version.rubric, assessment),
        unscorable=assessment.unscorable,
        awaits_reading=assessment.awaits_reading,
    )


def _reasons(rubric: Rubric, assessment: Assessment) -> list[str]:
    """The few reasons to show for a call's risk.

    A suspected auto-fail puts the call on top whatever it weighs, so it is named first.
    """
    failed = [rubric.criterion(key) for key in assessment.suspected_auto_fails]
    told = {subject_of_failure(criterion, rubric, assessment.findings) for criterion in failed}
    others = (reason.text for reason in assessment.risk.reasons if reason.subject not in told)
    return shown_reasons([*map(failure_of, failed), *others])


def _inputs(call: Call) -> tuple[object, ...]:
    """What an assessment reads besides the transcript. A late record or recording changes it."""
    return call.fields, call.duration, call.site, call.team_id, call.direction


@transaction.atomic
def store_prefills(prefills: Sequence[Prefill], before: Collection[int]) -> None:
    """Make each its call's current form, unless the call has changed since it was assessed.

    `before` holds the ids of the forms that were current when the assessing began.
    """
    calls = Call.objects.select_for_update().order_by("pk").in_bulk([p.call_id for p in prefills])
    live = Review.objects.live().filter(call__in=calls).select_related("prefill")
    reviews = {review.call_id: review for review in live}
    newer = Prefill.objects.filter(call__in=calls, is_current=True).exclude(pk__in=before)
    overtaken = _calls_of(newer)
    settled, wanted = [], []
    for prefill in prefills:
        call, review = calls.get(prefill.call_id), reviews.get(prefill.call_id)
        if call is None or call.revision != prefill.call.revision:
            continue
        # A review that began meanwhile keeps its rubric version.
        is_pinned = review and review.is_draft and review.prefill.version_id != prefill.version_id
        if is_pinned or call.pk in overtaken or _inputs(call) != _inputs(prefill.call):
            lifecycle.request_assessment(call)
            continue
        settled.append(call)
        if not (review and review.is_submitted):
            wanted.append(prefill)

    outdated = Prefill.objects.filter(call__in=[prefill.call_id for prefill in wanted])
    is_final = ~Q(unscorable=OUT_OF_SCOPE) & Q(awaits_reading=False)
    scored_before = _calls_of(outdated.filter(is_final | Q(was_scored=True)))
    suspected_before = _calls_of(
        outdated.filter(~Q(suspected_auto_fails=[]) | Q(was_suspected=True))
    )
    for prefill in wanted:
        prefill.was_scored = prefill.call_id in scored_before
        prefill.was_suspected = prefill.call_id in suspected_before
    outdated.update(is_current=False)
    for prefill in Prefill.objects.bulk_create(wanted):
        if prefill.call_id in reviews:
            Review.objects.drafts().filter(call=prefill.call_id).update(prefill=prefill)
    outdated.filter(is_current=False, reviews=None).only("pk").delete()
    lifecycle.assessed(settled)
    refresh_entries(settled)
    scored = (p for p in wanted if p.unscorable != OUT_OF_SCOPE and not p.awaits_reading)
    announce_first_scores([prefill for prefill in scored if not prefill.was_scored])
    announce_auto_fails([p for p in wanted if p.suspected_auto_fails and not p.was_suspected])


def _calls_of(prefills: QuerySet[Prefill]) -> set[int]:
    return set(prefills.values_list("call", flat=True))
