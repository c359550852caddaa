from datetime import timedelta

from django.utils import timezone

from callqa.learning.gate import is_held_out
from callqa.learning.ranker_training import ranking_set
from callqa.outcomes.evidence import let_down_calls
from callqa.outcomes.models import CustomerOutcome
from callqa.scoring.assessment import assess_calls
from tests.factories import scored_call


def call_with(agent, days_ago=40, **outcome):
    call = scored_call(agent, started_at=timezone.now() - timedelta(days=days_ago))
    CustomerOutcome.objects.create(call=call, **outcome)
    return call


def test_outcomes_teach_the_ranker_only_from_calls_that_nothing_measures(agent):
    bad = [{"satisfaction": 25}, {"recommendation": 6}, {"satisfaction": 100, "was_repeated": True}]
    good = [{"satisfaction": 75}, {"recommendation": 9}, {"was_repeated": False}]
    expected = {call_with(agent, **outcome).pk: outcome in bad for outcome in (*bad, *good)}
    call_with(agent, satisfaction=50), call_with(agent, days_ago=20, satisfaction=0)
    while not any(map(is_held_out, expected)):
        expected[call_with(agent, satisfaction=0).pk] = True
    assert let_down_calls() == expected
    examples, _ = ranking_set(lambda *_: None)
    taught = {example.id: example.let_down for example in examples}
    assert taught == {call: was for call, was in expected.items() if not is_held_out(call)}


def test_a_calls_own_outcome_changes_neither_its_risk_nor_its_score(call):
    def standing():
        entry = call.queue_entry
        entry.refresh_from_db()
        return entry.risk, entry.score, entry.sort_key

    before = standing()
    CustomerOutcome.objects.create(call=call, satisfaction=0, was_repeated=True)
    assess_calls([call.pk])
    assert (standing(), call.queue_entry.satisfaction) == (before, 0)
