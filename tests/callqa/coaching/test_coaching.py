from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.coaching.actions import record
from callqa.coaching.models import Action
from callqa.coaching.scores import Scores
from callqa.reports import weaknesses as one_to_one
from callqa.reports.rates import Rate, before_and_after
from callqa.reports.weaknesses import weaknesses
from callqa.reviews.disputes import acknowledge
from callqa.reviews.models import QueueEntry, Review
from callqa.reviews.sampling import sample_for_averages
from tests.callqa.reviews.drawing import give_chance
from tests.factories import GOOD_CALL, POOR_CALL, person, reviewed, scored_call

NAMELESS_CALL = GOOD_CALL.replace(", my name is Dana", "")


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def test_the_average_is_not_dragged_down_by_calls_picked_for_being_bad(agent, supervisor):
    for _ in range(3):
        reviewed(scored_call(agent), supervisor, agent_name="no")
    Review.objects.update(pick="random", chance=0.1)
    assert reviewed(scored_call(agent), supervisor, no_profanity="no").score == 0
    give_chance(0.1)
    scores = Scores(agent, agent)
    # Each random review stands for ten calls, and the one chosen by hand for itself.
    assert (scores.average.value, scores.average.n) == (pytest.approx(30 * 96 / 31), 3)
    assert scores.sections()[0].reviewed.own == pytest.approx(30 * 60 / 31)
    assert scores.automatic == {"average": 100, "calls": 4}


def test_opening_bad_calls_by_hand_does_not_lift_the_average(agent, supervisor):
    calls = [scored_call(agent) for _ in range(4)]
    reviewed(calls[0], supervisor, no_profanity="no")
    for call in calls[1:]:
        reviewed(call, supervisor)
    Review.objects.exclude(call=calls[0]).update(pick="random", chance=1)
    give_chance(1)
    assert Scores(agent, agent).average.value == pytest.approx(75)


def test_a_call_chosen_by_hand_counts_only_for_the_draws_that_it_missed(call, supervisor):
    give_chance(0.2)
    reviewed(call, supervisor)
    give_chance(0.5)
    assert sample_for_averages(QueueEntry.objects.all())[call.pk].weight == pytest.approx(0.75)


def test_without_random_reviews_there_is_no_reviewed_average(call, agent, supervisor, client_of):
    reviewed(call, supervisor)
    page = client_of(agent).get(reverse("coaching:own_scores")).text
    assert "a reviewed average needs 3 reviews" in page


def test_the_team_median_appears_only_where_it_hides_each_colleague(call, agent, team, client_of):
    def median():
        return Scores(agent, agent).sections()[0].automatic.team_median

    for name in ("Ann Other", "Bo Other"):
        scored_call(person(name, "agent", team=team), NAMELESS_CALL)
    assert median() is None
    scored_call(person("Cy Other", "agent", team=team), NAMELESS_CALL)
    assert median() == pytest.approx(60)
    assert "Other" not in client_of(agent).get(reverse("coaching:own_scores")).text


def test_a_one_to_one_has_the_weakest_criterion_a_good_example_and_training(
    agent, teammate, supervisor
):
    missed = [scored_call(agent, NAMELESS_CALL) for _ in range(3)]
    reviewed(missed[0], supervisor, agent_name="yes")
    scored_call(teammate)
    (weakness,) = weaknesses(agent, supervisor)
    assert (weakness.criterion.key, weakness.criterion.training) == ("agent_name", "Opening a call")
    assert (weakness.rate.met, weakness.rate.calls) == (1, 3)
    assert {clip.call for clip in weakness.clips} == set(missed[1:])
    assert "my name is" in weakness.good_example.line.text


def test_one_confirmed_auto_fail_comes_before_a_habit(agent, supervisor):
    calls = [scored_call(agent, NAMELESS_CALL) for _ in range(8)]
    reviewed(calls[0], supervisor, no_profanity="no")
    found = [weakness.criterion.key for weakness in weaknesses(agent, supervisor)]
    assert found == ["no_profanity", "agent_name"]


