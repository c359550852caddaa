from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.calls.models import Call
from callqa.learning.proof import Proof
from callqa.learning.transcription_errors import errors_by_transcriber
from callqa.reports.models import Fact
from callqa.reports.rollups import roll_up_for_a_turn
from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from callqa.reviews.transcript_edits import correct_text
from tests.callqa.reviews.drawing import give_chance
from tests.factories import POOR_CALL, person, reviewed, scored_call


def dealt(call, reviewer, pick, **answers):
    hold(call, reviewer)
    Review.objects.filter(call=call).update(pick=pick, chance=0.5, is_blind=pick == "random")
    return reviewed(call, reviewer, **answers)


@pytest.fixture
def month(agent, supervisor):
    """20 calls, 4 of them bad. Half are drawn at random, and the other two bad ones are picked."""
    good = [scored_call(agent, site="Leeds") for _ in range(16)]
    bad = [scored_call(agent, POOR_CALL, site="Manila") for _ in range(4)]
    give_chance(0.5)
    for call in good[:8]:
        dealt(call, supervisor, "random")
    for call, pick in zip(bad, ["random", "random", "risk", "risk"], strict=True):
        dealt(call, supervisor, pick, no_profanity="no", agent_name="no")


def test_the_headline_compares_the_queue_with_random_picks(month, supervisor, client_of):
    page = client_of(supervisor).get(reverse("learning:proof")).text
    assert "found about <strong>100%</strong> of the bad calls" in page
    assert "random picks would have found <strong>60%</strong>" in page
    assert page.count("data-figure") == 4
    assert page.count("Only a person answers this") == 1


def test_only_blind_reviews_measure_agreement(month, supervisor):
    proof = Proof(supervisor, 30)
    agreed = {criterion.key: found.agreed for criterion, found in proof.by_criterion()}
    assert (agreed["agent_name"].value, agreed["agent_name"].n) == (1, 10)
    assert agreed["no_profanity"].value == pytest.approx(0.8)
    leeds, manila = proof.by_group()["Site"]
    assert (leeds.reviews, manila.reviews, manila.agreement.agreed) == (8, 2, None)


def test_answers_are_compared_on_the_latest_reviews_and_scores_on_all(
    month, supervisor, client_of, monkeypatch
):
    monkeypatch.setattr("callqa.learning.proof.MOST_COMPARED", 5)
    proof = Proof(supervisor, 30)
    agreed = {criterion.key: found.agreed for criterion, found in proof.by_criterion()}
    assert (agreed["no_profanity"].value, agreed["no_profanity"].n) == (pytest.approx(0.6), 5)
    assert proof.automatic_error.typical.n == 10
    assert "on the latest 5 of them" in client_of(supervisor).get(reverse("learning:proof")).text


def test_a_weighted_share_is_shown_with_its_interval_and_the_plain_count(
    month, supervisor, client_of
):
    heavy = Review.objects.filter(pick="random", call__site="Manila").first()
    give_chance(0.01, heavy.call)
    page = client_of(supervisor).get(reverse("learning:proof")).text
    assert '71% <span class="help">18%–97%</span><div class="help">counted 8 of 10</div>' in page


def test_calls_chosen_by_hand_prove_nothing(agent, supervisor, client_of):
    for _ in range(10):
        reviewed(scored_call(agent), supervisor)
    assert "0 of the 10 needed" in client_of(supervisor).get(reverse("learning:proof")).text


def test_another_teams_reviews_are_left_out(month, outsider):
    assert len(Proof(outsider, 30).sample) == 0


def test_the_calls_of_a_year_are_those_that_the_viewer_could_review(agent, admin, outsider):
    lead = person("Lea Park", "supervisor", "agent", team=agent.team, supervises=[agent.team])
    for days in (1, 100, 364, 367):
        for whose in (agent, lead):
            scored_call(whose, started_at=timezone.now() - timedelta(days=days))
    Fact.objects.filter(pk=scored_call(agent).pk).update(is_scorable=False)
    while roll_up_for_a_turn():
        pass
    assert [Proof(user, 365).calls for user in (lead, admin, outsider)] == [3, 6, 0]


def test_word_errors_are_counted_on_corrections_for_each_transcriber(call, supervisor):
    Call.objects.update(transcriber="tiny")
    correct_text(call.utterances.all()[1], "How can I assist you today?", supervisor)
    (found,) = errors_by_transcriber()
    assert (found.transcriber, found.all_words.rate, found.content_words.rate) == (
        "tiny",
        1 / 6,
        0.5,
    )
