from playwright.sync_api import expect

from callqa.rubrics.versions import publish
from tests.callqa.judge.steps import RUBRIC


def test_an_admin_drafts_a_plan_from_the_guidance(admin, page_of):
    publish(RUBRIC, admin)
    page = page_of(admin)
    page.get_by_role("link", name="Rubric", exact=True).click()
    page.get_by_role("link", name="Refunds").click()
    page.get_by_role("link", name="Did the agent refund the charge?").click()
    page.get_by_label("Guidance").fill("The agent names the amount. N/A if nothing was charged.")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Draft a plan").click()
    plan = "The question: Did the agent refund the charge?\nGuidance 1: The agent names the amount."
    expect(page.locator("#id_plan")).to_have_value(plan)
