from django.utils import timezone
from playwright.sync_api import expect

from callqa.jobs import leases
from callqa.jobs.models import Job, Lane, Worker
from callqa.jobs.queue import enqueue


def test_an_admin_stops_a_job_and_finds_it_among_the_failures(page_of, admin):
    enqueue("learning.train")
    (job,) = leases.claim(Lane.SLOW)
    now = timezone.now()
    Worker.objects.create(name=job.worker, lane=Lane.SLOW, started_at=now, seen_at=now)
    page = page_of(admin)
    page.get_by_role("link", name="System", exact=True).click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Stop Training").click()
    expect(page.get_by_text("Stopping", exact=True)).to_be_visible()
    leases.recover(Job.objects.filter(state="running"))
    page.reload()
    expect(page.get_by_text("Training failed. An admin stopped it.")).to_be_visible()
