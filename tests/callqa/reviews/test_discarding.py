import pytest
from django.utils import timezone

from callqa.refusal import Refusal
from callqa.reviews.corrections import change_agent
from callqa.reviews.holds import hand_over, hold
from callqa.reviews.models import QueueEntry, Review
from callqa.reviews.reviewing import (
    add_comment,
    discard_draft,
    reopen_review,
    save_answer,
    weigh_evidence,
)
from tests.factories import reviewed


def test_ones_own_draft_is_discarded(call, supervisor, colleague):
    hold(call, colleague)
    hand_over(call, colleague, supervisor, "Yours")
    save_answer(call, supervisor, "greets", "no")
    discard_draft(call, supervisor)
    assert (Review.objects.count(), QueueEntry.objects.get().state) == (0, "open")


@pytest.mark.parametrize("is_handed", [True, False])
def test_a_colleagues_work_is_never_discarded(call, supervisor, colleague, is_handed):
    save_answer(call, colleague, "greets", "no")
    add_comment(call, colleague, "Cold opening.")
    if is_handed:
        hand_over(call, supervisor, supervisor, "Mine now")
    else:
        Review.objects.update(held_until=timezone.now())
        with pytest.raises(Refusal, match="Lena Fischer's"):
            discard_draft(call, supervisor)
        hold(call, supervisor)
    assert "draft is kept" in discard_draft(call, supervisor)
    assert "your draft" in colleague.notices.get().text
    assert QueueEntry.objects.free().exists()
    draft = hold(call, colleague)
    assert (draft.values["greets"], draft.comments.get().text) == ("no", "Cold opening.")


def test_discarding_a_reopened_review_lets_the_old_one_stand(call, agent, supervisor, colleague):
    weigh_evidence(call.utterances.last(), supervisor, "greets", is_added=True)
    review = reviewed(call, supervisor, agent_name="no")
    reopen_review(call, colleague, "Another listen")
    save_answer(call, colleague, "agent_name", "yes")
    assert "Sam Okafor's review stands again" in discard_draft(call, colleague)
    assert (Review.objects.submitted().get(), review.evidence.count()) == (review, 1)
    entry = QueueEntry.objects.get()
    assert (entry.state, entry.score) == ("reviewed", 96)
    assert "stands again" in agent.notices.first().text


def test_a_review_does_not_come_back_as_another_agents(call, teammate, supervisor):
    reviewed(call, supervisor)
    reopen_review(call, supervisor, "Wrong agent")
    change_agent(call, teammate, supervisor)
    assert "unreviewed" in discard_draft(call, supervisor)
    assert not Review.objects.live().exists()
