import errno
import os
import signal

import psutil
import pytest

from callqa.jobs.models import Lane
from callqa.operations import supervisor, workers
from tests.servers import free_port, redis_on, require_programs


def alive(processes):
    def runs(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(runs, processes))


def test_killed_workers_lose_and_duplicate_nothing(installation):
    server = installation.serve()
    server.enqueue("speech", "before", "long", "after")
    (started,) = server.wait_for(lambda: server.events("started", "long"))

    server.enqueue("quick", "rescore")
    server.wait_for(lambda: server.events("done", "rescore"))

    (server.home / "hurry").touch()
    os.kill(started["pid"], signal.SIGKILL)
    server.wait_for(lambda: server.job("long") == server.job("after") == ("done", 2))

    server.enqueue("speech", "poison", "bystander")
    server.wait_for(lambda: server.job("bystander") == ("done", 2))
    done = sorted(each["label"] for each in server.events("done"))
    assert done == ["after", "before", "bystander", "long", "rescore"]
    listed = "SELECT lane FROM jobs_worker ORDER BY lane"
    server.wait_for(lambda: server.query(listed) == [(lane,) for lane in sorted(Lane.values)])


def test_a_worker_whose_job_ends_while_redis_is_down_goes_on_working(installation):
    require_programs("redis-server")
    with redis_on(port := free_port()):
        installation.environment["CALLQA_BROKER_URL"] = f"redis://127.0.0.1:{port}/0"
        server = installation.serve()
        server.enqueue("speech", "long")
        (started,) = server.wait_for(lambda: server.events("started", "long"))
        worker = psutil.Process(started["pid"])
        sleeper, *_ = server.wait_for(
            lambda: [each for each in worker.children(recursive=True) if each.name() == "sleep"]
        )
    sleeper.kill()
    server.wait_for(lambda: "Couldn't ack" in server.output)

    with redis_on(port):
        server.enqueue("speech", "after")

        server.wait_for(lambda: server.job("after") == ("done", 1))


def test_ctrl_c_stops_everything_mid_job_and_the_job_resumes_unpenalised(installation):
    server = installation.serve()
    server.enqueue("speech", "long")
    server.wait_for(lambda: server.events("started", "long"))
    processes = server.descendants()
    assert len(processes) >= 5

    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0
    server.wait_for(lambda: not alive(processes))
    assert server.job("long") == ("waiting", 0)
    assert "Traceback" not in server.log.read_text()

    (server.home / "hurry").touch()
    installation.run("worker", "--lane", "speech")
    server.wait_for(lambda: server.job("long") == ("done", 1))


def test_a_killed_supervisor_leaves_no_orphan(installation):
    server = installation.serve()
    server.enqueue("speech", "long")
    server.wait_for(lambda: server.events("started", "long"))
    processes = server.descendants()
    server.process.kill()
    assert server.wait_for(lambda: not alive(processes))
    assert not server.events("done")


def test_a_worker_refuses_a_database_that_is_not_migrated(installation):
    assert installation.run("worker").wait(120) == 1
    assert "Run `callqa serve` or `callqa migrate` first" in installation.log.read_text()


def test_workers_of_one_lane_share_the_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(workers, "usable_cores", lambda: 8)
    *children, _ = workers.background_processes([Lane.SPEECH, Lane.SLOW, Lane.SPEECH])
    assert [child.environment["OMP_NUM_THREADS"] for child in children] == ["4", "4", "8"]


@pytest.mark.parametrize(
    ("named", "started"),
    [
        ("quick slow", "quick slow importing reading sending"),
        ("slow slow", "slow slow reading reading sending"),
        ("slow reading reading", "slow reading reading sending"),
        ("speech", "speech"),
    ],
)
def test_the_quick_and_slow_lanes_bring_others_with_them(named, started):
    assert workers.lanes_meant_by([*map(Lane, named.split())]) == started.split()


def test_a_full_disk_does_not_end_the_supervisor(monkeypatch):
    errors = [KeyboardInterrupt(), OSError(errno.ENOSPC, ""), OSError(errno.ENOSPC, "")]

    def no_room():
        raise errors.pop()

    monkeypatch.setattr(supervisor, "scratch_folder", no_room)
    monkeypatch.setattr(supervisor, "RESTART_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        supervisor.keep_running([supervisor.Child("scheduler", ["scheduler"])])
