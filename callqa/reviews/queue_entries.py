"""A call's row in the lists, derived from its pre-filled form, its review and its alerts."""

from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Case, F, OuterRef, Prefetch, Subquery, Value, When
from django.dispatch import Signal

from callqa.calls.models import Call
from callqa.fields.details import details_to_store
from callqa.reviews.entry_details import follow_rubrics
from callqa.reviews.models import Alert, Prefill, QueueEntry, Reranking, Review
from callqa.reviews.scale import Scale, apart, machine_sort_key
from callqa.rubrics.models import RubricVersion
from ml.ranking.wording import with_answer
from ml.rubric.arithmetic import hidden_criteria, score
from ml.rubric.form import AutoFail, Criterion, Rubric, Severity

SEVERITIES = {severity: level for level, severity in enumerate(Severity, start=1)}
REASONS_SHOWN = 3
NOT_READ = "not read yet"
_DERIVED = [f.name for f in QueueEntry._meta.fields if f.name not in ("call", "drawn")]

# Sent with `entries`, their `prefills` and the live `reviews` by call. Reports follow it.
entries_refreshed = Signal()


def refresh_entry(call: Call) -> None:
    """Bring a call's queue entry up to date.

    Call this in the transaction of anything that changes what a list would show.
    """
    refresh_entries([call])


def refresh_entries(calls: Sequence[Call], scale: Scale | None = None) -> None:
    live = Review.objects.live().filter(call__in=calls).prefetch_related("answers")
    reviews = {review.call_id: review for review in live}
    prefills = Prefill.objects.filter(call__in=calls, is_current=True).prefetch_related(
        Prefetch("version", RubricVersion.objects.select_related("series").defer("series__draft"))
    )
    rerankings = {each.call_id: each for each in Reranking.objects.filter(call__in=calls)}
    scale, by_id = scale or Scale(), {call.pk: call for call in calls}
    entries = [
        _entry(by_id[p.call_id], p, reviews.get(p.call_id), rerankings.get(p.call_id), scale)
        for p in prefills
    ]
    urgencies, details = _urgencies(calls), details_to_store(by_id)
    for entry in entries:
        entry.urgency = urgencies.get(entry.call_id)
        for column, value in details[entry.call_id].items():
            setattr(entry, column, value)
    QueueEntry.objects.bulk_create(
        entries, update_conflicts=True, unique_fields=["call"], update_fields=_DERIVED
    )
    entries_refreshed.send(QueueEntry, entries=entries, prefills=prefills, reviews=reviews)
    follow_rubrics(by_id.keys() - reviews)


def mark_held(drafts: Sequence[Review]) -> None:
    """A quicker `refresh_entries` for open calls that have just got empty drafts."""
    its_draft = Review.objects.drafts().filter(call=OuterRef("pk"))
    QueueEntry.objects.filter(pk__in=[draft.call_id for draft in drafts]).update(
        state=QueueEntry.State.IN_REVIEW,
        reviewer=Subquery(its_draft.values("reviewer")),
        held_until=Subquery(its_draft.values("held_until")),
    )


def note_hold(draft: Review) -> None:
    """A quicker `refresh_entry` for a call whose draft is new, renewed or in other hands."""
    was_open = When(state=QueueEntry.State.OPEN, then=Value(QueueEntry.State.IN_REVIEW))
    QueueEntry.objects.filter(pk=draft.call_id).update(
        state=Case(was_open, default=F("state")),
        reviewer=draft.reviewer_id,
        held_until=draft.held_until,
    )


def mark_released(ids: Sequence[int]) -> None:
    """A quicker `refresh_entries` for calls whose drafts have just been deleted."""
    was_held = When(state=QueueEntry.State.IN_REVIEW, then=Value(QueueEntry.State.OPEN))
    QueueEntry.objects.filter(pk__in=ids).update(
        state=Case(was_held, default=F("state")), reviewer=None, held_until=None
    )
    follow_rubrics(ids)


