from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.calls.models import Call
from callqa.fields.choosing import remove_field
from callqa.fields.scopes import replace_value, scope_in_words
from callqa.intake.facts.updating import update_facts
from callqa.intake.models import Origin, Statement
from callqa.jobs.models import Job
from callqa.reasons.models import Reason
from callqa.refusal import Refusal
from callqa.reviews.dealing import deal_list
from callqa.reviews.holds import hold, release
from callqa.reviews.models import QueueEntry, Review
from callqa.reviews.queue import Queue
from callqa.rubrics.scopes import scope_state
from callqa.scoring.assessment import assess_calls
from tests.callqa.reviews.drawing import give_chance
from tests.callqa.rubrics.test_scopes import published
from tests.factories import GOOD_CALL, reviewed, scored_call
from tests.reader import MANAGER

MAIN = "Customer support"


def rubrics_of(*calls):
    """Each call's rubric, once the assessments that were asked for are done."""
    for _ in range(3):
        jobs = Job.objects.unfinished().filter(name="scoring.assess")
        ids = [job.arguments["call"] for job in jobs]
        jobs.delete()
        if not ids:
            return [call.prefills.get(is_current=True).version.rubric.title for call in calls]
        assess_calls(ids)
    pytest.fail("The calls are assessed again and again.")


def test_a_late_record_moves_a_call_to_its_queues_rubric(queue_field, agent, admin, client_of):
    series, call = published("Sales", admin), scored_call(agent)
    scope = {"seen": scope_state(series), "is_active": "on", "field_queue": "Upgrades\r\n sales "}
    page = client_of(admin).post(reverse("editor:scope", args=[series.pk]), scope, follow=True)
    assert "All calls; Queue: Upgrades or sales" in page.text
    assess_calls([call.pk])
    assert rubrics_of(call) == [MAIN]
    update_facts(call, [Statement(origin=Origin.SENDER, digest="a", fields={"queue": "Sales"})])
    assert rubrics_of(call) == ["Sales"]
    with pytest.raises(Refusal, match="Change its scope first"):
        remove_field(queue_field, admin)


def test_a_late_reason_changes_the_rubric_of_untouched_calls_only(agent, admin, supervisor, find):
    refund = Reason.objects.create(name="Refund")
    published("Refunds", admin, conditions={"reason": [str(refund.pk)]})
    untouched, begun, submitted, old = calls = [scored_call(agent) for _ in range(4)]
    Call.objects.filter(pk=old.pk).update(received_at=timezone.now() - timedelta(days=40))
    score = reviewed(submitted, supervisor, greets="no").score
    hold(begun, supervisor)
    for call in calls:
        find(call, "Refund")
    assert rubrics_of(*calls) == ["Refunds", MAIN, MAIN, MAIN]
    assert submitted.reviews.get().score == score
    release(Review.objects.drafts())
    find(untouched, "Moving home")
    assert rubrics_of(untouched, begun) == [MAIN, "Refunds"]


def test_an_alert_chooses_the_rubric_at_the_first_assessment(agent, admin):
    published("Complaints", admin, conditions={"alert": ["complaint"], "length": ["-600"]})
    angry = scored_call(agent, f"{GOOD_CALL}\nCustomer: {MANAGER}")
    assert angry.prefills.get().version.rubric.title == "Complaints"
    assert rubrics_of(angry, scored_call(agent)) == ["Complaints", MAIN]


def test_a_form_that_an_alert_chose_never_passes_for_a_blind_review(agent, admin, supervisor):
    published("Complaints", admin, conditions={"alert": ["complaint"]})
    angry, calm = scored_call(agent, f"{GOOD_CALL}\nCustomer: {MANAGER}"), scored_call(agent)
    QueueEntry.objects.update(drawn="random")
    give_chance(0.5)
    # At most half of a list is drawn.
    for _ in range(4):
        scored_call(agent)
    dealt = {each.call: (each.pick, each.is_blind) for each in deal_list(Queue(supervisor), 60)}
    assert (dealt[angry], dealt[calm]) == (("random", False), ("random", True))


def test_an_alert_chooses_a_rubric_only_if_agents_may_learn_of_it(admin, client_of):
    series, client = published("Complaints", admin), client_of(admin)
    url = reverse("editor:scope", args=[series.pk])
    scope = {"seen": scope_state(series), "is_active": "on", "alert": "complaint"}
    assert "would tell an agent of the alert" in client.post(url, scope).text
    client.post(url, scope | {"tells_agents": "on"})
    series.refresh_from_db()
    assert series.conditions == {"alert": ["complaint"]}


def test_a_scope_follows_a_merged_reason(admin):
    old, new = (str(Reason.objects.create(name=name).pk) for name in ("Money back", "Refund"))
    series = published("Refunds", admin, conditions={"reason": [old]})
    replace_value("reason", old, [new])
    series.refresh_from_db()
    assert scope_in_words(series) == "All calls; Reason: Refund"
