from django.core.files.uploadedfile import SimpleUploadedFile

from callqa.calls.models import Call
from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from callqa.reviews.queue_entries import refresh_entry
from tests.factories import GOOD_CALL, POOR_CALL, person, reviewed, scored_call, work


def submit(api, text=GOOD_CALL, name="call.txt", **fields):
    file = SimpleUploadedFile(name, text.encode())
    return api.post("/api/v1/submissions/", {"file": file, "agent": "201"} | fields)


def test_a_transcript_is_submitted_followed_and_read(agent, supervisor, api_of):
    api = api_of(supervisor)
    sent = submit(api, external_id="A-17", site="Leeds", record='{"outcome": "refund"}')
    assert (sent.status_code, sent.json()["state"]) == (201, "waiting")
    work()
    assert api.get(f"/api/v1/submissions/{sent.json()['id']}/").json()["state"] == "imported"
    (call,) = api.get("/api/v1/calls/?external_id=A-17").json()["results"]
    assert (call["agent_name"], call["site"]) == ("Dana Reyes", "Leeds")
    assert (call["record"], call["standing"]["review_state"]) == ({"outcome": "refund"}, "open")

    lines = {line["id"]: line for line in api.get(f"/api/v1/calls/{call['id']}/transcript/").json()}
    forms = api.get(f"/api/v1/calls/{call['id']}/evaluations/").json()
    line, start, end = forms["automatic"]["answers"]["agent_name"]["evidence"][0]
    assert "my name is" in lines[line]["text"][start:end]
    assert forms["review"] is None


def test_repeating_an_external_id_adds_no_call(agent, supervisor, api_of):
    api = api_of(supervisor)
    first, again = (submit(api, text, external_id="A-17") for text in (GOOD_CALL, POOR_CALL))
    assert (again.status_code, again.json()["state"]) == (200, "duplicate")
    assert again.json()["call"] == first.json()["call"] == Call.objects.get().pk


def test_an_unusable_file_is_named_with_its_cause(agent, supervisor, api_of):
    reply = submit(api_of(supervisor), "", "a.txt")
    assert (reply.status_code, reply.json()["reason"]) == (422, "a.txt is empty")


def test_a_supervisor_submits_only_for_their_own_agents(agent, outsider, api_of):
    for label in ("201", ""):
        assert submit(api_of(outsider), agent=label).status_code == 400
    assert not Call.objects.exists()


def test_lists_hold_what_the_pages_show(call, teammate, supervisor, outsider, api_of):
    theirs = scored_call(teammate)
    reviewed(theirs, supervisor)

    def listed(user, path):
        return [row["id"] for row in api_of(user).get(f"/api/v1/{path}").json()["results"]]

    assert listed(supervisor, "calls/") == [theirs.pk, call.pk]
    assert listed(supervisor, "calls/?review_state=reviewed") == [theirs.pk]
    assert listed(call.agent, "calls/") == [call.pk]
    assert listed(outsider, "calls/") == listed(outsider, "reviews/") == []
    assert listed(call.agent, "reviews/") == []
    assert listed(teammate, "reviews/") == [theirs.reviews.get().pk]


def test_pages_follow_one_another_without_gaps(agent, supervisor, api_of):
    ids = [scored_call(agent).pk for _ in range(3)]
    api = api_of(supervisor)
    first = api.get("/api/v1/calls/?page_size=2").json()
    scored_call(agent)
    second = api.get(first["next"]).json()
    assert [row["id"] for row in first["results"] + second["results"]] == ids[::-1]


def test_an_agent_sees_no_risk(agent, api_of):
    call = scored_call(agent, POOR_CALL)
    entry = api_of(agent).get(f"/api/v1/calls/{call.pk}/").json()["standing"]
    assert (entry["risk"], entry["reasons"]) == (None, [])


def test_a_blind_reviewer_cannot_look_the_machine_up(call, supervisor, api_of):
    hold(call, supervisor)
    Review.objects.update(is_blind=True)
    refresh_entry(call)
    api = api_of(supervisor)
    assert api.get(f"/api/v1/calls/{call.pk}/evaluations/").json()["automatic"] is None
    assert api.get(f"/api/v1/calls/{call.pk}/").json()["standing"]["score"] is None


def test_a_supervisor_labels_a_sentence_and_an_admin_reads_it(
    call, supervisor, outsider, admin, api_of
):
    def label(user, tags):
        body = {"utterance": call.utterances.all()[3].pk, "tags": tags}
        return api_of(user).post("/api/v1/labels/", body, "application/json").status_code

    assert label(outsider, {"empathy": "good"}) == label(supervisor, {"nonsense": None}) == 400
    assert label(call.agent, {"empathy": "good"}) == 403
    assert label(supervisor, {"empathy": "good"}) == 201
    (sentence,) = api_of(admin).get("/api/v1/labels/").json()["results"]
    assert (sentence["text"], sentence["tags"]) == (
        "I am so sorry about that.",
        {"empathy": "good"},
    )


def test_a_dispute_is_raised_and_decided(call, agent, supervisor, colleague, api_of):
    reviewed(call, supervisor, agent_name="no")
    body = {"call": call.pk, "criterion": "agent_name", "wanted": "yes", "reason": "I did."}
    raised = api_of(agent).post("/api/v1/disputes/", body, "application/json").json()
    path, body = f"/api/v1/disputes/{raised['id']}/decision/", {"value": "yes", "decision": "True."}
    refused = api_of(supervisor).post(path, body, "application/json")
    assert (refused.status_code, "another supervisor" in refused.json()["detail"]) == (409, True)
    decided = api_of(colleague).post(path, body, "application/json").json()
    assert (decided["score_before"], decided["score_after"], decided["is_upheld"]) == (
        96,
        100,
        True,
    )


def test_an_agent_reads_only_their_own_scores(call, agent, teammate, supervisor, api_of):
    (own,) = api_of(agent).get("/api/v1/scores/").json()["results"]
    assert (own["name"], own["calls"], own["automatic_average"]) == ("Dana Reyes", 1, 100)
    assert own["fair_average"] is None
    assert len(api_of(supervisor).get("/api/v1/scores/").json()["results"]) == 2


def test_a_submission_says_what_was_unclear(api_of, admin, agent):
    file = SimpleUploadedFile("a.txt", b"Hello, how can I help?\nMy card was charged twice.")
    sent = api_of(admin).post("/api/v1/submissions/", {"file": file}).json()
    assert sent["doubts"][0].startswith("It does not show who speaks.")


def test_an_id_is_checked_against_whose_it_was_when_the_call_began(api_of, supervisor, agent):
    stranger = person("Old Hand", "agent")
    stranger.agent_labels.create(label="201", until="2026-06-01T00:00Z")
    reply = submit(api_of(supervisor), started_at="2026-05-01T09:00Z")
    assert (reply.status_code, list(reply.json())) == (400, ["agent"])
    assert submit(api_of(supervisor), started_at="2026-07-01T09:00Z").status_code == 201
