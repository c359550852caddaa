"""Keys do what was meant, however far the server is behind them."""

import pytest
from playwright.sync_api import expect

from callqa.accounts.models import AuditEntry
from callqa.reviews.models import Reranking
from callqa.rubrics.versions import current_version
from callqa.tags.models import Label
from tests.callqa.tags.factories import give_sound
from tests.factories import POOR_CALL, fill_in, scored_call, work

pytestmark = pytest.mark.usefixtures("slow_replies")


def test_answers_follow_the_rows_that_earlier_answers_hide_and_reveal(page_of, call, supervisor):
    fill_in(call, supervisor)
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    page.keyboard.type("jjj22")
    expect(page.locator("#basis-protects_secrets")).to_contain_text("Machine said Yes")
    page.keyboard.type("kk12")
    page.keyboard.press("Control+Enter")
    # Meant for the next call.
    page.keyboard.type("1")
    page.wait_for_url("**/queue/")
    values = call.reviews.submitted().get().values
    keys = ("asks_identity", "verifies_first", "protects_secrets")
    assert [values[key] for key in keys] == ["yes", "no", "no"]


def test_a_comment_is_typed_while_a_correction_is_saved_and_assessed(page_of, call, supervisor):
    give_sound(call)
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    box = page.get_by_label("Comment", exact=True)
    listened = AuditEntry.objects.filter(action="listened")
    page.wait_for_load_state("networkidle")
    assert not listened.exists()
    page.keyboard.press("e")
    page.get_by_role("button", name="Pause").wait_for()
    page.keyboard.press("t")
    page.get_by_label("What was said").fill("Hello there.")
    page.keyboard.type("\ncWas 2 ")
    expect(page.get_by_text("Assessing the changed transcript")).to_be_visible()
    page.keyboard.type("slow")
    page.keyboard.press("Shift+ArrowLeft")
    work()
    expect(page.locator("[data-criterion=agent_name]").get_by_label("No")).to_be_checked()
    page.keyboard.type("w, 1 word\ncSecond thought")
    expect(page.locator("#comments")).to_contain_text("Was 2 slow, 1 word")
    expect(box).to_have_value("Second thought")
    expect(page.locator(".transcript .selected")).to_contain_text("Hello there.")
    assert not call.reviews.get().answers.exists()
    assert listened.exists()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


def test_keys_wait_for_the_dialog_that_they_are_meant_for(page_of, call, supervisor, admin):
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    page.locator("#transcript").get_by_text("I am so sorry about that.").click()
    page.keyboard.type("ge1\n")
    expect(page.get_by_role("status").first).to_contain_text("The next training learns from it")
    assert (Label.objects.get().tags, call.reviews.count()) == ({"empathy": "good"}, 0)

    page = page_of(admin)
    page.goto(current_version().series.get_absolute_url())
    page.keyboard.type("cSpoke softly\n\n")
    page.wait_for_url("**/spoke_softly/")
    titles = [criterion.title for criterion in current_version().series.working.criteria]
    assert titles.count("Spoke softly") == 1


def test_the_queue_takes_every_key(page_of, agent, supervisor):
    a, b, c = scored_call(agent, POOR_CALL).pk, scored_call(agent).pk, scored_call(agent).pk
    page = page_of(supervisor)
    page.goto("/queue/?show=all")
    page.keyboard.type("jjjKKjJz")
    expect(page.get_by_role("status")).to_contain_text("was moved down")
    rows = page.locator("tr[data-call]").evaluate_all("rows => rows.map(row => +row.dataset.call)")
    assert (rows, Reranking.objects.count()) == ([c, a, b], 2)
    page.keyboard.type("d30\n")
    expect(page.get_by_role("status")).to_contain_text("for 30 minutes")


def test_a_typed_filter_waits_for_enter_and_a_clicked_one_does_not(page_of, call, supervisor):
    page = page_of(supervisor)
    page.goto("/reports/criteria/?table=1&until=2026-03-20")
    page.get_by_label("From").focus()
    page.keyboard.type("03032026\n")
    page.wait_for_url("**/reports/criteria/*since=2026-03-03*")
    page.locator("[name=agent]").select_option(label="Dana Reyes")
    page.wait_for_url(f"**/*agent={call.agent_id}*")


def test_a_writer_sees_what_will_be_masked_before_it_is_saved(page_of, call, supervisor):
    fill_in(call, supervisor)
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    page.keyboard.type("cHer PIN is 4821\n")
    # It must not leave the comment behind.
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Not saved yet")).to_be_visible()
    expect(page.locator("output")).to_contain_text("“4821” as [PIN]")
    expect(page.get_by_label("Comment", exact=True)).to_have_value("Her PIN is 4821")
    assert not call.reviews.drafts().get().comments.exists()
    page.keyboard.type("c\n")
    expect(page.locator("#comments")).to_contain_text("Her PIN is [PIN]")
    expect(page.locator("output")).to_have_count(0)
    expect(page.get_by_text("Not saved yet")).to_have_count(0)


def test_each_change_to_a_transcript_builds_on_the_last(page_of, call, supervisor):
    before = call.utterances.first()
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    page.keyboard.press("ArrowDown")
    page.keyboard.type("t Yes.\nt No.\nwwq")
    page.wait_for_url("**/queue/*")
    after = call.utterances.first()
    assert (after.text, after.speaker) == (f"{before.text} Yes. No.", before.speaker)


def test_a_link_waits_for_a_refresh_and_is_then_followed(page_of, call, supervisor):
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    page.keyboard.press("w")
    page.get_by_role("link", name="Disputes").click()
    page.wait_for_url("**/disputes/")
