from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from tests.callqa.reviews.test_alerts import saying
from tests.factories import scored_call
from tests.reader import HINT, MANAGER


def alerts(client, **filters):
    calls = client.get("/api/v1/calls/", filters).json()["results"]
    return {call["id"]: call["alerts"] for call in calls}


def test_a_call_lists_its_alerts_to_its_supervisors_alone(call, agent, supervisor, api_of):
    alerted = scored_call(agent, saying(MANAGER, HINT)).pk
    assert alerts(api_of(supervisor)) == {call.pk: [], alerted: ["self_harm", "complaint"]}
    assert list(alerts(api_of(supervisor), alert="complaint")) == [alerted]
    assert alerts(api_of(agent)) == {call.pk: [], alerted: []}
    assert alerts(api_of(agent), alert="complaint") == {}


def test_a_blind_reviewer_is_given_only_self_harm(agent, supervisor, api_of):
    call = scored_call(agent, saying(MANAGER, HINT))
    hold(call, supervisor)
    Review.objects.update(is_blind=True)
    assert api_of(supervisor).get(f"/api/v1/calls/{call.pk}/").json()["alerts"] == ["self_harm"]
    assert alerts(api_of(supervisor), alert="complaint") == {}