def _urgencies(calls: Sequence[Call]) -> dict[int, int]:
    urgencies: dict[int, int] = {}
    for alert in Alert.objects.open().filter(call__in=calls):
        own = QueueEntry.Urgency.SELF_HARM if alert.is_self_harm else QueueEntry.Urgency.ALERT
        urgencies[alert.call_id] = max(own, urgencies.get(alert.call_id, own))
    return urgencies


def _entry(
    call: Call, prefill: Prefill, review: Review | None, reranking: Reranking | None, scale: Scale
) -> QueueEntry:
    entry = QueueEntry(
        call=call,
        agent_id=call.agent_id,
        team_id=call.team_id,
        site=call.site,
        external_id=call.external_id,
        date=call.date,
        date_is_known=call.started_at is not None,
        state=QueueEntry.State.OPEN,
        reviewer_id=review.reviewer_id if review else None,
        automatic_score=prefill.score,
        risk=prefill.risk,
    )
    rubric = prefill.version.rubric
    if review and review.is_submitted:
        _fill_from_review(entry, rubric, review)
        sort_key = scale.sort_key_of_score(review.score or 0, prefill.version.series_id)
        entry.sort_key = apart(sort_key, call.pk)
    else:
        _fill_from_machine(entry, rubric, prefill)
        if reranking:
            entry.sort_key, entry.reranked = reranking.sort_key, reranking.kind
    if review and review.is_draft:
        entry.state = QueueEntry.State.IN_REVIEW
        entry.held_until = review.held_until
    if reason := call.not_scorable or _nothing_to_score(prefill, review):
        entry.state, entry.reasons = QueueEntry.State.NOT_SCORABLE, [reason]
        entry.score, entry.has_auto_fail, entry.sort_key = None, False, 0
    if entry.score is not None:
        entry.is_passed = entry.score >= rubric.pass_mark
    return entry


def _nothing_to_score(prefill: Prefill, review: Review | None) -> str:
    if review and review.is_submitted:
        return "every criterion is N/A" if review.score is None else ""
    return prefill.unscorable


def _fill_from_machine(entry: QueueEntry, rubric: Rubric, prefill: Prefill) -> None:
    entry.score = prefill.score
    entry.has_auto_fail = bool(prefill.suspected_auto_fails)
    entry.severity = _gravest(failed_criteria(rubric, prefill.values))
    unread = [NOT_READ] if prefill.awaits_reading else []
    entry.reasons = shown_reasons([*unread, *prefill.reasons])
    entry.sort_key = apart(machine_sort_key(prefill), prefill.call_id)


def _fill_from_review(entry: QueueEntry, rubric: Rubric, review: Review) -> None:
    values = review.values
    failed = failed_criteria(rubric, values)
    entry.state = QueueEntry.State.REVIEWED
    entry.score = review.score
    entry.has_auto_fail = bool(score(rubric, values).auto_fails)
    entry.severity = _gravest(failed)
    entry.reasons = shown_reasons(map(failure_of, failed))


def shown_reasons(texts: Iterable[str]) -> list[str]:
    """The first few, each once: two criteria may word their failures alike."""
    distinct: dict[str, str] = {}
    for text in texts:
        distinct.setdefault(text.casefold(), text)
    return list(distinct.values())[:REASONS_SHOWN]


def failed_criteria(rubric: Rubric, values: Mapping[str, str]) -> list[Criterion]:
    """The shown criteria that got their worst answer: auto-fails first, then the gravest."""
    hidden = hidden_criteria(rubric, values)
    failed = [
        c for c in rubric.criteria if values.get(c.key) == c.worst.key and c.key not in hidden
    ]
    return sorted(failed, key=lambda c: (c.auto_fail == AutoFail.NONE, -SEVERITIES[c.severity]))


def failure_of(criterion: Criterion) -> str:
    return criterion.failure or with_answer(criterion.title, criterion.worst.title)


def _gravest(failed: list[Criterion]) -> int:
    return max((SEVERITIES[criterion.severity] for criterion in failed), default=0)
