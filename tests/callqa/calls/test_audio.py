import pytest
from django.urls import reverse

from callqa.calls.files import playback_of
from callqa.calls.models import Call


@pytest.fixture
def fetch(either_storage, call, agent, client_of):
    playback_of(call).write_bytes(b"0123456789")
    Call.objects.update(has_audio=True, recording_state="stored")
    return lambda **headers: client_of(agent).get(
        reverse("calls:audio", args=[call.pk]), headers=headers
    )


def test_a_browser_can_ask_for_any_stretch(fetch):
    reply = fetch(range="bytes=2-4")
    assert (reply.status_code, reply["Content-Range"]) == (206, "bytes 2-4/10")
    assert reply.getvalue() == b"234"


def test_a_seek_is_sent_two_megabytes_and_not_all_the_rest(fetch, call):
    playback_of(call).write_bytes(bytes(3_000_000))
    for rest in ("bytes=10-", "bytes=10-2999999"):
        assert fetch(range=rest)["Content-Range"] == "bytes 10-2097161/3000000"
    assert fetch(range="bytes=2097162-")["Content-Range"] == "bytes 2097162-2999999/3000000"


def test_a_stretch_past_the_end_is_refused(fetch):
    assert fetch(range="bytes=99-").status_code == 416


def test_audio_is_checked_again_before_a_cached_copy_is_played(fetch):
    first = fetch()
    assert first["Cache-Control"] == "private, no-cache"
    assert fetch(if_none_match=first["ETag"]).status_code == 304