def test_an_action_shows_its_criterion_before_and_after(agent, supervisor, client_of):
    for days, transcript in ((20, POOR_CALL), (15, GOOD_CALL), (5, GOOD_CALL), (60, POOR_CALL)):
        scored_call(agent, transcript, started_at=days_ago(days))
    record(agent, supervisor, "agent_name", "Gave their name", "Say it first")
    Action.objects.update(at=days_ago(10))
    earlier = Action(agent=agent, criterion="agent_name", at=days_ago(48))
    rates = before_and_after([Action.objects.get(), earlier], supervisor)
    assert rates == [(Rate(1, 2), Rate(1, 1)), (Rate(0, 1), Rate(0, 1))]
    page = client_of(supervisor).get(reverse("coaching:one_to_one", args=[agent.pk])).text
    assert "Say it first" in page


def test_a_one_to_one_counts_every_call_of_its_month(agent, supervisor, client_of, monkeypatch):
    monkeypatch.setattr(one_to_one, "CANDIDATES", 1)
    monkeypatch.setattr(one_to_one, "WEAKEST", 1)
    oldest = scored_call(agent, started_at=days_ago(28))
    reviewed(oldest, supervisor, no_profanity="no", protects_secrets="no")
    scored_call(agent, POOR_CALL, started_at=days_ago(31))
    for _ in range(3):
        scored_call(agent, NAMELESS_CALL)
    found = weaknesses(agent, supervisor)
    rates = {each.criterion.key: (each.rate.met, each.rate.calls) for each in found}
    assert rates == {"no_profanity": (3, 4), "protects_secrets": (3, 4), "agent_name": (1, 4)}
    client = client_of(supervisor)
    page = client.get(reverse("coaching:one_to_one", args=[agent.pk])).text
    with_clips, also_missed = page.split("Also missed")
    assert (with_clips.count("Where it was missed"), "Gave their name" in also_missed) == (2, True)
    search = client.get(f"{reverse('reports:search')}?{found[-1].query}")
    assert search.context["found"].page.paginator.count == 3


def test_a_clip_says_in_plain_words_what_was_missing(agent, supervisor, client_of):
    scored_call(agent, NAMELESS_CALL)
    page = client_of(supervisor).get(reverse("coaching:one_to_one", args=[agent.pk])).text
    assert "Scored by the machine. No such words were found." in page


def test_every_action_can_be_reached_and_its_coach_can_change_it(
    agent, supervisor, colleague, client_of
):
    first, *_ = (record(agent, supervisor, "greets", "Greeted", f"Step {n}.") for n in range(11))
    assert "Step 0." in client_of(agent).get(reverse("coaching:own_scores") + "?page=2").text
    url = reverse("coaching:edit_action", args=[first.pk])
    assert client_of(colleague).get(url).status_code == 404
    client = client_of(supervisor)
    seen = client.get(url).context["form"]["seen"].value()
    client.post(url, {"note": "Smile.", "seen": seen})
    refused = client.post(url, {"note": "Frown.", "seen": seen}).text
    assert "The action has changed" in refused
    assert "Frown." in refused
    client.post(url, {"delete": "yes", "seen": seen})
    assert Action.objects.get(pk=first.pk).note == "Smile."
    client.post(url, {"delete": "yes", "seen": client.get(url).context["form"]["seen"].value()})
    assert Action.objects.count() == 10


def test_an_unread_review_of_an_old_call_can_be_found(agent, supervisor, client_of):
    old = scored_call(agent, started_at=days_ago(200))
    reviewed(old, supervisor)
    reviewed(read := scored_call(agent), supervisor)
    acknowledge(read, agent)
    client = client_of(agent)
    assert "1 review has not been read" in client.get(reverse("coaching:own_scores")).text
    listed = client.get(reverse("reviews:mine") + "?show=unread").context["page"]
    assert [row.pk for row in listed] == [old.pk]
