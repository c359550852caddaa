from playwright.sync_api import expect

from callqa.jobs.models import Lane
from callqa.jobs.worker import run_pending


def test_an_admin_trains_by_key_and_sees_the_outcome_arrive(page_of, admin):
    page = page_of(admin)
    page.get_by_role("link", name="Models", exact=True).click()
    page.wait_for_load_state()
    page.keyboard.press("t")
    expect(page.get_by_text("Waiting for its turn")).to_be_visible()
    run_pending([Lane.SLOW])
    expect(page.get_by_text("Too little to learn from")).to_have_count(4)
