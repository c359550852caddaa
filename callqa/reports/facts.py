"""Keeping each call's `Fact` in step with its queue entry."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from callqa.fields.details import CallDetails, store_details
from callqa.fields.models import DETAIL_COLUMNS
from callqa.reports.blocks import note_changes
from callqa.reports.models import Fact, Trait, criterion_key, quarter_of
from callqa.reports.traits import pack
from callqa.reviews.models import Prefill, QueueEntry, Review
from callqa.tags.palette import labellable
from ml.assessment import NOT_APPLICABLE
from ml.rubric.arithmetic import hidden_criteria

_COLUMNS = [field.name for field in Fact._meta.fields if not field.primary_key]


class _Seen(NamedTuple):
    kind: str
    key: str
    value: str
    title: str
    value_title: str
    version_id: int


def record_facts(
    entries: Sequence[QueueEntry],
    prefills: Sequence[Prefill],
    reviews: Mapping[int, Review],
    **_: object,
) -> None:
    seen = [
        [*_tags(prefill), *_answers(entry, prefill, reviews.get(prefill.call_id))]
        for entry, prefill in zip(entries, prefills, strict=True)
    ]
    ids = _trait_ids(dict.fromkeys(trait for traits in seen for trait in traits))
    facts = [
        _fact(entry, prefill, pack(ids[trait] for trait in traits))
        for entry, prefill, traits in zip(entries, prefills, seen, strict=True)
    ]
    # A late call record can move a call to another day.
    before = _stored_quarters([fact.pk for fact in facts])
    note_changes([*before, *(fact.quarter for fact in facts)])
    Fact.objects.bulk_create(
        facts, update_conflicts=True, unique_fields=["queue_entry"], update_fields=_COLUMNS
    )


def _fact(entry: QueueEntry, prefill: Prefill, traits: str) -> Fact:
    is_scorable = entry.state != QueueEntry.State.NOT_SCORABLE
    return Fact(
        pk=entry.pk,
        agent_id=entry.agent_id,
        team_id=entry.team_id,
        site=entry.site,
        date=entry.date,
        quarter=quarter_of(entry.date),
        is_scorable=is_scorable,
        automatic_score=entry.automatic_score if is_scorable else None,
        reviewed_score=entry.score if entry.is_reviewed else None,
        silence=prefill.metrics.get("total_silence"),
        talk_over=prefill.metrics.get("talk_over"),
        traits=traits,
        **{column: getattr(entry, column) for column in DETAIL_COLUMNS},
    )


def record_details(details: Mapping[int, CallDetails], **_: object) -> None:
    note_changes(_stored_quarters(store_details(Fact, details)))


def note_removal(instance: Fact, **_: object) -> None:
    note_changes([instance.quarter])


def _stored_quarters(ids: Sequence[int]) -> Iterable[int]:
    return Fact.objects.filter(pk__in=ids).values_list("quarter", flat=True)


def _tags(prefill: Prefill) -> Iterator[_Seen]:
    found = {key for key, _, _ in prefill.hits}
    for tag in labellable(prefill.version.rubric.tags):
        if tag.key in found:
            yield _Seen(Trait.Kind.TAG, tag.key, "", tag.title, "", prefill.version_id)


def _answers(entry: QueueEntry, prefill: Prefill, review: Review | None) -> Iterator[_Seen]:
    if entry.state == QueueEntry.State.NOT_SCORABLE:
        return
    rubric, series = prefill.version.rubric, prefill.version.series
    values = review.values if review and review.is_submitted else prefill.values
    hidden = hidden_criteria(rubric, values)
    for criterion in rubric.criteria:
        if criterion.key in hidden or not (value := values.get(criterion.key)):
            continue
        if option := criterion.option(value):
            kind = Trait.Kind.FAILURE if value == criterion.worst.key else Trait.Kind.CREDIT
            said = option.title
        else:
            kind, said = Trait.Kind.NO_VERDICT, "N/A" if value == NOT_APPLICABLE else "Unsure"
        title = criterion.title if series.is_main else f"{criterion.title} ({rubric.title})"
        yield _Seen(
            kind, criterion_key(series.pk, criterion.key), value, title, said, prefill.version_id
        )


def _trait_ids(seen: Iterable[_Seen]) -> dict[_Seen, int]:
    """Stores the traits that are new, or that a newer version words differently."""
    known = {trait.identity: trait for trait in Trait.objects.all()}
    for each in seen:
        trait = known.get(each[:3])
        if trait is None or (
            each.version_id > trait.version_id
            and (each.title, each.value_title) != (trait.title, trait.value_title)
        ):
            known[each[:3]], _ = Trait.objects.update_or_create(
                kind=each.kind, key=each.key, value=each.value, defaults=each._asdict()
            )
    return {each: known[each[:3]].pk for each in seen}
