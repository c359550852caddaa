from playwright.sync_api import expect

from tests.callqa.tags.factories import give_sound


def test_the_summary_leads_to_its_lines_and_the_mood_is_corrected(page_of, call, supervisor):
    give_sound(call)
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    summary, selected = page.get_by_role("region", name="Summary"), ".transcript .selected"
    summary.get_by_role("button", name="I was charged twice").click()
    expect(page.locator(selected)).to_contain_text("I was charged twice")
    page.locator(".player .moods .positive").first.click()
    expect(page.locator(selected)).to_contain_text("That is great")

    summary.get_by_role("button", name="Change the mood").click()
    page.get_by_role("group", name="At the end").get_by_label("Negative").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#mood")).to_contain_text("to Negative Change as Sam Okafor")
    expect(page.locator(".player .moods [data-line]").last).to_have_class("negative")
