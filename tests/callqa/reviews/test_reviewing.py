from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.refusal import Refusal
from callqa.reviews.corrections import change_agent, mark_not_scorable, mark_scorable
from callqa.reviews.disputes import acknowledge
from callqa.reviews.holds import hand_over, open_for_review, release
from callqa.reviews.models import QueueEntry, Review
from callqa.reviews.reviewing import (
    add_comment,
    reopen_review,
    save_answer,
    submit_review,
    void_review,
    weigh_evidence,
)
from callqa.scoring.assessment import assess_calls
from tests.factories import SWEARING_CALL, fill_in, person, reviewed, scored_call, work


def entry(call):
    return QueueEntry.objects.get(call=call)


def history(call):
    return [(event.action, event.reason) for event in call.history.all()]


def test_submitted_answers_stand_beside_the_machines(call, supervisor):
    review = reviewed(call, supervisor, agent_name="no")
    assert review.prefill.values["agent_name"] == "yes"
    touched = dict(review.answers.values_list("criterion", "is_touched"))
    assert (review.values["agent_name"], touched["agent_name"]) == ("no", True)
    assert (review.values["farewell"], touched["farewell"]) == ("yes", False)
    assert (entry(call).score, entry(call).state) == (96, "reviewed")


def test_a_review_with_an_unsure_answer_is_not_submitted(call, supervisor):
    with pytest.raises(Refusal, match=r"Still to answer.*Gave correct information"):
        submit_review(call, supervisor)


def test_an_auto_fail_zeroes_nothing_until_a_person_confirms_it(agent, supervisor):
    call = scored_call(agent, SWEARING_CALL)
    assert entry(call).has_auto_fail
    assert entry(call).score != 0
    assert reviewed(call, supervisor).score == 0


def test_an_answer_to_a_hidden_criterion_is_dropped(call, supervisor):
    review = reviewed(call, supervisor, verifies_first="no", asks_identity="na")
    assert "verifies_first" not in review.values
    assert review.score == 100


@pytest.mark.parametrize(("key", "value"), [("empathy", "unsure"), ("gone", "yes")])
def test_an_answer_that_the_form_does_not_offer_is_refused(call, supervisor, key, value):
    with pytest.raises(Refusal):
        save_answer(call, supervisor, key, value)


def test_two_reviewers_cannot_overwrite_each_other(call, supervisor, colleague, client_of):
    save_answer(call, supervisor, "empathy", "no")
    url = reverse("reviews:answer", args=[call.pk])
    client = client_of(colleague)
    reply = client.post(url, {"key": "empathy", "value": "yes"}, headers={"HX-Request": "true"})
    assert "refresh" in reply["HX-Trigger"]
    assert "Sam Okafor is reviewing this call" in client.get(call.get_absolute_url()).text
    assert call.reviews.get().values["empathy"] == "no"


def test_an_abandoned_draft_can_be_taken_over(call, supervisor, colleague):
    save_answer(call, supervisor, "empathy", "no")
    Review.objects.update(held_until=timezone.now() - timedelta(seconds=1))
    review = save_answer(call, colleague, "farewell", "no")
    assert (review.reviewer, review.values["empathy"]) == (colleague, "no")
    assert history(call) == [("took over Sam Okafor's draft", "")]


def test_listening_into_one_call_lets_go_of_the_last(agent, supervisor):
    glanced, begun, latest = (scored_call(agent) for _ in range(3))
    save_answer(begun, supervisor, "empathy", "no")
    open_for_review(glanced, supervisor)
    open_for_review(latest, supervisor)
    assert [entry(c).state for c in (glanced, begun, latest)] == ["open", *["in_review"] * 2]


def test_answers_that_changed_behind_the_page_are_not_submitted_unseen(call, supervisor):
    fill_in(call, supervisor)
    shown = call.reviews.get().values
    save_answer(call, supervisor, "empathy", "no")
    with pytest.raises(Refusal, match="differ from those on your page"):
        submit_review(call, supervisor, shown)
    assert submit_review(call, supervisor, shown | {"empathy": "no"}).is_submitted


def test_a_submitted_review_survives_reassessment(call, supervisor):
    review = reviewed(call, supervisor)
    assess_calls([call.pk])
    assert list(call.prefills.all()) == [review.prefill]


def test_a_discarded_draft_lets_its_call_follow_the_new_rubric(call, supervisor):
    old = open_for_review(call, supervisor).prefill.version
    new = old.series.versions.create(number=2, text=old.text)
    release(Review.objects.drafts())
    work()
    assert call.prefills.get().version == new


def test_handing_over_keeps_the_answers(call, supervisor, colleague, outsider):
    save_answer(call, supervisor, "empathy", "no")
    with pytest.raises(Refusal, match="cannot review"):
        hand_over(call, supervisor, outsider, "Busy")
    hand_over(call, supervisor, colleague, "I know this customer")
    assert reviewed(call, colleague).values["empathy"] == "no"
    assert history(call)[0] == ("handed the call to Lena Fischer", "I know this customer")
    assert colleague.notices.get().text == f"Sam Okafor handed you the call {call}"


