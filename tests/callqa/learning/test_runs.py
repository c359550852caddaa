from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from callqa.calls.models import PastScore
from callqa.jobs.models import Job, Lane
from callqa.jobs.queue import enqueue
from callqa.jobs.worker import run_pending
from callqa.learning import schedule
from callqa.learning.gate import Candidate, Figure, is_held_out
from callqa.learning.models import Run
from callqa.learning.ranker_training import ranking_set
from callqa.learning.runs import attempt, train
from callqa.reviews.models import QueueEntry
from callqa.reviews.reranking import mark, move
from callqa.rubrics.models import Series
from callqa.rubrics.versions import publish
from callqa.trained.models import ModelKind, ModelVersion, current
from callqa.trained.versions import use_none
from ml.ranking.labels import Move
from ml.ranking.ranker import Ranker
from ml.tagging.examples import UNTOUCHED_WEIGHT
from tests.callqa.learning.shop import shop_call
from tests.factories import reviewed

TROUBLE = "The warehouse has lost it again."
OWN_FORM = "{key: ours, title: Ours, children: [{key: solved, title: Solved it, method: person}]}"


def quietly(share, doing):
    pass


def run_with(*figures, against_none=None):
    def compare(rival):
        return against_none if against_none and rival is None else figures

    candidate = Candidate({"reviews": 40}, {}, compare, Ranker(terms=(), intercept=0).save)
    return attempt(ModelKind.RANKER, lambda progress: candidate, quietly)


def scored_in_the_past(agent, count, *, held_out=False, trouble=20, other=90):
    for number in range(count):
        is_bad = number % 3 == 0
        call = shop_call(agent, *[TROUBLE] * is_bad, held_out=held_out)
        score = trouble if is_bad else other
        PastScore.objects.create(call=call, fingerprint=str(call.pk), score=score)


def test_about_a_fifth_of_calls_are_held_out_for_good():
    assert sum(map(is_held_out, range(5000))) == pytest.approx(1000, abs=60)
    assert [is_held_out(pk) for pk in range(50)] == [is_held_out(str(pk)) for pk in range(50)]


@pytest.mark.parametrize(
    ("figures", "outcome"),
    [
        ([Figure("Order", 0.6, 0.7, 20)], "promoted"),
        ([Figure("Order", 0.3, 0.1 + 0.2, 20)], "promoted"),
        ([Figure("Order", 0.7, 0.69, 20)], "worse"),
        ([Figure("Answers", 0.8, 0.7, 100), Figure("Labels", 0.5, 0.7, 10)], "worse"),
        ([], "untested"),
    ],
)
def test_only_a_model_shown_to_be_no_worse_is_promoted(db, figures, outcome):
    run = run_with(*figures)
    is_promoted = outcome == "promoted"
    assert (run.outcome, Run.objects.get().figures) == (outcome, figures)
    assert ModelVersion.objects.filter(is_current=True).exists() == is_promoted
    assert Job.objects.filter(name="scoring.reassess").exists() == is_promoted


@pytest.mark.parametrize(("in_use", "stays"), [(0.69, True), (0.62, False)])
def test_a_ranker_must_beat_having_none_and_one_that_has_sunk_below_that_goes(db, in_use, stays):
    first = run_with(Figure("Order", 0.5, 0.6, 20)).version
    run = run_with(Figure("Order", in_use, 0.69, 20), against_none=[Figure("Order", 0.7, 0.69, 20)])
    assert (run.outcome, run.against) == ("worse", None)
    assert current(ModelKind.RANKER) == (first if stays else None)
    assert ("switched off" in run.reason) != stays


def test_a_rollback_during_a_run_stands(db):
    run_with(Figure("Order", 0.5, 0.6, 20))

    def trainer(progress):
        use_none(ModelKind.RANKER)
        return Candidate({}, {}, lambda rival: [Figure("Order", 0.6, 0.7, 20)], lambda folder: None)

    assert attempt(ModelKind.RANKER, trainer, quietly).outcome == "overtaken"
    assert current(ModelKind.RANKER) is None


def test_a_failed_run_is_recorded_without_what_its_error_quotes(db):
    def trainer(progress):
        raise ValueError("my card is 4111")

    with pytest.raises(ValueError, match="4111"):
        attempt(ModelKind.RANKER, trainer, quietly)
    assert Run.objects.get().reason == "It stopped with an error. The log has the details."


def test_one_run_at_a_time(db):
    refusals = []

    def start_another(share, doing):
        if share < 1:
            with pytest.raises(CommandError, match="being trained already") as refusal:
                call_command("train")
            refusals.append(refusal)

    train([ModelKind.SENTENCES], start_another)
    assert (len(refusals), Run.objects.count()) == (1, 1)


def test_the_command_says_when_there_is_too_little(db):
    said = StringIO()
    call_command("train", stdout=said)
    assert "Sentence models: too little to learn from." in said.getvalue()
    assert "The ranker needs 20 reviews, marks or past scores" in said.getvalue()


def test_past_scores_reorder_the_queue_and_one_click_undoes_it(shop, agent, admin, client_of):
    scored_in_the_past(agent, 30)
    troubled, plain = shop_call(agent, TROUBLE), shop_call(agent)

    def gap():
        run_pending([Lane.SLOW, Lane.QUICK])
        return QueueEntry.objects.get(call=troubled).risk - QueueEntry.objects.get(call=plain).risk

    assert gap() == 0
    client = client_of(admin)
    for _ in range(2):
        client.post(reverse("learning:train"))
    assert "Waiting for its turn" in client.get(reverse("learning:models")).text
    assert gap() > 0.1
    run = Run.objects.get(kind=ModelKind.RANKER)
    assert (run.started_by, run.data["past scores"], run.figures[0].in_turn) == (admin, 30, True)
    page = client.get(reverse("learning:models")).text
    assert "It did better than going without" in page
    assert "What the ranker looks at" in page
    assert "Ranker, version by version" in client.get(reverse("learning:proof")).text

    client.post(reverse("learning:use_no_ranker"))
    assert gap() == 0
    client.post(reverse("learning:use", args=[run.version_id]))
    assert gap() > 0.1


