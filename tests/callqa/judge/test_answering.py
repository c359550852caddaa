import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from callqa.calibration.rounds import start_round
from callqa.calls.models import Utterance
from callqa.jobs.models import Job, Lane, State
from callqa.jobs.worker import run_pending
from callqa.judge import backlog, opinions
from callqa.judge.backends import current_judge
from callqa.judge.models import Opinion, Trust, Usage, Waiting
from callqa.judge.trust import check_trust
from callqa.learning.ranker_training import ranking_set
from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from callqa.reviews.transcript_edits import mask_words
from callqa.rubrics.versions import publish
from ml.judge.judgement import questions_in
from tests.callqa.judge.steps import (
    RUBRIC,
    blind_reviews,
    judge_everything,
    machine_answer,
    truthfully,
)
from tests.factories import POOR_CALL, reviewed, scored_call, work
from tests.ml.judge.samples import reply


def page(client, call):
    return client.get(call.get_absolute_url()).text


def test_an_answer_is_a_suggestion_that_stays_out_of_the_score(
    server, agent, supervisor, client_of
):
    call = scored_call(agent, POOR_CALL.replace("Yeah?", "Good morning."))
    assert "The judge will read this call next" in page(client_of(supervisor), call)
    judge_everything()
    prefill = call.prefills.get(is_current=True)
    assert (prefill.values["refunded"], prefill.score, prefill.coverage) == ("unsure", 100, 0.5)
    shown = page(client_of(supervisor), call)
    for part in ("Judge suggests No", "90% sure, not in the score", "Put right.", "Paid back"):
        assert part in shown
    assert "Judge suggests" not in page(client_of(agent), call)
    assert Opinion.objects.get().findings == [[False, [call.utterances.get(position=1).pk]]]


def test_a_blind_review_shows_nothing_of_the_judge(server, call, supervisor, client_of):
    judge_everything()
    Review.objects.filter(pk=hold(call, supervisor).pk).update(is_blind=True)
    client = client_of(supervisor)
    assert "Judge" not in page(client, call)
    assert not client.post(reverse("judge:awaited", args=[call.pk, "refunded"])).text.strip()


def test_agreeing_with_blind_reviews_lets_it_count_until_the_plan_changes(
    server, rubric, agent, supervisor, admin, client_of
):
    blind_reviews(agent, supervisor, 20)
    call = scored_call(agent, POOR_CALL)
    judge_everything()
    check_trust()
    run_pending()
    found = machine_answer(call)
    assert (found["value"], found["method"], found["confidence"]) == ("no", "judge", 0.9)
    assert found["evidence"][0][0] == call.utterances.get(position=1).pk
    assert "Judge: No" in page(client_of(agent), call)
    assert "Counts in the score" in client_of(admin).get(reverse("judge:overview")).text

    publish(RUBRIC.replace("title: Greeted", "title: Said hello"), admin)
    run_pending()
    assert (machine_answer(call)["value"], Waiting.objects.count()) == ("no", 0)

    publish(RUBRIC.replace("the second charge", "the money"), admin)
    run_pending()
    assert machine_answer(call)["value"] == "unsure"
    assert call.opinions.get().question not in questions_in(rubric.rubric)
    check_trust()
    assert Waiting.objects.count() == 20


# What masking sets off includes a VACUUM, which no transaction may hold.
@pytest.mark.django_db(transaction=True)
def test_masking_drops_what_the_judge_said_and_asks_again(server, call, supervisor):
    judge_everything()
    mask_words(call.utterances.first(), 53, 57, supervisor)
    work()
    assert not Opinion.objects.exists()
    judge_everything()
    assert ["Dana" in json.dumps(request) for request in server.requests] == [True, False]


def test_a_submitted_review_keeps_what_its_judge_said(
    server, call, supervisor, client_of, monkeypatch
):
    judge_everything()
    review = reviewed(call, supervisor)
    monkeypatch.setenv("CALLQA_JUDGE_MODEL", "larger")
    server.script = [reply("no", [(0, "Good morning")])]
    backlog.add_trials([call.pk], review.prefill.version)
    judge_everything()
    assert call.opinions.count() == 2
    assert "Judge suggests Yes" in page(client_of(supervisor), call)


