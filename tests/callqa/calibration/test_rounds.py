import pytest

from callqa.calibration import rounds
from callqa.calibration.results import Results
from callqa.refusal import Refusal
from callqa.reviews.disputes import contest
from callqa.reviews.models import QueueEntry, Review
from tests.factories import POOR_CALL, SWEARING_CALL, person, reviewed, scored_call
from tests.reader import MANAGER


@pytest.fixture
def started(call, supervisor, colleague, outsider):
    return rounds.start_round(supervisor, "May", [colleague, outsider], supervisor, [call])


def score_all(started, scorer, **answers):
    for card in started.scorecards.to_do(scorer):
        for criterion in card.item.version.rubric.criteria:
            rounds.save_answer(card, criterion.key, answers.get(criterion.key, "yes"))
        rounds.submit(card)
    started.refresh_from_db()


def test_each_scorer_and_the_machine_are_compared_with_the_reference(
    started, supervisor, colleague, outsider
):
    before = QueueEntry.objects.values().get()
    score_all(started, supervisor, agent_name="no")
    score_all(started, colleague, agent_name="no")
    assert started.closed_at is None
    score_all(started, outsider)
    assert started.closed_at

    results = Results(started)
    assert list(results.scorers.values()) == ["Lena Fischer", "Otto Berg", "The machine"]
    by_criterion = dict(results.by_criterion())
    assert [tally.share for tally in by_criterion["Gave their name"]] == [1, 0, 0]
    assert by_criterion["Gave correct information"][-1].compared == 0
    assert results.scores()[0][1][:3] == [96, 96, 100]
    assert results.scores()[0][2][0] == ("Gave their name", ["No", "No", "Yes", "Yes"])
    assert (QueueEntry.objects.values().get(), Review.objects.count()) == (before, 0)


def test_a_scorer_sees_neither_the_machine_nor_the_others(
    started, call, supervisor, colleague, client_of
):
    score_all(started, supervisor, agent_name="no")
    client = client_of(colleague)
    page = client.get(call.get_absolute_url(), follow=True)
    assert page.resolver_match.view_name == "calibration:scorecard"
    assert 'autocomplete="off" checked' not in page.text
    assert "Agreed with" not in client.get(started.get_absolute_url()).text


def test_no_list_or_notice_tells_a_scorer_what_others_made_of_the_call(
    agent, supervisor, colleague, client_of
):
    call = scored_call(agent, SWEARING_CALL, external_id="veiled")
    reviewed(call, supervisor, agent_name="no")
    started = rounds.start_round(supervisor, "May", [colleague], supervisor, [call])
    contest(call, agent, "agent_name", "yes", "I said it.")
    client = client_of(colleague)

    def signs():
        pages = ["/queue/?show=all", "/disputes/", "/inbox/", f"/agents/{agent.pk}/one-to-one/"]
        api = ["reviews/", "disputes/"]
        evaluations = client.get(f"/api/v1/calls/{call.pk}/evaluations/").json()
        return [
            *(call.get_absolute_url() in client.get(page).text for page in pages),
            *(bool(client.get(f"/api/v1/{path}").json()["results"]) for path in api),
            *map(bool, evaluations.values()),
            client.get(f"/api/v1/calls/{call.pk}/").json()["standing"]["has_auto_fail"],
        ]

    assert not any(signs())
    assert "1 more dispute is open" in client.get("/disputes/").text
    score_all(started, colleague)
    assert all(signs())
    inbox = client.get("/inbox/").text
    assert "Suspected auto-fail" in inbox
    assert "Dana Reyes disputes" in inbox


def test_a_round_may_not_hide_a_dispute_from_all_who_can_decide_it(
    call, agent, supervisor, colleague, outsider
):
    contest(call, agent, "agent_name", "na", "No need.")
    assert rounds.varied_calls(supervisor, [colleague], 3) == []
    with pytest.raises(Refusal, match="open dispute"):
        rounds.start_round(supervisor, "May", [colleague], supervisor, [call])
    assert rounds.start_round(supervisor, "May", [outsider], supervisor, [call])


def test_an_owner_who_scores_nothing_is_told_of_the_result(call, supervisor, colleague, outsider):
    started = rounds.start_round(supervisor, "May", [outsider], colleague, [call])
    for scorer in (colleague, outsider):
        score_all(started, scorer)
    assert supervisor.notices.get().text == 'The round "May" has its result'


def test_a_card_is_not_submitted_with_other_answers_than_those_shown(started, colleague):
    card = started.scorecards.get(scorer=colleague)
    answers = {criterion.key: "yes" for criterion in card.item.version.rubric.criteria}
    for key, value in answers.items():
        rounds.save_answer(card, key, value)
    with pytest.raises(Refusal, match="differ"):
        rounds.submit(card, answers | {"greets": "no"})


def test_a_round_that_its_reference_never_began_can_be_called_off(started, colleague, client_of):
    client_of(started.owner).post(f"{started.get_absolute_url()}close/")
    assert not colleague.scorecards.exists()
    assert colleague.notices.get().text == 'The round "May" was called off'


def test_closing_early_leaves_out_the_unfinished(started, supervisor, outsider, client_of):
    score_all(started, supervisor)
    rounds.close(started)
    assert list(Results(started).scorers.values()) == ["The machine"]
    assert not started.scorecards.to_do(outsider)
    page = client_of(supervisor).get(started.get_absolute_url()).text
    assert "without Lena Fischer, Otto Berg." in page


def test_calls_are_spread_over_the_ranking_and_are_no_scorers_own(agent, team, supervisor):
    lead = person("Lead", "supervisor", "agent", team=team, supervises=[team])
    scored_call(lead, POOR_CALL)
    poor, *_ = (scored_call(agent, POOR_CALL) for _ in range(2))
    good, *_ = (scored_call(agent) for _ in range(2))
    assert rounds.varied_calls(supervisor, [lead], 2) == [poor, good]


def test_a_call_with_an_open_alert_is_not_picked_for_a_round(call, agent, supervisor, colleague):
    assert scored_call(agent, f"{POOR_CALL}\nCustomer: {MANAGER}").alerts.exists()
    assert rounds.varied_calls(supervisor, [colleague], 2) == [call]


def test_a_scorer_sees_what_is_left_until_they_have_scored_it(started, colleague, client_of):
    client, card = client_of(colleague), started.scorecards.get(scorer=colleague)
    assert "You have 1 call to score in the calibration round" in client.get("/queue/").text
    assert "1 left for you" in client.get("/calibration/").text
    score_all(started, colleague)
    assert "calibration round" not in client.get("/queue/").text
    assert "Waiting for others" in client.get("/calibration/").text
    assert "You have scored your calls" in client.get(card.get_absolute_url(), follow=True).text


def test_the_owner_is_told_whether_ending_the_round_gives_a_result(started, supervisor, client_of):
    client = client_of(supervisor)
    assert "Call it off" in client.get(started.get_absolute_url()).text
    score_all(started, supervisor)
    assert "Close it now" in client.get(started.get_absolute_url()).text


def test_an_empty_card_is_refused_in_a_short_sentence(started, colleague):
    with pytest.raises(Refusal, match=r'"Asked for identity" and 20 more\.$'):
        rounds.submit(started.scorecards.get(scorer=colleague))
