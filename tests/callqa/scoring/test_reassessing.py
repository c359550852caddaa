import pytest
from django.utils import timezone

from callqa.calls.models import Call
from callqa.jobs import leases
from callqa.jobs.models import Job, Lane
from callqa.jobs.queue import enqueue
from callqa.jobs.worker import run_claimed
from callqa.reviews.models import Prefill
from callqa.rubrics.versions import current_version, publish
from callqa.scoring import assessment, reassessment
from ml.assess import Assessor
from tests.factories import GOOD_CALL, scored_call, work


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(reassessment, "CALLS_AT_ONCE", 2)


def reworded(admin, title="Said who"):
    return publish(current_version().text.replace("Gave their name", title), admin)


def work_without_pauses():
    while Job.objects.unfinished().filter(lane=Lane.QUICK).update(run_at=timezone.now()):
        work()


def test_a_published_rubric_reaches_open_calls_without_the_slow_worker(agent, admin):
    for _ in range(5):
        scored_call(agent)
    version = reworded(admin)
    work()
    assert [prefill.version for prefill in Prefill.objects.all()] == [version] * 5


def test_a_call_that_cannot_be_assessed_holds_back_no_other(agent, admin, monkeypatch):
    calls = [scored_call(agent, GOOD_CALL + "\nAgent: Boom." * (n == 3)) for n in range(5)]
    assess = Assessor.assess

    def explode(self, *args, **options):
        if self.dialogue.utterances[-1].text == "Boom.":
            raise ValueError
        return assess(self, *args, **options)

    monkeypatch.setattr(Assessor, "assess", explode)
    version = reworded(admin)
    work_without_pauses()
    assert Prefill.objects.filter(version=version).count() == 4
    assert list(Call.objects.retryable()) == [calls[3]]
    assert Job.objects.filter(name="scoring.reassess").count() == 5


def test_a_new_chain_ends_the_one_before_it_and_reaches_every_call(agent, admin):
    for _ in range(8):
        scored_call(agent)
    first = enqueue("scoring.reassess")
    for _ in range(2):
        run_claimed(leases.claim(Lane.QUICK))
    version = reworded(admin)
    work()
    assert Prefill.objects.filter(version=version).count() == 8
    assert Job.objects.filter(arguments__chain=first.pk).count() == 2


def test_models_that_cannot_be_loaded_fail_one_job_and_no_call(agent, admin, monkeypatch):
    def outage():
        raise OSError

    for _ in range(5):
        scored_call(agent)
    for module in (reassessment, assessment):
        monkeypatch.setattr(module, "current_models", outage)
    reworded(admin)
    work_without_pauses()
    assert (Job.objects.unresolved().count(), Call.objects.retryable().count()) == (1, 0)


def test_a_slow_worker_does_not_put_its_form_over_a_newer_one(call, admin, monkeypatch):
    store = assessment.store_prefills

    def overtaken(*arguments):
        monkeypatch.setattr(assessment, "store_prefills", store)
        reworded(admin)
        assessment.assess_calls([call.pk])
        store(*arguments)

    monkeypatch.setattr(assessment, "store_prefills", overtaken)
    assessment.assess_calls([call.pk])
    assert Prefill.objects.get().version == current_version()