def test_reopening_keeps_the_old_score_on_record(call, supervisor, colleague):
    old = reviewed(call, supervisor, agent_name="no")
    draft = reopen_review(call, colleague, "The name is at 0:03")
    assert draft.values == old.values
    assert reviewed(call, colleague, agent_name="yes").score == 100
    assert list(call.reviews.order_by("pk").values_list("state", "score")) == [
        ("reopened", 96),
        ("submitted", 100),
    ]


def test_discarding_a_reopened_review_loses_no_comment(call, agent, supervisor):
    add_comment(call, supervisor, "Warm tone")
    old = reviewed(call, supervisor)
    acknowledge(call, agent, "Thank you")
    draft = reopen_review(call, supervisor, "Second look")
    assert [comment.text for comment in draft.comments.all()] == ["Warm tone"]
    release(Review.objects.drafts())
    assert [comment.text for comment in old.comments.all()] == ["Warm tone", "Thank you"]
    assert agent.notices.first().text == f"Sam Okafor withdrew the review of your call {call}"


def test_a_submitted_review_does_not_move_to_another_agent(call, teammate, supervisor, client_of):
    reviewed(call, supervisor)
    url = reverse("reviews:action", args=[call.pk, "agent"])
    dialog = client_of(supervisor).post(url, {"agent": teammate.pk, "reason": "Shared desk"}).text
    assert "Reopen or void it first" in dialog
    assert 'value="Shared desk"' in dialog


def test_voiding_brings_back_the_automatic_score(call, supervisor):
    automatic = entry(call).score
    reviewed(call, supervisor, agent_name="no")
    void_review(call, supervisor, "Wrong call")
    assert (entry(call).score, entry(call).state) == (automatic, "open")
    assert not Review.objects.submitted()


def test_changing_the_agent_moves_the_call_to_their_team(call, supervisor, outsider):
    sal = person("Sal", "agent", team=outsider.supervised_teams.get())
    save_answer(call, supervisor, "empathy", "no")
    change_agent(call, sal, supervisor, "Shared desk")
    assert list(QueueEntry.objects.reviewable_by(outsider).free()) == [entry(call)]
    assert history(call) == [("changed the agent from Dana Reyes to Sal", "Shared desk")]


def test_a_call_cannot_be_moved_to_its_own_reviewer(call, team, supervisor):
    lead = person("Lead", "supervisor", "agent", supervises=[team])
    reviewed(call, lead)
    with pytest.raises(Refusal, match="nobody reviews their own"):
        change_agent(call, lead, supervisor)


def test_not_scorable_can_be_undone(call, supervisor):
    mark_not_scorable(call, supervisor, "Test call")
    assert (entry(call).state, entry(call).reasons) == ("not_scorable", ["Test call"])
    mark_scorable(call, supervisor, "It was real")
    assert entry(call).state == "open"


def test_an_action_needs_a_reason(call, supervisor, client_of):
    url = reverse("reviews:action", args=[call.pk, "not-scorable"])
    assert "required" in client_of(supervisor).post(url, {"reason": " "}).text
    assert entry(call).state == "open"


def test_rejecting_evidence_and_adding_it_back_leaves_no_verdict(call, supervisor):
    line = call.utterances.first()
    review = weigh_evidence(line, supervisor, "agent_name", is_added=False)
    assert review.evidence.get().is_added is False
    weigh_evidence(line, supervisor, "agent_name", is_added=True)
    assert not review.evidence.exists()


def test_the_agent_sees_the_review_only_once_it_is_submitted(call, agent, supervisor, client_of):
    add_comment(call, supervisor, "Say your <b>name</b> sooner", moment=3)
    fill_in(call, supervisor, agent_name="no")
    page = client_of(agent).get(call.get_absolute_url()).text
    assert "sooner" not in page
    assert "Why it is here" not in page

    submit_review(call, supervisor)
    page = client_of(agent).get(call.get_absolute_url()).text
    assert "Say your &lt;b&gt;name&lt;/b&gt; sooner" in page
    assert "Greeting 6 +" in page
    assert 'type="radio"' not in page


def test_a_card_number_typed_into_a_comment_is_masked(call, supervisor):
    assert "4111" not in add_comment(call, supervisor, "She read 4111 1111 1111 1111 aloud")[0].text


def test_a_card_number_typed_into_a_reason_is_masked(call, supervisor, client_of):
    url = reverse("reviews:action", args=[call.pk, "not-scorable"])
    client_of(supervisor).post(url, {"reason": "Only 4111 1111 1111 1111 is said"})
    assert call.history.get().reason == "Only [card number] is said"


def test_a_comment_that_is_sent_again_is_added_once(call, supervisor, client_of):
    def send(view, **values):
        url = reverse(view, args=[call.pk])
        return client.post(url, values, headers={"HX-Request": "true"})

    client = client_of(supervisor)
    fill_in(call, supervisor)
    assert "Too quiet" in send("reviews:comment", text="Too quiet", moment=3).text
    # The page draws itself afresh, whether or not it had got the first reply.
    assert "refresh" in send("reviews:comment", text="Too quiet", moment=3)["HX-Trigger"]
    send("reviews:comment", text="Too quiet", moment=9)
    send("reviews:submit", text="Too quiet", moment=9)
    assert [each.moment for each in call.reviews.submitted().get().comments.all()] == [3, 9]
