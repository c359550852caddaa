from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.calls.models import PastScore
from callqa.erasure.erasing import Subject, erase
from callqa.jobs.models import Job, Lane
from callqa.jobs.queue import enqueue
from callqa.jobs.worker import run_pending
from callqa.learning.gate import Candidate, Figure, TooLittle
from callqa.learning.models import Run
from callqa.learning.runs import attempt, train
from callqa.outcomes.models import CustomerOutcome
from callqa.refusal import Refusal
from callqa.reviews.models import QueueEntry
from callqa.reviews.transcript_edits import correct_text, mask_words, swap_speakers
from callqa.rubrics.models import RubricVersion
from callqa.trained.models import ModelKind, ModelVersion, current
from callqa.trained.versions import keep, make_current
from ml.ranking.ranker import Ranker
from tests.callqa.erasure.steps import finish_removing
from tests.callqa.learning.shop import RUBRIC, shop_call
from tests.factories import reviewed, scored_call

BETTER, WORSE = [Figure("Order", 0.6, 0.7, 20)], [Figure("Order", 0.7, 0.6, 20)]
SAVE = Ranker(terms=(), intercept=0).save


def run(trainer, kind=ModelKind.RANKER):
    return attempt(kind, lambda progress: trainer(), lambda share, doing: None)


def trained_on(*calls, figures=BETTER):
    return run(lambda: Candidate({}, {}, lambda _: figures, SAVE, [c.pk for c in calls])).version


def has_files(version):
    return any(version.stored.files())


def is_marked(kind=ModelKind.RANKER):
    return current(kind).needs_retraining


def test_a_model_that_learned_from_an_erased_call_is_replaced(call, admin, client_of):
    innocent, earlier, in_use = trained_on(), trained_on(call), trained_on(call)
    erase(Subject(call=call.pk), 1, admin)
    finish_removing()
    assert [has_files(each) for each in (innocent, earlier, in_use)] == [True, False, True]
    assert "Version 3 needs retraining" in client_of(admin).get(reverse("learning:models")).text
    with pytest.raises(Refusal, match="Ranker 2 has been deleted"):
        make_current(earlier)

    assert trained_on() == current(ModelKind.RANKER) != in_use
    finish_removing()
    assert (has_files(in_use), is_marked(), current(ModelKind.RANKER).number) == (False, False, 4)
    assert trained_on(figures=WORSE) is None


@pytest.mark.parametrize(
    ("scores", "in_use"),
    [
        ({1: 0.8, 2: 0.75, None: 0.5}, 1),
        ({1: 0.6, 2: 0.6, None: 0.8}, None),
        ({1: 0.6, 2: 0.65, None: 0.5}, 4),
        ({}, 2),
    ],
)
def test_its_successor_must_beat_the_best_clean_fallback_or_that_takes_over(
    call, admin, scores, in_use
):
    def compare(rival):
        return [Figure("Order", scores[rival and rival.number], 0.7, 20)] if scores else []

    trained_on(), trained_on(), trained_on(call)
    erase(Subject(call=call.pk), 1, admin)
    assert "Version 3 was deleted" in run(lambda: Candidate({}, {}, compare, SAVE, [])).reason
    assert getattr(current(ModelKind.RANKER), "number", None) == in_use
    assert not ModelVersion.objects.filter(number=3).exists()


def test_with_too_little_left_to_learn_from_the_starter_comes_back(call, admin):
    def too_little():
        raise TooLittle("It needs more.")

    starter = keep(ModelKind.SENTENCES, SAVE, is_starter=True)
    make_current(keep(ModelKind.SENTENCES, SAVE, calls=[call.pk]))
    erase(Subject(call=call.pk), 1, admin)
    assert "Version 2 was deleted" in run(too_little, ModelKind.SENTENCES).reason
    assert ModelVersion.objects.get() == current(ModelKind.SENTENCES) == starter


def test_masking_a_word_marks_only_models_that_learned_from_its_call(call, agent, supervisor):
    other = scored_call(agent)
    trained_on(call)
    mask_words(other.utterances.first(), 0, 4, supervisor)
    assert not is_marked()
    mask_words(call.utterances.first(), 0, 4, supervisor)
    assert is_marked()


def test_a_correction_marks_a_model_only_if_it_masks_something(call, supervisor):
    trained_on(call)
    line = call.utterances.all()[1]
    correct_text(line, "How can I assist you today?", supervisor)
    assert not is_marked()
    assert trained_on(call, figures=WORSE) is None
    correct_text(line, "Is your card 4111 1111 1111 1111?", supervisor)
    assert is_marked()


def test_swapping_speakers_removes_no_word_and_so_no_model(call, supervisor):
    trained_on(call)
    trained_on(call)
    swap_speakers(call, supervisor)
    assert (is_marked(), ModelVersion.objects.count()) == (False, 2)


@pytest.mark.parametrize("teacher", ["review", "survey"])
def test_a_call_erased_during_a_run_marks_what_comes_of_it(teacher, call, supervisor, admin):
    def trainer():
        erase(Subject(call=call.pk), 1, admin)
        return Candidate({}, {}, lambda _: BETTER, SAVE, [call.pk])

    if teacher == "review":
        reviewed(call, supervisor)
    else:
        QueueEntry.objects.update(date=timezone.now() - timedelta(days=40))
        CustomerOutcome.objects.update_or_create(call=call, defaults={"satisfaction": 0})
    run(trainer)
    assert is_marked()


def test_models_that_list_no_calls_are_retrained_if_they_could_have_learned_from_it(
    call, agent, supervisor, admin
):
    def asked_for():
        Job.objects.all().delete()
        enqueue("learning.train_if_due")
        run_pending([Lane.QUICK])
        return {(job.name, job.arguments.get("kind")) for job in Job.objects.unfinished()}

    unreviewed = scored_call(agent)
    reviewed(call, supervisor)
    for kind in ModelKind:
        make_current(keep(kind, SAVE))
    erase(Subject(call=unreviewed.pk), 1, admin)
    assert asked_for() == set()
    erase(Subject(call=call.pk), 1, admin)
    jobs = {("learning.train", None), ("live.train", "agent_warning"), ("judge.distil", None)}
    jobs.add(("learning.tune_speech", None))
    assert asked_for() == jobs
    trained_on()
    assert asked_for() == jobs - {("learning.train", None)}
    Run.objects.update(finished_at=timezone.now() - timedelta(days=1))
    assert asked_for() == jobs


def test_a_real_ranker_knows_its_calls(agent, admin):
    RubricVersion.objects.create(number=1, text=RUBRIC)
    for number in range(24):
        call = shop_call(agent, *["It is lost again."] * (number % 3 == 0))
        PastScore.objects.create(call=call, fingerprint=number, score=90 if number % 3 else 20)
    held_out = shop_call(agent, held_out=True)
    PastScore.objects.create(call=held_out, fingerprint="held out", score=90)
    train([ModelKind.RANKER])
    erase(Subject(call=held_out.pk), 1, admin)
    assert not is_marked()
    erase(Subject(call=call.pk), 1, admin)
    assert is_marked()


def test_only_five_earlier_versions_and_the_starter_are_kept(db):
    starter = keep(ModelKind.RANKER, SAVE, is_starter=True)
    versions = [trained_on() for _ in range(8)]
    finish_removing()
    assert [has_files(each) for each in versions] == [False] * 2 + [True] * 6
    assert has_files(starter)
    assert Run.objects.last().version.number == 2
