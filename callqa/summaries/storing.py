"""Summarising stored calls. It takes milliseconds, since the reader's pass is stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db import transaction

from callqa.calls.dialogues import dialogue_of, rows_of_calls
from callqa.calls.models import Call, Utterance
from callqa.calls.signals import details_changed
from callqa.judge.stored import StoredJudgements
from callqa.summaries.models import MoodCorrection, Summary
from callqa.summaries.signals import summarised
from callqa.trained.loading import load_tuning
from callqa.trained.models import ModelKind, ModelVersion, current
from ml.dialogue import Dialogue
from ml.reader.reading import Reading
from ml.summaries.mood import MoodModel, shipped_mood_model
from ml.summaries.summary import summarise

FILTERED_BY = ("mood_start", "mood_end", "resolution")
STORED = ("quotes", "moods", "is_read", *FILTERED_BY)

_load_mood_model = lru_cache(maxsize=2)(MoodModel.load)


@dataclass(frozen=True)
class ReadCall:
    """A call as it was loaded, with its reading as reviews have tuned it."""

    call: Call
    rows: Sequence[Utterance]
    dialogue: Dialogue
    reading: Reading | None


def read_calls(calls: Sequence[Call]) -> Iterator[ReadCall]:
    rows, stored = rows_of_calls(calls), StoredJudgements(calls)
    tuning = load_tuning(version.folder) if (version := current(ModelKind.READER)) else None
    for call in calls:
        own = rows[call.pk]
        reading = stored.reading_of(call, own)
        tuned = tuning.apply(reading) if tuning and reading else reading
        yield ReadCall(call, own, dialogue_of(call, own), tuned)


def mood_model_of(version: ModelVersion | None) -> MoodModel:
    return _load_mood_model(version.folder) if version else shipped_mood_model()


def current_mood_model() -> MoodModel:
    return mood_model_of(current(ModelKind.MOOD))


def summary_of(read: ReadCall, model: MoodModel) -> Summary:
    """The machine's summary, not yet saved."""
    found, ids = summarise(read.dialogue, read.reading, model), [row.pk for row in read.rows]
    return Summary(
        call_id=read.call.pk,
        quotes={
            part: [[ids[span.utterance], span.start, span.end] for span in spans]
            for part, spans in found.quotes.items()
        },
        moods=[[ids[first], ids[last], mood] for first, last, mood in found.turns],
        mood_start=found.mood_start,
        mood_end=found.mood_end,
        resolution=found.resolution,
        is_read=found.is_read,
    )


def summarise_calls(ids: Sequence[int]) -> None:
    store_summaries(read_calls(list(Call.objects.with_transcript().filter(pk__in=ids))))


def store_summaries(calls: Iterable[ReadCall]) -> None:
    """Summarise these calls, except any whose transcript has changed since it was loaded."""
    model = current_mood_model()
    made = [(read.call.revision, summary_of(read, model)) for read in calls]
    ids = [summary.pk for _, summary in made]
    with transaction.atomic():
        locked = Call.objects.select_for_update().filter(pk__in=ids).order_by("pk")
        revisions = dict(locked.values_list("pk", "revision"))
        corrections, before = MoodCorrection.objects.in_bulk(ids), Summary.objects.in_bulk(ids)
        new = [summary for revision, summary in made if revisions.get(summary.pk) == revision]
        for summary in new:
            if correction := corrections.get(summary.pk):
                summary.mood_start = correction.start or summary.mood_start
                summary.mood_end = correction.end or summary.mood_end
        _save([each for each in new if _differ(each, before.get(each.pk), STORED)], before)


def _save(summaries: Sequence[Summary], before: dict[int, Summary]) -> None:
    if not summaries:
        return
    Summary.objects.bulk_create(
        summaries, update_conflicts=True, unique_fields=["call"], update_fields=STORED
    )
    summarised.send(Summary, call_ids=[each.pk for each in summaries])
    if moved := [each.pk for each in summaries if _differ(each, before.get(each.pk), FILTERED_BY)]:
        details_changed.send(Summary, call_ids=moved)


def _differ(new: Summary, old: Summary | None, fields: Sequence[str]) -> bool:
    return old is None or any(getattr(new, name) != getattr(old, name) for name in fields)
