from playwright.sync_api import expect

from tests.callqa.reviews.test_alerts import saying
from tests.factories import scored_call
from tests.reader import HINT, MANAGER


def test_an_alert_leads_to_its_line_and_is_acknowledged(page_of, agent, supervisor):
    scored_call(agent, saying(HINT, MANAGER))
    page = page_of(supervisor)
    banner = page.get_by_role("complementary", name="Self-harm alerts")
    expect(page.locator("tr[data-call]").first).to_contain_text("Alert: Hints at self-harm")
    banner.get_by_role("link").click()

    alerts = page.get_by_role("region", name="Alerts", exact=True)
    alerts.get_by_role("button", name=HINT).click()
    expect(page.locator(".transcript .selected")).to_contain_text(HINT)

    page.on("dialog", lambda dialog: dialog.accept())
    alerts.get_by_role("button", name="Acknowledge: Hints at self-harm").click()
    expect(alerts).to_contain_text("Acknowledged by Sam Okafor")
    expect(banner).to_be_hidden()
    expect(alerts.get_by_role("button", name="Acknowledge")).to_have_count(1)
