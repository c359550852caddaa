"""What a schema cannot describe, and so schemathesis does not send."""

import base64

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from callqa.calls.models import Call
from tests.factories import GOOD_CALL


def submit(api, address="/api/v1/submissions/", **fields):
    file = SimpleUploadedFile("a.txt", GOOD_CALL.encode())
    return api.post(address, {"file": file, **fields})


@pytest.mark.parametrize(
    "body",
    ['{"turn": 1, "status": "\\ud800"}', "[" * 100_000, f'{{"turn": 1, "duration": {10**400}}}'],
    ids=["half a character", "deep nesting", "a huge number"],
)
def test_odd_json_is_a_bad_request(body, admin, api_of):
    reply = api_of(admin).post("/api/v1/dialogues/d1/turns/", body, "application/json")
    assert (reply.status_code, reply["Content-Type"]) == (400, "application/json")


@pytest.mark.parametrize("token", ["\xff\xfe", "a\0b"])
def test_a_token_of_odd_bytes_is_invalid(token, client, db):
    assert client.get("/api/v1/calls/", HTTP_AUTHORIZATION=f"Token {token}").status_code == 401


def test_errors_from_outside_the_views_are_json_too(supervisor, api_of):
    api = api_of(supervisor)
    assert api.get("/api/v1/calls/1.5/").json() == {"detail": "Not Found"}
    assert api.get("/api/v1/calls/?site=%00").json() == {
        "detail": "The address holds a NUL character."
    }


@pytest.mark.parametrize("cursor", ["p=" + "9" * 5000, "o=-1", "p=%00"], ids=["long", "-1", "NUL"])
def test_a_made_up_cursor_is_not_found(cursor, supervisor, api_of):
    query = {"cursor": base64.b64encode(cursor.encode()).decode()}
    assert api_of(supervisor).get("/api/v1/calls/", query).status_code == 404


def test_a_post_without_the_last_slash_is_sent_on_as_a_post(admin, api_of):
    reply = submit(api_of(admin), "/api/v1/submissions")
    assert (reply.status_code, reply.url) == (308, "/api/v1/submissions/")


@pytest.mark.parametrize("moment", ["0001-01-01T00:00Z", "9999-12-31T23:59Z"])
def test_a_start_that_no_page_could_show_is_refused(moment, admin, api_of):
    assert list(submit(api_of(admin), started_at=moment).json()) == ["started_at"]
    assert not Call.objects.exists()


def test_a_record_with_unstorable_characters_still_comes_in(admin, api_of):
    reply = submit(api_of(admin), record='{"a\\u0000": "b\\u0000\\ud800"}')
    assert (reply.status_code, Call.objects.count()) == (201, 1)


def test_a_time_may_have_any_offset(call, supervisor, api_of):
    reply = api_of(supervisor).get("/api/v1/calls/", {"since": "2020-01-01T00:00-20:40"})
    assert [row["id"] for row in reply.json()["results"]] == [call.pk]


def test_a_made_up_version_does_not_reach_the_schemas_headers(supervisor, api_of):
    reply = api_of(supervisor).get("/api/schema/", {"version": "a\r\nb"})
    assert reply["Content-Disposition"] == 'inline; filename="CallQA.yaml"'
