import hashlib
import os
import random
import re
import socket
from contextlib import ExitStack

import pytest
from django.conf import settings
from django.core.management import CommandError
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from callqa.jobs import leases
from callqa.operations.child import WEB_THREADS
from callqa.operations.serving import host_names, listen


@pytest.fixture(scope="module")
def recording(server):
    path = server.home / "files" / "audio"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(random.Random(0).randbytes(20 * 2**20))
    return path


def test_first_run_prints_a_link_that_creates_the_first_admin(server):
    assert server.address.startswith("http://127.0.0.1:")
    link = re.search(rf"one-time link:\s+{server.address}(\S+)", server.log.read_text())
    with server.fetch(link[1]) as page:
        assert b'type="password"' in page.read()


def test_static_files_need_no_collecting(server):
    stylesheet = next((settings.ASSETS / "static").rglob("*.css"))
    with server.fetch(f"/{stylesheet.relative_to(settings.ASSETS)}") as reply:
        assert reply.read() == stylesheet.read_bytes()


def test_a_large_upload_arrives_whole(server, recording):
    with recording.open("rb") as file:
        body = encode_multipart(BOUNDARY, {"file": file})
    with server.fetch("/probe/upload", body, **{"Content-Type": MULTIPART_CONTENT}) as reply:
        assert reply.read().decode() == hashlib.sha256(recording.read_bytes()).hexdigest()


def test_a_range_of_a_recording_can_be_fetched(server, recording):
    with server.fetch("/probe/audio", Range="bytes=15000000-15000099") as reply:
        assert reply.status == 206
        assert reply.read() == recording.read_bytes()[15_000_000:15_000_100]


def test_paused_players_do_not_hold_up_other_people(server, recording):
    with ExitStack() as players:
        for _ in range(WEB_THREADS + 1):
            players.enter_context(server.fetch("/probe/audio"))
        with server.fetch("/probe/audio", Range="bytes=0-9") as reply:
            assert reply.read() == recording.read_bytes()[:10]


def test_lanes_have_their_own_processes_and_slow_work_gives_way(server):
    for lane in ("speech", "quick", "slow"):
        server.enqueue(lane, lane)
    server.wait_for(lambda: len(server.events("done")) == 3)
    done = {each["label"]: each for each in server.events("done")}
    assert len({each["pid"] for each in done.values()}) == 3
    assert done["quick"]["niceness"] == min(os.nice(0) + 5, 19)
    assert done["slow"]["niceness"] == min(os.nice(0) + 15, 19)
    assert not done["slow"]["torch"]


def test_a_hang_ends_at_its_deadline_or_when_it_is_stopped_and_the_lane_goes_on(server):
    server.enqueue("sending", "native", "waiting")
    server.wait_for(lambda: server.events("started", "waiting"))
    server.fetch("/probe/stop/waiting").close()
    server.enqueue("sending", "next")
    server.wait_for(lambda: server.job("next") == ("done", 1))
    server.wait_for(lambda: server.job("native") == ("failed", 2))
    failed = "SELECT attempts, error FROM jobs_job WHERE lane = 'sending' ORDER BY id"
    assert server.query(failed) == [(2, leases.OVERRAN), (1, leases.STOPPED), (1, "")]


def test_a_killed_web_server_comes_back_without_refusing_a_request(server, recording):
    for child in server.descendants():
        if "web" in child.cmdline():
            child.kill()
            child.wait(30)
    with server.fetch("/probe/audio", Range="bytes=0-9") as reply:
        assert reply.status == 206


def test_a_taken_port_is_named():
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(CommandError, match=f"Port {port} is already in use"):
            listen("127.0.0.1", port)


def test_a_number_that_is_no_port_is_refused():
    with pytest.raises(CommandError, match="80000 is not a port"):
        listen("127.0.0.1", 80000)


def test_listening_beyond_this_machine_admits_its_name_unless_names_are_set(monkeypatch):
    monkeypatch.delenv("CALLQA_HOSTS", raising=False)
    monkeypatch.setattr(socket, "gethostname", lambda: "qa-server")
    assert "qa-server" not in host_names("127.0.0.1", "127.0.0.1")
    assert "qa-server" in host_names("0.0.0.0", "0.0.0.0")
    monkeypatch.setenv("CALLQA_HOSTS", "localhost")
    assert "qa-server" not in host_names("0.0.0.0", "0.0.0.0")
