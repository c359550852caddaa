from datetime import timedelta

import pytest
from django.utils import timezone

from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.worker import run_pending
from tests.callqa.api.conftest import api_of  # noqa: F401
from tests.callqa.intake.conftest import take  # noqa: F401


@pytest.fixture
def ring(take, agent):  # noqa: F811
    """Brings in a short call, some days ago."""
    now = timezone.now()

    def call(name, days_ago=0, phone="", **details):
        text = f"Agent: Hello, how can I help?\nCustomer: It is about order {name}."
        started_at = now - timedelta(days=days_ago)
        details = {"agent": agent, "external_id": name, "started_at": started_at} | details
        return take(f"{name}.txt", text, phone=phone, **details).call

    return call


@pytest.fixture
def run(db):
    """Runs a job and those that follow from it, and none that were waiting."""

    def run_job(name="outcomes.find_repeats"):
        Job.objects.all().delete()
        enqueue(name)
        run_pending()
        assert not Job.objects.exclude(error="").exists()

    return run_job