def test_a_ranker_taught_by_wrong_scores_does_not_replace_a_sound_one(shop, agent):
    scored_in_the_past(agent, 24)
    scored_in_the_past(agent, 12, held_out=True)
    (first,) = train([ModelKind.RANKER])
    for each in PastScore.objects.all():
        if not is_held_out(each.call_id):
            PastScore.objects.filter(pk=each.pk).update(score=100 - each.score)
    (second,) = train([ModelKind.RANKER])
    assert (first.outcome, second.outcome) == ("promoted", "worse")
    assert (second.figures[0].calls, second.against) == (12, first.version)
    assert current(ModelKind.RANKER) == first.version


def test_the_ranker_learns_each_persons_last_word(shop, agent, supervisor):
    marked, touched, waved_through = (shop_call(agent) for _ in range(3))
    low, high = shop_call(agent, "There is a special offer."), shop_call(agent, "Shut up.")
    mark(marked, "bad", supervisor)
    mark(marked, "exemplary", supervisor)
    for _ in range(3):
        move(QueueEntry.objects.get(call=low), QueueEntry.objects.get(call=high), supervisor)
    reviewed(touched, supervisor, offers="yes")
    reviewed(waved_through, supervisor)

    examples, moves = ranking_set(quietly)
    of = {example.id: example for example in examples}
    assert moves == [Move(worse=low.pk, better=high.pk)]
    assert of[marked.pk].mark == "exemplary"
    assert (of[touched.pk].weight, of[waved_through.pk].weight) == (1, UNTOUCHED_WEIGHT)


def test_while_few_calls_are_held_out_a_later_ranker_is_tried_on_the_new_ones(shop, agent):
    scored_in_the_past(agent, 27)
    scored_in_the_past(agent, 3, held_out=True)
    (first,) = train([ModelKind.RANKER])
    assert train([ModelKind.RANKER])[0].outcome == "untested"
    scored_in_the_past(agent, 12)
    (second,) = train([ModelKind.RANKER])
    assert [(run.outcome, run.figures[0].calls) for run in (first, second)] == [
        ("promoted", 30),
        ("promoted", 15),
    ]
    assert (second.against, second.figures[0].in_turn) == (first.version, True)


def test_the_ranker_learns_from_a_centres_own_form(shop, agent, supervisor, admin):
    publish(OWN_FORM, admin, Series.objects.create(precedence=1))
    for number in range(30):
        is_bad = number % 3 == 0
        call = shop_call(agent, *[TROUBLE] * is_bad, held_out=number % 5 == 0)
        reviewed(call, supervisor, solved="no" if is_bad else "yes")
    (run,) = train([ModelKind.RANKER])
    assert (run.outcome, run.data["reviews"], run.settings["rubrics"]) == ("promoted", 30, "Ours")
    troubled, plain = shop_call(agent, TROUBLE), shop_call(agent)
    assert troubled.queue_entry.risk > plain.queue_entry.risk + 0.1


def test_a_review_stays_with_its_rubric_and_on_its_scale(shop, agent, supervisor, admin):
    def learned():
        return [(e.rubric.title, e.review.score) for e in ranking_set(quietly)[0]]

    for answer in ("no", "yes"):
        reviewed(shop_call(agent), supervisor, offers=answer)
    own = Series.objects.create(precedence=1)
    publish(OWN_FORM, admin, own)
    for answer in ("no", "yes"):
        reviewed(shop_call(agent), supervisor, solved=answer)
    assert learned() == [("Shop", 25), ("Shop", 75), ("Ours", 25), ("Ours", 75)]
    Series.objects.filter(pk=own.pk).update(is_active=False)
    assert learned() == [("Shop", 25), ("Shop", 75), ("Ours", 25), ("Ours", 75)]


def test_the_schedule_waits_for_enough_that_is_new_and_then_rests(shop, agent):
    def is_asked_for():
        enqueue("learning.train_if_due")
        run_pending([Lane.QUICK])
        return Job.objects.filter(name="learning.train").delete()[0] == 1

    scored_in_the_past(agent, schedule.ENOUGH_CALLS - 1)
    assert not is_asked_for()
    scored_in_the_past(agent, 1)
    assert is_asked_for()
    run_with()
    assert schedule.news().past_scores == 0
    scored_in_the_past(agent, schedule.ENOUGH_CALLS)
    assert not is_asked_for()
    Run.objects.update(finished_at=timezone.now() - timedelta(days=1))
    assert is_asked_for()


def test_what_a_stopped_run_did_not_reach_is_still_new(shop, agent, supervisor):
    def stop_at_the_ranker(share, doing):
        if "ranker" in doing:
            raise KeyboardInterrupt

    def new():
        news = schedule.news()
        return news.reviews, news.past_scores, news.is_enough

    reviewed(shop_call(agent), supervisor)
    scored_in_the_past(agent, schedule.ENOUGH_CALLS)
    with pytest.raises(KeyboardInterrupt):
        train(progress=stop_at_the_ranker)
    assert Run.objects.count() == 2
    assert new() == (1, 20, True)
    train()
    assert new() == (0, 0, False)
