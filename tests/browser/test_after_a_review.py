from playwright.sync_api import expect

from tests.factories import reviewed


def test_a_review_is_acknowledged_disputed_and_decided(page_of, call, agent, supervisor, colleague):
    reviewed(call, supervisor, agent_name="no")
    phone = page_of(agent)
    phone.set_viewport_size({"width": 390, "height": 800})
    expect(phone.locator(".chart svg").first).to_be_visible()
    # Plotly follows a new width a moment later.
    expect(phone.locator("html")).to_have_js_property("scrollWidth", 390)
    phone.locator("#reviews .row-link").click()
    phone.get_by_role("button", name="I have read this review").click()
    expect(phone.get_by_text("The agent read it on")).to_be_visible()
    phone.get_by_text("Dispute this answer").first.click()
    name = phone.locator("#criterion-agent_name")
    name.get_by_label("Reason").fill("I said it in the first sentence.")
    name.get_by_role("button", name="Ask for Yes").click()
    expect(name).to_contain_text("Waiting for a supervisor")

    page = page_of(colleague)
    page.get_by_role("link", name="Inbox").click()
    page.get_by_role("link", name="Dana Reyes disputes").click()
    page.get_by_label("Reason for the decision").fill("So you did.")
    page.get_by_role("button", name="Change to Yes").click()
    expect(page.locator("#total")).to_have_text("Reviewed 100")

    phone.reload()
    expect(name).to_contain_text("Upheld by Lena Fischer")
    expect(name).to_contain_text("The score was 96 and became 100")


def test_a_calibration_round_from_start_to_finish(page_of, call, supervisor, colleague):
    def score_by_keyboard(page, first_answer):
        page.get_by_role("link", name="Score the calls").click()
        page.wait_for_url("**/scorecards/**")
        page.keyboard.press(first_answer)
        unanswered = page.locator(".criterion:visible:not(:has(:checked))")
        while unanswered.count():
            with page.expect_response("**/answer/"):
                page.keyboard.press("u")
                page.keyboard.press("1")
        page.keyboard.press("Control+Enter")
        page.wait_for_url("**/calibration/*/")

    page = page_of(supervisor)
    page.get_by_role("link", name="Calibration").click()
    page.get_by_label("Title").fill("January")
    page.get_by_label("Lena Fischer").check()
    page.get_by_role("button", name="Start").click()
    score_by_keyboard(page, "1")
    expect(page.get_by_text("0 of 1")).to_be_visible()

    theirs = page_of(colleague)
    theirs.get_by_role("link", name="Inbox").click()
    theirs.get_by_role("link", name="January").click()
    score_by_keyboard(theirs, "2")
    greeted = theirs.locator("#agreement tr", has_text="Greeted the customer")
    expect(greeted.locator("td")).to_have_text(["Greeted the customer", "0 of 1", "1 of 1"])
