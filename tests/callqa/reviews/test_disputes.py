from datetime import timedelta

import pytest
from django.utils import timezone

from callqa.accounts.models import AuditEntry
from callqa.jobs.queue import enqueue
from callqa.refusal import Refusal
from callqa.reports.selection import OUTCOMES
from callqa.reviews.dealing import deal_list
from callqa.reviews.disputes import acknowledge, contest, decide
from callqa.reviews.models import Dispute, QueueEntry, Review
from callqa.reviews.queue import Queue, take_next
from callqa.reviews.reviewing import reopen_review, submit_review, void_review
from tests.factories import POOR_CALL, fill_in, reviewed, scored_call, work


@pytest.fixture
def dispute(call, agent, supervisor, colleague):
    reviewed(call, supervisor, agent_name="no")
    return contest(call, agent, "agent_name", "yes", "I said it at 0:03.")


def inbox(person):
    return [notice.text for notice in person.notices.order_by("pk")]


def test_an_upheld_dispute_changes_the_score_and_keeps_the_original(dispute, agent, colleague):
    decide(dispute, colleague, "yes", "It is there.")
    assert (dispute.contested, dispute.score_before) == ("no", 96)
    assert (dispute.final, dispute.score_after, dispute.is_upheld) == ("yes", 100, True)
    review = Review.objects.submitted().get()
    assert (review.values["agent_name"], review.sections["greeting"]) == ("yes", 100)
    assert QueueEntry.objects.get().score == 100
    assert inbox(colleague) == ['Dana Reyes disputes "Gave their name"']
    assert inbox(agent)[-1] == 'Lena Fischer upheld your dispute of "Gave their name"'


def test_a_dispute_is_raised_and_decided_once(dispute, agent, colleague):
    decide(dispute, colleague, "no", "Too quiet to hear.")
    assert (dispute.is_upheld, dispute.score_after) == (False, 96)
    with pytest.raises(Refusal, match="already decided"):
        decide(dispute, colleague, "yes", "On second thoughts")
    with pytest.raises(Refusal, match="already disputed"):
        contest(dispute.call, agent, "agent_name", "yes", "Again")


def test_the_reviewer_cannot_decide_by_any_route(dispute, supervisor, colleague):
    call = dispute.call
    for withdraw in (reopen_review, void_review):
        with pytest.raises(Refusal, match="another supervisor"):
            withdraw(call, supervisor, "Mine")
    with pytest.raises(Refusal, match="another supervisor"):
        decide(dispute, supervisor, "no", "I was right.")
    void_review(call, colleague, "Start afresh")
    with pytest.raises(Refusal, match="another supervisor"):
        reviewed(call, supervisor)


def test_the_time_to_dispute_runs_from_the_review(call, agent, supervisor):
    reviewed(call, supervisor, agent_name="no")
    Review.objects.update(submitted_at=timezone.now() - timedelta(days=14, minutes=1))
    with pytest.raises(Refusal, match="has passed"):
        contest(call, agent, "agent_name", "yes", "Late")


def test_a_machines_answer_is_decided_by_a_review_that_answers_it_afresh(agent, supervisor):
    call = scored_call(agent, POOR_CALL)
    fill_in(call, supervisor)
    dispute = contest(call, agent, "agent_name", "yes", "The recording starts late.")
    with pytest.raises(Refusal, match='Still to answer: "Gave their name"'):
        submit_review(call, supervisor)
    review = reviewed(call, supervisor, agent_name="yes")
    dispute.refresh_from_db()
    assert (dispute.review, dispute.is_upheld, dispute.score_after) == (None, True, review.score)


def test_acknowledging_is_recorded_once_with_its_comment(call, agent, supervisor):
    review = reviewed(call, supervisor)
    assert inbox(agent) == [f"Sam Okafor reviewed your call {call}"]
    acknowledge(call, agent, "Thank you")
    assert (review.comments.get().author, inbox(supervisor)) == (
        agent,
        ["Dana Reyes commented on your review"],
    )
    with pytest.raises(Refusal, match="no new review"):
        acknowledge(call, agent)


def test_the_reviewer_cannot_reverse_an_upheld_dispute(dispute, supervisor, colleague):
    decide(dispute, colleague, "yes", "It is there.")
    with pytest.raises(Refusal, match="another supervisor"):
        reopen_review(dispute.call, supervisor, "I was right")
    void_review(dispute.call, colleague, "Start afresh")
    assert take_next(Queue(supervisor)) is None
    assert deal_list(Queue(supervisor), 60) == []


