"""The probes, the metrics and the System page."""

from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.db.migrations.recorder import MigrationRecorder
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken
from kombu import Connection
from prometheus_client.parser import text_string_to_metric_families

from callqa.accounts.models import AuditEntry
from callqa.calls import lifecycle
from callqa.calls.models import Call
from callqa.celery import app
from callqa.jobs import leases
from callqa.jobs.models import Job, Lane, State, Worker
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import kinds
from callqa.jobs.titles import title_of
from callqa.judge.backends import current_judge
from callqa.judge.models import Usage
from callqa.operations import readiness
from tests.factories import scored_call, work

pytestmark = pytest.mark.django_db
ALL_WELL = {"database": True, "migrations": True, "broker": True, "storage": True}


@pytest.fixture(autouse=True)
def checked_afresh(monkeypatch):
    monkeypatch.setattr(readiness, "FRESH_SECONDS", 0)
    monkeypatch.setattr(readiness.readiness, "_stale_at", 0)


def ago(**period):
    return timezone.now() - timedelta(**period)


def add_job(name, lane="quick", **fields):
    return Job.objects.create(name=name, lane=lane, key=f"{name}{Job.objects.count()}", **fields)


@pytest.fixture
def busy_centre():
    for name, seen in [("here:1", ago(seconds=1)), ("gone:2", ago(minutes=5))]:
        Worker.objects.create(name=name, lane="speech", started_at=ago(hours=3), seen_at=seen)
    add_job("scoring.transcribe", "speech", state="running", worker="here:1", started_at=ago())
    for due in (ago(hours=2), ago(minutes=1), ago(hours=-1)):
        add_job("scoring.transcribe", "speech", run_at=due)
    for end in (ago(minutes=5), ago(minutes=50), ago(hours=2)):
        add_job("scoring.assess", state="done", run_at=end, started_at=end, finished_at=end)


def no_database(*query):
    raise OperationalError


def test_ready_names_its_checks_and_nothing_else(client):
    reply = client.get("/ready")
    assert (reply.status_code, reply.json()) == (200, ALL_WELL)


def test_without_its_database_a_process_is_alive_but_not_ready(client):
    with connection.execute_wrapper(no_database):
        health, ready = client.get("/health"), client.get("/ready")
    assert (health.status_code, ready.status_code) == (200, 503)
    assert ready.json() == ALL_WELL | {"database": False, "migrations": False}


def test_a_missing_migration_a_dead_broker_and_broken_storage_each_show(
    client, monkeypatch, settings, tmp_path
):
    MigrationRecorder(connection).migration_qs.filter(app="jobs").delete()
    unreachable = f"redis+socket://{tmp_path}/nobody-listens"
    monkeypatch.setattr(app, "connection_for_write", lambda: Connection(unreachable))
    (tmp_path / "no-folder").touch()
    settings.MEDIA_ROOT = tmp_path / "no-folder"
    assert client.get("/ready").json() == dict.fromkeys(ALL_WELL, False) | {"database": True}


