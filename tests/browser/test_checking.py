from django.urls import reverse
from playwright.sync_api import expect

from callqa.jobs.worker import run_pending
from callqa.rubrics.versions import publish
from tests.browser.test_every_page import PHONE, faults_of
from tests.callqa.judge.fake_reader import FakeModel
from tests.callqa.judge.steps import RUBRIC, past_calls
from tests.factories import person


def faults_on_a_phone(page):
    wide = page.viewport_size
    page.set_viewport_size(PHONE)
    found = list(faults_of(page))
    page.set_viewport_size(wide)
    return found


def test_an_admin_checks_a_question_by_keyboard(page_of, agent, team, monkeypatch):
    checker = person("Cleo Marsh", "admin", "supervisor", supervises=[team])
    series = publish(RUBRIC, checker).series
    FakeModel(lean=6).install(monkeypatch)
    past_calls(agent, 16)
    page, editor = (
        page_of(checker),
        reverse("editor:part", args=[series.pk, "children", "refunded"]),
    )
    page.goto(editor)
    page.get_by_role("link", name="Check it on past calls").click()
    page.get_by_role("button", name="Start the check").click()
    expect(page.get_by_text("0 of 16 calls")).to_be_visible()
    run_pending()

    for number in range(1, 17):
        expect(page.get_by_text(f"Call {number} of 16")).to_be_visible()
        page.wait_for_load_state()
        is_refunded = "have refunded" in page.locator("mark").inner_text()
        if number == 2:
            assert faults_on_a_phone(page) == []
        # One answer is wrong, for there to be a disagreement.
        page.keyboard.press("1" if is_refunded != (number == 1) else "2")
    expect(page.get_by_text("Comparing your answers")).to_be_visible()
    run_pending()
    expect(page.get_by_text("15 of 16")).to_be_visible()
    expect(page.get_by_text("Checked as")).to_have_count(1)
    assert faults_on_a_phone(page) == []
    page.goto(reverse("judge:overview"))
    expect(page.get_by_role("link", name="15 of 16 agreed")).to_be_visible()

    page.goto(editor)
    expect(page.get_by_text("It passed its check.")).to_be_visible()
    page.get_by_label("Guidance").fill("A credit note is no refund.")
    expect(page.get_by_text("It has not been checked.")).to_be_visible()
