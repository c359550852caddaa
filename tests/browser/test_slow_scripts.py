from playwright.sync_api import expect

from tests.factories import reviewed


def test_a_page_cannot_be_used_until_its_scripts_have_run(page_of, call, agent, supervisor):
    reviewed(call, supervisor)
    page = page_of(agent)
    held = []
    page.route("**/review.js", lambda route: held.append(route))
    page.locator("#reviews .row-link").click()
    while not held:
        page.wait_for_timeout(20)
    button = page.get_by_text("I have read this review")
    expect(button).to_be_attached()
    expect(button).to_be_hidden()

    held[0].continue_()
    button.click()

    expect(page.get_by_text("The agent read it on")).to_be_visible()


def test_a_page_with_a_chart_does_not_wait_for_plotly(page_of, call, agent, supervisor):
    reviewed(call, supervisor)
    page = page_of(agent)
    page.route("**/plotly.min.js", lambda route: None)

    page.reload(wait_until="domcontentloaded")

    expect(page.locator("#reviews .row-link")).to_be_visible()
    expect(page.locator(".chart svg")).to_have_count(0)
