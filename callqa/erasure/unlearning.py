"""Which kinds of model a call can have taught, so that they forget it."""

from collections.abc import Sequence

from callqa.calls.models import Call, PastScore
from callqa.judge.distilling import unfinished
from callqa.judge.models import Opinion
from callqa.live.dialogues import FILE_NAME
from callqa.live.models import Log
from callqa.outcomes.evidence import teaching_outcomes
from callqa.reviews.models import Reranking, Review
from callqa.summaries.models import MoodCorrection
from callqa.tags.models import Sentence
from callqa.trained.forgetting import withdraw
from callqa.trained.models import ModelKind


def unlearn(calls: Sequence[Call]) -> None:
    _withdraw(calls)


def unlearn_earlier_words(call: Call, removes_words: bool, **_: object) -> None:
    """Withdraw a call from the models that learned from it, if words were taken out of it.

    Words that a reviewer masks in a call must not live on in a model.
    """
    if removes_words:
        _withdraw([call])


def _withdraw(calls: Sequence[Call]) -> None:
    kinds = _kinds_taught_by(calls)
    withdraw([call.pk for call in calls], kinds, min(call.received_at for call in calls))


def _kinds_taught_by(calls: Sequence[Call]) -> set[ModelKind]:
    teachers = [
        (
            Review.objects.filter(call__in=calls).exclude(submitted_at=None),
            set(ModelKind) - {ModelKind.BOT_WARNING},
        ),
        (
            Sentence.objects.filter(utterance__call__in=calls),
            {ModelKind.SENTENCES, ModelKind.READER},
        ),
        (MoodCorrection.objects.filter(call__in=calls), {ModelKind.MOOD}),
        (PastScore.objects.filter(call__in=calls), {ModelKind.RANKER}),
        (teaching_outcomes().filter(call__in=calls), {ModelKind.RANKER}),
        (Reranking.objects.filter(call__in=calls), {ModelKind.RANKER}),
        (Reranking.objects.filter(past__in=calls), {ModelKind.RANKER}),
        (Opinion.objects.filter(call__in=calls), {ModelKind.JUDGE}),
        # A run under way may have read opinions that were dropped since.
        (unfinished(), {ModelKind.JUDGE}),
        (Log.objects.filter(call__in=calls), {ModelKind.BOT_WARNING}),
    ]
    kinds = {kind for rows, taught in teachers if rows.exists() for kind in taught}
    # A bot's log is dropped with the first change to its call, so it may be gone already.
    if any(call.file_name == FILE_NAME and call.agent_id is None for call in calls):
        kinds.add(ModelKind.BOT_WARNING)
    # Masking a line wipes out the sign that it was corrected.
    if any(call.was_transcribed for call in calls):
        kinds.add(ModelKind.SPEECH)
    return kinds
