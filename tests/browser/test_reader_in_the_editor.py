from playwright.sync_api import expect

from callqa.rubrics.models import RubricVersion, Series
from tests.callqa.rubrics.test_starter_offer import WITHOUT_HEADS
from tests.factories import GOOD_CALL, scored_call, work
from tests.reader import SOLICITOR


def test_an_admin_takes_the_new_starter_and_adds_an_alert_that_the_reader_finds(admin, page_of):
    RubricVersion.objects.create(number=1, text=WITHOUT_HEADS)
    scored_call(transcript=f"{GOOD_CALL}\nCustomer: {SOLICITOR}")
    page = page_of(admin)
    page.get_by_role("link", name="Rubric", exact=True).click()
    page.get_by_role("button", name="Make the new starter a draft").click()
    page.get_by_text("Waiting for a worker").wait_for()
    work()
    expect(page.get_by_role("row", name="Calls with an alert")).to_contain_text("1")

    page.get_by_role("navigation", name="Rubric").get_by_role("link", name="Tags").click()
    page.get_by_role("link", name="Applies pressure").click()
    head = page.get_by_label("Found by the reader as")
    expect(head.locator("[value=legal_threat]")).to_be_disabled()
    page.get_by_label("Said by").select_option("The customer")
    expect(page.get_by_role("alert")).to_contain_text("in what the agent says")
    head.select_option("Threatens legal action")
    expect(head.locator("[value=pressure]")).to_be_disabled()
    page.get_by_label("Raise an alert").check()
    expect(page.locator("#matches")).to_contain_text(SOLICITOR)
    page.get_by_role("link", name="Done").click()
    expect(page.get_by_role("row", name="Applies pressure")).to_contain_text("Alert")
    tag = Series.main().working.tag("pressure")
    assert (tag.head, tag.alert) == ("legal_threat", True)
