from callqa.reasons.models import CallReason, Reason
from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from callqa.summaries.corrections import correct_mood
from callqa.summaries.models import Summary

KEYS = ("reason", "summary", "mood", "summarised_from")
REASON = "I was charged twice this month and I am upset about it."


def about(api, call):
    """A call's summary, which must be the same alone as in the list."""
    alone = api.get(f"/api/v1/calls/{call.pk}/").json()
    (listed,) = api.get("/api/v1/calls/").json()["results"]
    assert alone == listed
    return [alone[key] for key in KEYS]


def test_a_call_says_what_it_was_about(call, supervisor, api_of):
    correct_mood(call, "negative", "neutral", supervisor)
    CallReason.objects.all().delete()
    reason, summary, mood, source = about(api_of(supervisor), call)
    assert (reason, mood, source) == (REASON, {"start": "negative", "end": "neutral"}, "reading")
    assert summary.splitlines()[0] == f"Reason: “{REASON}”"
    assert "Outcome: resolved. “That is great, thank you.”" in summary

    CallReason.objects.create(call=call, reason=Reason.objects.create(name="Charged twice"))
    assert about(api_of(supervisor), call)[0] == "Charged twice"


def test_a_call_without_a_summary_has_the_same_keys(call, agent, api_of):
    Summary.objects.all().delete()
    assert about(api_of(agent), call) == ["", "", {"start": "neutral", "end": "neutral"}, None]


def test_a_blind_reviewer_is_given_no_summary(call, supervisor, api_of):
    hold(call, supervisor)
    Review.objects.update(is_blind=True)
    assert about(api_of(supervisor), call) == ["", "", None, None]
