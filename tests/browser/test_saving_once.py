"""A change is saved once: not twice for a double click, and not never for a failed request."""

import pytest
from playwright.sync_api import expect

from callqa.accounts.models import User
from callqa.calibration.rounds import save_answer, start_round
from callqa.reviews.reviewing import reopen_review
from callqa.reviews.transcript_edits import mask_words
from callqa.rubrics.versions import current_version, publish
from callqa.tags.models import Label, Offer
from tests.callqa.judge.steps import RUBRIC
from tests.callqa.tags.factories import pool_of
from tests.factories import reviewed

pytestmark = pytest.mark.usefixtures("slow_replies")


def test_an_impatient_admin_adds_one_person(page_of, admin):
    page = page_of(admin)
    page.get_by_role("link", name="Add a person").click()
    page.get_by_label("Name", exact=True).fill("Ida Marsh")
    # From the page, since Playwright would wait for the first reply.
    page.get_by_role("button", name="Save").evaluate(
        "save => { save.click(); setTimeout(() => save.click(), 100) }"
    )
    expect(page.get_by_role("status")).to_contain_text("Saved Ida Marsh")
    assert User.objects.filter(name="Ida Marsh").count() == 1


def test_an_agent_disputes_once_and_acknowledges_only_what_they_saw(
    page_of, call, agent, supervisor
):
    reviewed(call, supervisor, agent_name="no")
    page = page_of(agent)
    page.goto(call.get_absolute_url())
    reopen_review(call, supervisor, "Another listen")
    reviewed(call, supervisor, greets="no")
    reply = page.get_by_label("Comment")
    reply.fill("Thank you")
    page.get_by_role("button", name="I have read this review").click()
    expect(page.get_by_role("status")).to_contain_text("The review has changed")
    expect(page.locator("#criterion-greets > .badge")).to_have_text("No")

    name = page.locator("#criterion-agent_name")
    name.get_by_text("Dispute this answer").click()
    name.get_by_label("Reason").fill("I said it.")
    name.get_by_role("button", name="Ask for Yes").dblclick()
    expect(name).to_contain_text("Waiting for a supervisor")
    expect(page.get_by_text("already disputed")).to_have_count(0)
    expect(reply).to_have_value("Thank you")
    assert call.reviews.unread().exists()


def test_a_correction_from_an_old_page_is_refused(page_of, call, supervisor, colleague):
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    page.keyboard.press("ArrowDown")
    mask_words(call.utterances.first(), 0, 4, colleague)
    page.keyboard.type("t Yes.\n")
    expect(page.get_by_role("status")).to_contain_text("That line has changed")
    expect(page.locator(".transcript .selected")).to_contain_text("[redacted] morning")


def test_a_card_is_submitted_as_shown_after_an_outage(page_of, outage, call, supervisor, colleague):
    started = start_round(supervisor, "May", [colleague], supervisor, [call])
    card = started.scorecards.get(scorer=colleague)
    for criterion in card.item.version.rubric.criteria:
        save_answer(card, criterion.key, "yes")
    page = page_of(colleague)
    page.goto(card.get_absolute_url())
    with outage(page):
        page.keyboard.press("2")
        expect(page.get_by_text("The server cannot be reached")).to_be_visible()
        page.keyboard.press("Control+Enter")
    page.wait_for_url("**/calibration/*/")
    card.refresh_from_db()
    assert (card.is_submitted, card.answers["greets"]) == (True, "no")


def test_the_workbench_labels_only_what_was_seen_and_undoes_it(page_of, outage, call, annotator):
    pool_of(list(call.utterances.all()[3:7]))
    page = page_of(annotator)
    page.get_by_role("button", name="None of these").dblclick()
    expect(page.locator("#today")).to_have_text("1")
    with outage(page):
        page.keyboard.press("ArrowLeft")
        expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    expect(page.locator("#today")).to_have_text("0")
    assert (Label.objects.count(), Offer.objects.exclude(state="open").count()) == (0, 0)


def test_the_editor_tries_again_and_keeps_a_typed_plan(page_of, outage, admin):
    series = publish(RUBRIC, admin).series
    page = page_of(admin)
    page.goto(f"{series.get_absolute_url()}edit/children/refunded/")
    plan = page.locator("#id_plan")
    plan.fill("")
    page.get_by_role("button", name="Draft a plan").click()
    plan.fill("Amount: Names the amount.")
    expect(page.get_by_text("yours is kept")).to_be_visible()
    # Playwright answers the question with Cancel.
    page.get_by_role("button", name="Draft a plan").click()
    with outage(page):
        page.get_by_label("Guidance").fill("Be exact.")
        expect(page.get_by_text("Trying again")).to_be_visible()
    expect(page.get_by_text("Saved to the draft.")).to_be_visible()
    criterion = current_version().series.working.criterion("refunded")
    assert (criterion.guidance, criterion.plan[0].title) == ("Be exact.", "Amount")


def test_the_live_boards_warning_clears(page_of, outage, supervisor):
    page = page_of(supervisor)
    page.get_by_role("link", name="Live", exact=True).click()
    page.wait_for_load_state()
    with outage(page):
        expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    expect(page.get_by_text("The server cannot be reached")).to_be_hidden()
    expect(page.get_by_role("status")).to_be_empty()