def test_asking_often_does_not_check_often(client, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(readiness, "FRESH_SECONDS", 3600)
    client.get("/ready")
    with django_assert_num_queries(0):
        assert client.get("/ready").json() == ALL_WELL


def test_metrics_need_an_admin_or_the_token(client, settings, admin, supervisor):
    def status(authorization):
        headers = {"Authorization": authorization, "Accept": "text/plain"}
        return client.get("/metrics", headers=headers).status_code

    assert status("Bearer ") == 401
    settings.METRICS_TOKEN = "s3cret"
    assert [status(sent) for sent in ("Bearer s3cret", "Bearer other", "")] == [200, 401, 401]
    tokens = [AuthToken.objects.create(person)[1] for person in (admin, supervisor)]
    assert [status(f"Token {token}") for token in tokens] == [200, 403]


def metrics(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}


def test_metrics_count_what_is_due_alive_and_recent(client_of, admin, busy_centre):
    figures = metrics(client_of(admin))
    assert figures["callqa_backlog_age_seconds", "speech"] == pytest.approx(7200, abs=600)
    assert figures.items() >= {
        (("callqa_workers", "speech"), 1),
        (("callqa_workers", "quick"), 0),
        (("callqa_jobs_running", "speech"), 1),
        (("callqa_jobs_waiting", "speech"), 2),
        (("callqa_backlog_age_seconds", "quick"), 0),
        (("callqa_jobs_done_last_hour", "scoring.assess"), 2),
        (("callqa_jobs_done_last_hour", "scoring.transcribe"), 0),
        (("callqa_ready", "storage"), 1),
    }
    assert 0 < figures["callqa_disk_free_bytes", "data"] < figures["callqa_disk_size_bytes", "data"]


def test_the_page_shows_the_backlog_and_only_living_workers(client_of, admin, busy_centre):
    page = client_of(admin).get(reverse("operations:system")).text
    assert '<td class="number">2\xa0hours</td>' in page
    assert "<strong>2</strong>assessments" in page
    assert "here:1" in page
    assert "gone:2" not in page
    assert "Transcribing is behind: work has waited for 2 hours. Add cores" in page
    assert "Reading has no worker. Start one with “callqa worker --lane reading”." in page
    assert "Transcribing recordings" in page
    assert "scoring.transcribe" not in page


def test_every_job_has_a_title():
    assert [name for name in kinds() if title_of(name) == title_of("unknown")] == []


@pytest.fixture
def every_worker():
    for lane in Lane:
        Worker.objects.create(name=f"here:{lane}", lane=lane, started_at=ago(), seen_at=ago())


@pytest.mark.parametrize(
    ("seconds", "verdict", "is_well"),
    [
        (30, "CallQA keeps up with your calls.", 1),
        (3600, "Reading is catching up. The calls that wait (3) will take about 3 hours.", 0),
        (86_400, "manages about 1 a day. To keep up with so many it needs 3.0 times its", 0),
    ],
)
def test_the_readers_backlog_is_counted_in_calls_and_judged_by_its_pace(
    client_of, admin, every_worker, seconds, verdict, is_well
):
    for _ in range(3):
        scored_call(is_read=False)
    day = timezone.localdate()
    Usage.objects.create(judge=current_judge().name, day=day, calls=2, seconds=2 * seconds)
    assert verdict in client_of(admin).get(reverse("operations:system")).text
    figures = metrics(client_of(admin))
    assert figures["callqa_jobs_waiting", "reading"] == 3
    assert figures["callqa_keeping_up", "reading"] == is_well
    assert figures["callqa_load", "reading"] == pytest.approx(3 * seconds / 86_400)


def test_work_that_waits_for_a_server_is_not_taken_for_done(client_of, admin, every_worker):
    enqueue("notices.mail", person=admin.pk)
    leases.postpone(*leases.claim(Lane.SENDING), timedelta(hours=1), "The mail server is down.")
    page = client_of(admin).get(reverse("operations:system")).text
    assert "Sending is held up. The mail server is down." in page
    assert metrics(client_of(admin))["callqa_keeping_up", "sending"] == 0


def test_a_batchs_time_is_counted_once(client_of, admin, every_worker):
    start = ago(minutes=30)
    for minutes in range(1, 11):
        end = start + timedelta(minutes=minutes)
        add_job("scoring.transcribe", "speech", state="done", started_at=start, finished_at=end)
    assert metrics(client_of(admin))["callqa_load", "speech"] == pytest.approx(10 / 1440)


def test_stopping_marks_the_job_and_its_batch_and_is_audited(client_of, admin):
    batch = {"state": "running", "worker": "here:1", "started_at": ago()}
    first, second = (add_job("scoring.transcribe", **batch) for _ in range(2))
    ended = add_job("scoring.transcribe", **batch | {"state": "done"})
    add_job("scoring.transcribe", **batch | {"worker": "here:2"})

    def stop(job):
        return client_of(admin).post(reverse("operations:stop_job", args=[job.pk]), follow=True)

    assert "has ended already" in stop(ended).text
    assert "will stop within" in stop(first).text
    assert set(Job.objects.filter(is_stopping=True)) == {first, second}
    assert AuditEntry.objects.filter(subject='Stopped the job "Transcribing recordings"').exists()


def test_one_failure_or_all_can_be_retried(client_of, admin):
    client, (first, second) = client_of(admin), [scored_call(), scored_call()]
    for call in (first, second):
        lifecycle.assessment_failed(call, f"{call} could not be processed.")
    Call.objects.create(state="failed", error="empty.wav holds no audio.")
    job = enqueue("judge.check_trust")
    Job.objects.filter(pk=job.pk).update(state=State.FAILED, attempts=4, finished_at=ago())
    page = client.get(reverse("operations:system")).text
    assert "<strong>3</strong>failures" in page
    assert f"{first} could not be processed." in page
    assert "Checking the judge failed." in page

    client.post(reverse("operations:retry_call", args=[first.pk]))
    work()
    assert "<strong>2</strong>failures" in client.get(reverse("operations:system")).text
    assert "2 failures are being" in client.post(reverse("operations:retry"), follow=True).text
    work()
    job.refresh_from_db()
    assert (job.state, Call.objects.filter(state="ready").count()) == (State.DONE, 2)


def test_a_failure_is_not_listed_once_the_job_has_been_asked_for_again(client_of, admin):
    Job.objects.filter(pk=enqueue("judge.check_trust").pk).update(state=State.FAILED)
    enqueue("judge.check_trust")
    assert "<strong>0</strong>failures" in client_of(admin).get(reverse("operations:system")).text