def test_opened_then_dealt_then_riskiest_then_old_calls(server, agent, supervisor, client_of):
    old = scored_call(agent, POOR_CALL, started_at=timezone.now().replace(year=2020, day=1))
    fine, risky = scored_call(agent), scored_call(agent, POOR_CALL)
    dealt, opened = scored_call(agent), scored_call(agent)
    hold(dealt, supervisor)
    awaited = reverse("judge:awaited", args=[opened.pk, "refunded"])
    assert client_of(supervisor).post(awaited).status_code == 204
    run_pending()
    order = [opinion.call for opinion in Opinion.objects.order_by("pk")]
    assert order == [opened, dealt, risky, fine, old]
    assert "Judge suggests Yes" in client_of(supervisor).post(awaited).text
    assert "has not answered" not in page(client_of(supervisor), opened)


def test_an_outage_delays_only_the_judges_answers(server, call, supervisor, admin, client_of):
    server.usually = lambda request: (401, {})
    judge_everything()
    judge_everything()
    assert (len(server.requests), Job.objects.exclude(state=State.DONE).count()) == (1, 0)
    assert machine_answer(call, "greets")["value"] == "yes"
    assert "The judge cannot be reached" in page(client_of(supervisor), call)
    assert "answered 401" in client_of(admin).get(reverse("judge:overview")).text

    server.usually, earlier = truthfully, timezone.now() - backlog.REST_AFTER_A_PROBLEM
    Usage.objects.update(tried_at=earlier)
    Waiting.objects.update(due_at=earlier)
    judge_everything()
    usage = Usage.objects.get()
    assert (usage.calls, usage.requests, usage.tokens_read, usage.problem) == (1, 2, 100, "")


def test_a_mistyped_setting_is_named(server, call, monkeypatch):
    monkeypatch.setenv("CALLQA_JUDGE_TIMEOUT", "soon")
    judge_everything()
    assert Usage.objects.get().problem == "CALLQA_JUDGE_TIMEOUT must be a number above 0."


def test_more_questions_cost_the_review_page_no_more_queries(
    server, call, supervisor, admin, client_of
):
    def queries():
        judge_everything()
        with CaptureQueriesContext(connection) as made:
            shown = page(client, call)
        return shown.count("Judge suggests"), len(made)

    client = client_of(supervisor)
    _, with_one = queries()
    more = "".join(f"  - {{key: {key}, title: Kind, method: judge}}\n" for key in "ab")
    publish(RUBRIC.replace("tags:", more + "tags:"), admin)
    run_pending()
    assert queries() == (3, with_one)


def test_a_scorer_in_a_round_is_told_nothing_of_the_judge(
    server, call, supervisor, admin, client_of
):
    judge_everything()
    client, url = client_of(supervisor), reverse("judge:awaited", args=[call.pk, "refunded"])
    assert "Judge suggests" in client.post(url).text
    start_round(admin, "May", [supervisor], admin, [call])
    assert not client.post(url).text.strip()


def test_words_masked_between_two_questions_are_not_sent_again(
    server, call, supervisor, rubric, monkeypatch
):
    store, (question,) = opinions._store, questions_in(rubric.rubric).values()

    def store_then_mask(*arguments):
        store(*arguments)
        mask_words(Utterance.objects.filter(call=call).first(), 53, 57, supervisor)

    monkeypatch.setattr(opinions, "_store", store_then_mask)
    opinions.ask(current_judge(), call, {"first": question, "second": question})
    assert ["Dana" in json.dumps(request) for request in server.requests] == [True]


def test_another_model_takes_the_old_ones_answers_out_of_open_calls_scores(
    server, agent, supervisor, monkeypatch
):
    blind_reviews(agent, supervisor, 20)
    call = scored_call(agent, POOR_CALL)
    judge_everything()
    check_trust()
    run_pending()
    assert machine_answer(call)["value"] == "no"

    monkeypatch.setenv("CALLQA_JUDGE_MODEL", "larger")
    check_trust()
    run_pending([Lane.QUICK])
    assert machine_answer(call)["value"] == "unsure"
    assert Waiting.objects.filter(call=call).exists()


def test_the_ranker_learns_from_the_answers_that_it_will_be_used_on(server, agent, supervisor):
    call = scored_call(agent, POOR_CALL)
    (question,) = questions_in(call.prefills.get().version.rubric)
    trust = {"is_trusted": True, "reviews": 40, "agreement": {}}
    Trust.objects.create(judge=current_judge().name, question=question, **trust)
    judge_everything()
    reviewed(call, supervisor)
    (example,), _ = ranking_set(lambda *_: None)
    assert example.findings.answers["refunded"].value == machine_answer(call)["value"] == "no"
