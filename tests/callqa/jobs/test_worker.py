import errno

import pytest
from django.utils import timezone

from callqa.jobs import leases, scheduler
from callqa.jobs.models import Job, Lane, LeaseLost, State, Worker
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import batch_job, job
from callqa.jobs.worker import run_pending


def run_through_every_retry(later):
    while Job.objects.unfinished().exists():
        run_pending()
        later(minutes=2)


def test_work_asked_for_by_a_job_is_run_too_within_the_lanes_given():
    job("transcribe", Lane.SPEECH)(lambda job: (enqueue("assess"), enqueue("train")))
    job("assess", Lane.QUICK)(lambda job: None)
    job("train", Lane.SLOW)(lambda job: None)
    enqueue("transcribe")
    assert run_pending(lanes=[Lane.QUICK, Lane.SPEECH]) == 2
    assert Job.objects.unfinished().get().name == "train"


def test_an_error_is_retried_after_a_pause(later):
    job("flaky")(lambda job: 1 / (job.attempts - 1))
    enqueue("flaky")
    assert run_pending() == 1
    later(seconds=2)
    run_pending()
    assert list(Job.objects.values_list("state", "attempts", "error")) == [(State.DONE, 2, "")]


def test_a_job_that_keeps_failing_tells_its_owner_once_without_call_text(later, caplog):
    told = []

    @job("broken", on_failure=lambda job, error: told.append((job.state, job.attempts, error)))
    def broken(job, said):
        raise ValueError(said) from OSError(errno.EACCES, said, said)

    enqueue("broken", said="my card is 4111")
    run_through_every_retry(later)
    error = "It stopped with an error: permission denied. The log has the details."
    assert told == [(State.FAILED, 4, error)]
    assert "in broken" in caplog.records[0].traceback
    assert "my card" not in caplog.text


def test_a_job_still_fails_when_its_failure_handler_does(later):
    job("broken", on_failure=lambda job, error: 1 / 0)(lambda job: 1 / 0)
    enqueue("broken")
    run_through_every_retry(later)
    assert Job.objects.get().state == State.FAILED


def test_a_job_that_this_version_does_not_know_fails_visibly(later):
    Job.objects.create(name="retired", key="retired", lane=Lane.QUICK)
    run_through_every_retry(later)
    assert Job.objects.get().state == State.FAILED


@pytest.fixture
def batches():
    seen = []

    @batch_job("transcribe", Lane.SPEECH, size=3)
    def transcribe(jobs):
        seen.append([each.arguments["file"] for each in jobs])
        for each in jobs:
            if each.arguments["file"] == "bad":
                raise RuntimeError
            if each.arguments["file"] == "ctrl-c":
                raise KeyboardInterrupt
            if each.arguments["file"] != "forgotten":
                yield each

    return seen


def test_a_batch_takes_what_is_waiting_and_never_waits_to_fill(batches):
    for file in "abcd":
        enqueue("transcribe", file=file)
    run_pending()
    assert batches == [["a", "b", "c"], ["d"]]


def test_a_batch_leaves_a_share_for_each_idle_worker(batches):
    now = timezone.now()
    for name, lane in [("there:1", Lane.SPEECH), ("there:2", Lane.QUICK)]:
        Worker.objects.create(name=name, lane=lane, started_at=now, seen_at=now)
    for file in "abcdefg":
        enqueue("transcribe", file=file)
    run_pending()
    assert list(map(len, batches)) == [3, 2, 1, 1]


@pytest.mark.parametrize("culprit", ["bad", "forgotten"])
def test_one_file_takes_no_other_with_it(batches, later, culprit):
    for file in ("a", culprit, "b"):
        enqueue("transcribe", file=file)
    run_through_every_retry(later)
    assert [batch for batch in batches[1:] if batch != ["b"]] == [[culprit]] * 3
    states = Job.objects.order_by("pk").values_list("state", flat=True)
    assert list(states) == [State.DONE, State.FAILED, State.DONE]


def test_a_retry_does_not_wait_out_the_backlog_again(batches, later):
    for file in ("forgotten", *"abcde"):
        enqueue("transcribe", file=file)
    for each in leases.claim(Lane.SPEECH):
        leases.retry_or_fail(each, leases.WORKER_DIED)
    later(seconds=2)
    run_pending()
    assert batches == [["forgotten"], ["a"], ["b"], ["c", "d", "e"]]


def test_ctrl_c_keeps_what_was_finished_and_costs_the_rest_no_attempt(batches):
    for file in ("a", "ctrl-c", "b"):
        enqueue("transcribe", file=file)
    with pytest.raises(KeyboardInterrupt):
        run_pending()
    rows = Job.objects.order_by("pk").values_list("state", "attempts")
    assert list(rows) == [(State.DONE, 1), (State.WAITING, 0), (State.WAITING, 0)]


def test_progress_is_stored_but_not_on_every_call(django_assert_max_num_queries):
    job("long")(lambda job: None)
    enqueue("long")
    (running,) = leases.claim(Lane.QUICK)
    running.report(0.25, "Transcribing")
    assert list(Job.objects.values_list("progress", "message")) == [(0.25, "Transcribing")]
    with django_assert_max_num_queries(3):
        for step in range(1000):
            running.report(step / 1000)


def test_a_worker_given_up_for_dead_can_no_longer_change_its_job(later):
    job("long")(lambda job: None)
    enqueue("long")
    (stale,) = leases.claim(Lane.QUICK)
    later(minutes=2)
    scheduler.recover_expired()
    later(minutes=2)
    assert leases.claim(Lane.QUICK) == [stale]
    leases.finish(stale)
    with pytest.raises(LeaseLost):
        stale.report(0.5)
    assert Job.objects.get().state == State.RUNNING


def test_a_full_disk_costs_no_attempt_however_long_it_lasts(later):
    room = []

    @job("store")
    def store(job):
        if not room:
            raise RuntimeError from OSError(errno.ENOSPC, "")

    enqueue("store")
    for _ in range(10):
        assert run_pending() == 1
        later(minutes=1)
    assert list(Job.objects.values_list("attempts", "error")) == [(0, leases.DISK_FULL)]
    room.append("made")
    run_pending()
    assert Job.objects.get().state == State.DONE
