from playwright.sync_api import expect

from callqa.jobs.worker import run_pending
from tests.factories import POOR_CALL, person, scored_call


def test_a_column_becomes_a_field_that_filters_the_queue_and_groups_a_report(page_of, agent):
    head = person("Hal Voss", "admin", "supervisor", supervises_all=True)
    scored_call(agent, fields={"Queue": "Billing", "Product": "Mobile"})
    scored_call(agent, POOR_CALL, fields={"Queue": "Retention"}, external_id="leaving")
    page = page_of(head)
    page.goto("/fields/")
    page.get_by_role("button", name="Add Queue").click()
    expect(page.get_by_text("field_queue")).to_be_visible()
    run_pending()

    page.goto("/queue/?show=all")
    page.get_by_text("More filters").click()
    expect(page.locator("#values-field_queue option")).to_have_count(3)
    page.get_by_placeholder("Any queue").fill("retention")
    page.keyboard.press("Enter")
    expect(page.locator(".queue .call .clip[title]")).to_have_text(["leaving"])

    page.goto("/reports/?table=1")
    page.get_by_label("Group by").select_option(label="By queue")
    expect(page.get_by_role("rowheader", name="Retention")).to_be_visible()
