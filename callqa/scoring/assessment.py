"""Assessing stored calls. The worker, training, the gate and the editor's trial all do it here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from callqa.calls.dialogues import dialogue_of, rows_of_calls
from callqa.calls.models import Call, Utterance
from callqa.calls.vectors import vectors_of
from callqa.fields.scopes import versions_for
from callqa.jobs.queue import enqueue
from callqa.judge.stored import StoredJudgements
from callqa.reviews.alerts import FoundAlerts, alert_of, is_urgent, store_alerts
from callqa.reviews.models import Prefill, Review
from callqa.reviews.prefills import prefill_of, store_prefills
from callqa.rubrics.scopes import left_unscored, versions_in_use
from callqa.summaries.storing import ReadCall, store_summaries
from callqa.trained.loading import current_models
from ml.assess import Assessor, Form, Models
from ml.assessment import Assessment
from ml.patterns.heads import ALERTS, HEADS
from ml.reader.alerts import surest_of_each
from ml.rubric.form import Rubric
from ml.speech.notes import is_swapped

CALLS_AT_ONCE = 50


@dataclass(frozen=True)
class LoadedCall:
    """A stored call with everything that the slow stages have stored about it."""

    call: Call
    rows: Sequence[Utterance]
    assessor: Assessor
    judgements: StoredJudgements

    def assess(self, rubric: Rubric, *, explain: bool = True) -> Assessment:
        judgements = self.judgements.of(self.call, self.rows, rubric)
        return self.assessor.assess(rubric, judgements, explain=explain)

    def form(self, rubric: Rubric) -> Form:
        return self.assessor.form(rubric, self.judgements.of(self.call, self.rows, rubric))


def load_calls(calls: Sequence[Call], models_for: Callable[[int], Models]) -> Iterator[LoadedCall]:
    """Yield the calls ready to assess, in the order given, loading a batch at a time.

    `models_for` gives the models for a call's id.
    """
    for first in range(0, len(calls), CALLS_AT_ONCE):
        batch = calls[first : first + CALLS_AT_ONCE]
        rows, judgements = rows_of_calls(batch), StoredJudgements(batch)
        models = {call.pk: models_for(call.pk) for call in batch}
        # Models that are used together share one encoder.
        encoder = next((m.sentences.encoder for m in models.values() if m.sentences), None)
        vectors = vectors_of(batch, rows, encoder) if encoder else {}
        for call in batch:
            dialogue = dialogue_of(call, rows[call.pk])
            own, reading = vectors.get(call.pk), judgements.reading_of(call, rows[call.pk])
            assessor = Assessor(dialogue, models[call.pk], own, call.fields, reading)
            yield LoadedCall(call, rows[call.pk], assessor, judgements)


def assess_calls(ids: Sequence[int]) -> None:
    """Give each call a new pre-filled form, its alerts and its summary, from the current models."""
    before = set(Prefill.objects.filter(call__in=ids, is_current=True).values_list("pk", flat=True))
    in_use, current = versions_in_use(), current_models()
    reviews = Review.objects.live().filter(call__in=ids).select_related("prefill__version")
    # A review keeps the version under which it was begun.
    pinned = {review.call_id: review.prefill.version for review in reviews}
    calls, prefills = list(Call.objects.with_transcript().filter(pk__in=ids)), []
    with_alerts = [each.rubric for each in in_use if any(tag.alert for tag in each.rubric.tags)]
    alerts, read, batch = [], [], list(load_calls(calls, lambda _: current.models))
    for loaded in batch:
        call = loaded.call
        alerts.append(_alerts(loaded, with_alerts))
        read.append(ReadCall(call, loaded.rows, loaded.assessor.dialogue, loaded.assessor.reading))
        if call.source_id and is_swapped(loaded.assessor.dialogue, call.agent_channel):
            enqueue("scoring.check_channels", source=call.source_id, direction=call.direction)
    # First, because they can choose the rubric, and storing the forms derives the queue entries.
    store_summaries(read)
    store_alerts(alerts)
    versions = versions_for(calls, in_use) | pinned
    for loaded in batch:
        call = loaded.call
        if version := versions[call.pk]:
            found = loaded.assess(version.rubric)
            prefills.append(prefill_of(call, loaded.rows, version, found, current.versions))
        else:
            prefills.append(prefill_of(call, [], in_use[-1], left_unscored(in_use[-1].rubric), {}))
    store_prefills(prefills, before)
    urgent = [loaded.call.pk for loaded in batch if is_urgent(loaded.call, loaded.rows)]
    StoredJudgements(calls).follow(prefills, urgent)


def _alerts(loaded: LoadedCall, rubrics: Sequence[Rubric]) -> FoundAlerts:
    """The built-in alerts and those of these rubrics' tags, whichever rubric scores the call."""
    assessor = loaded.assessor
    hits = [hit for rubric in rubrics for hit in assessor.alerts(rubric)]
    hits = hits if rubrics else assessor.built_in_alerts()
    titles = {tag.key: tag.title for rubric in rubrics for tag in rubric.tags if tag.alert}
    titles |= {key: HEADS[key].title for key in ALERTS}
    alerts = [alert_of(hit, titles[hit.tag], loaded.rows) for hit in surest_of_each(hits)]
    is_read = assessor.reading is not None and not assessor.reading.doubt
    return FoundAlerts(loaded.call, alerts, is_read=is_read)
