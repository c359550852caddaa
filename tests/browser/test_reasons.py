from playwright.sync_api import expect

from callqa.reasons.models import Reason


def test_a_reviewer_corrects_the_reason_and_the_report_follows(page_of, call, supervisor):
    Reason.objects.create(name="Charged twice")
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    expect(page.locator("#reason")).to_have_text("Not known yet")
    page.get_by_role("button", name="Change the reason").click()
    page.locator("#dialog").get_by_label("Reason").select_option("Charged twice")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#reason")).to_have_text("Charged twice")
    page.goto("/reports/reasons/")
    expect(page.get_by_role("row", name="Charged twice")).to_contain_text("1 of 1 call")
