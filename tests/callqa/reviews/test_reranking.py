import pytest
from django.db.models import F
from django.urls import reverse

from callqa.refusal import Refusal
from callqa.reviews.models import QueueEntry, Reranking
from callqa.reviews.queue import Queue, Show
from callqa.reviews.reranking import follow_new_risks, mark, move, undo_last
from callqa.scoring.assessment import assess_calls
from tests.factories import POOR_CALL, SWEARING_CALL, reviewed, scored_call


@pytest.fixture
def order(agent, supervisor):
    """One poor call and four equally good ones."""
    scored_call(agent, POOR_CALL)
    for _ in range(4):
        scored_call(agent)
    return lambda: list(Queue(supervisor, show=Show.ALL).rows())


def test_a_moved_call_lands_between_equals_and_stays_there(order, supervisor):
    a, b, c, d, e = order()
    move(e, c, supervisor)
    move(a, d, supervisor)
    assess_calls([a.pk, e.pk])
    assert order() == [b, e, c, d, a]
    labels = Reranking.objects.values_list("call", "kind", "past")
    assert list(labels) == [(e.pk, "up", c.pk), (a.pk, "down", d.pk)]


def test_marks_send_calls_to_the_ends_and_undo_brings_them_back(order, supervisor):
    a, b, c, d, e = before = order()
    mark(d.call, Reranking.Kind.BAD, supervisor)
    mark(a.call, Reranking.Kind.EXEMPLARY, supervisor)
    assert order() == [d, b, c, e, a]
    undo_last(supervisor)
    undo_last(supervisor)
    assert order() == before
    assert not Reranking.objects.exists()


def test_marking_a_suspected_auto_fail_as_bad_does_not_lower_it(order, agent, supervisor):
    for _ in range(2):
        scored_call(agent, SWEARING_CALL)
    before = order()
    mark(before[0].call, Reranking.Kind.BAD, supervisor)
    assert order() == before


def test_a_call_keeps_its_percentile_when_a_new_model_shifts_every_risk(order, supervisor):
    for step, row in enumerate(order()):
        QueueEntry.objects.filter(pk=row.pk).update(risk=0.5 - step / 10, sort_key=0.5 - step / 10)
    _, b, *_, e = order()
    move(e, b, supervisor)
    QueueEntry.objects.exclude(pk=e.pk).update(risk=F("risk") + 0.4, sort_key=F("sort_key") + 0.4)
    follow_new_risks()
    assert order().index(e) in (0, 1)


def test_a_reviewed_call_is_not_reranked(call, supervisor):
    reviewed(call, supervisor)
    with pytest.raises(Refusal, match="ranked by its score"):
        mark(call, Reranking.Kind.BAD, supervisor)


def test_a_call_cannot_be_moved_past_another_teams(call, supervisor, client_of):
    url = reverse("reviews:rerank", args=[call.pk])
    assert client_of(supervisor).post(url, {"past": scored_call().pk}).status_code == 404
