from playwright.sync_api import expect

from tests.factories import scored_call


def test_a_supervisor_assigns_reviews_and_deals_their_own_share(page_of, supervisor, agent):
    for _ in range(3):
        scored_call(agent)
    page = page_of(supervisor)
    page.get_by_role("link", name="Assignments").click()
    page.get_by_role("link", name="Assign reviews").first.click()
    page.get_by_label("Calls each").fill("2")
    page.get_by_label("Sam Okafor").check()
    page.get_by_text("Only certain calls").click()
    page.get_by_label("Length").select_option("60-180")
    page.get_by_role("button", name="Assign", exact=True).click()
    expect(page.get_by_text("From Billing; Length: 1 to 3 min").first).to_be_visible()
    page.get_by_role("link", name="Queue").click()
    page.get_by_role("button", name="Deal from this").click()
    expect(page.get_by_text("Dealt 2 calls of your assignment.")).to_be_visible()