def test_a_later_reviews_answer_can_be_disputed_again(dispute, agent, colleague, client_of):
    def offers():
        page = client_of(agent).get(dispute.call.get_absolute_url()).text
        return 'data-kept="dispute-agent_name"' in page

    decide(dispute, colleague, "no", "Too quiet to hear.")
    assert not offers()
    reopen_review(dispute.call, colleague, "Another listen")
    reviewed(dispute.call, colleague)
    assert offers()


def test_a_decision_leaves_no_question_unanswered(call, agent, supervisor, colleague):
    reviewed(call, supervisor, asks_identity="na")
    dispute = contest(call, agent, "asks_identity", "yes", "I asked.")
    with pytest.raises(Refusal, match="Reopen the review"):
        decide(dispute, colleague, "yes", "True.")
    assert Review.objects.get().values["asks_identity"] == "na"


def test_a_decision_that_hides_a_question_ends_its_dispute(call, agent, supervisor, colleague):
    reviewed(call, supervisor, asks_identity="yes", verifies_first="no")
    moot = contest(call, agent, "verifies_first", "yes", "I did.")
    decide(contest(call, agent, "asks_identity", "na", "No need."), colleague, "na", "True.")
    moot.refresh_from_db()
    assert (moot.final, moot.score_after) == ("na", 100)
    assert "verifies_first" not in Review.objects.get().values


def test_a_dispute_is_not_settled_by_an_answer_given_before_it(agent, supervisor):
    call = scored_call(agent, POOR_CALL)
    fill_in(call, supervisor, agent_name="no")
    contest(call, agent, "agent_name", "yes", "The recording starts late.")
    with pytest.raises(Refusal, match='Still to answer: "Gave their name"'):
        submit_review(call, supervisor)


def test_admins_are_told_when_nobody_can_decide(call, agent, supervisor, admin):
    reviewed(call, supervisor, agent_name="no")
    contest(call, agent, "agent_name", "yes", "I said it.")
    assert "Nobody can decide" in admin.notices.get().text


def test_a_third_answer_is_not_called_upheld(call, agent, supervisor, colleague):
    reviewed(call, supervisor, agent_name="no")
    dispute = contest(call, agent, "agent_name", "yes", "I said it at 0:03.")
    dispute.final = "na"
    assert dispute.outcome == "settled"


def test_each_decision_tells_only_of_its_own_effect(call, agent, supervisor, colleague):
    reviewed(call, supervisor, agent_name="no", greets="no", empathy="no")
    name, greets, empathy = (
        contest(call, agent, key, "yes", "I did.") for key in ("agent_name", "greets", "empathy")
    )
    decide(name, colleague, "yes", "True.")
    decide(empathy, colleague, "no", "Not so.")
    decide(greets, colleague, "yes", "True.")
    assert empathy.effect == "This did not change the score."
    assert greets.score_before == name.score_after == empathy.score_before < greets.score_after
    assert AuditEntry.objects.filter(subject__startswith="Turned down").get().subject == (
        "Turned down a dispute. This did not change the score."
    )


@pytest.mark.parametrize(
    ("final", "score_after", "outcome"),
    [
        ("yes", 100, "upheld"),
        ("yes", None, "upheld"),
        ("yes", 90, "settled"),
        ("na", 100, "settled"),
    ],
)
def test_pages_and_reports_agree_on_what_is_upheld(dispute, final, score_after, outcome):
    Dispute.objects.update(final=final, score_after=score_after, decided_at=timezone.now())
    assert Dispute.objects.get().outcome == outcome
    assert [name for name, q in OUTCOMES.items() if Dispute.objects.filter(q)] == [outcome]


def test_a_disputed_automatic_answer_is_blank_for_whoever_decides(agent, supervisor, client_of):
    call = scored_call(agent, POOR_CALL)
    contest(call, agent, "agent_name", "yes", "The recording starts late.")

    def shown_to(person):
        rows = client_of(person).get(call.get_absolute_url()).context["sheet"].rows
        return next(row.value for row in rows if row.key == "agent_name")

    assert (shown_to(supervisor), shown_to(agent)) == ("unsure", "no")


def test_whoever_becomes_able_to_decide_is_told_once(dispute, colleague, outsider, team):
    outsider.supervised_teams.add(team)
    for _ in range(2):
        enqueue("reviews.tell_deciders")
        work()
    assert inbox(outsider) == inbox(colleague) == ['Dana Reyes disputes "Gave their name"']
