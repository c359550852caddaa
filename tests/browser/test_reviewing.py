from playwright.sync_api import expect

from callqa.reviews.models import Reranking
from tests.callqa.tags.factories import give_sound
from tests.factories import POOR_CALL, fill_in, scored_call, work


def listed(page):
    return page.locator("tr[data-call]").evaluate_all("rows => rows.map(row => +row.dataset.call)")


def test_the_queue_is_reranked_by_key_and_by_drag(page_of, agent, supervisor):
    a, b, c = scored_call(agent, POOR_CALL).pk, scored_call(agent).pk, scored_call(agent).pk
    page = page_of(supervisor)
    page.get_by_role("link", name="All", exact=True).click()
    page.wait_for_url("**show=all")
    page.keyboard.press("j")
    page.keyboard.press("J")
    expect(page.get_by_text("Moved down")).to_be_visible()
    assert listed(page) == [b, a, c]
    expect(page.locator(f"#call-{a}")).to_be_focused()

    page.locator(f"[data-call='{c}']").drag_to(page.locator(f"[data-call='{b}']"))
    expect(page.get_by_text("Moved up")).to_be_visible()
    assert listed(page) == [c, b, a]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Moved up", exact=True)).to_be_hidden()
    expect(page.get_by_role("status")).to_contain_text("was moved up")
    assert (listed(page), Reranking.objects.count()) == ([b, a, c], 1)


def test_a_transcript_is_mended_by_keyboard(page_of, call, supervisor):
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())

    def settle():
        expect(page.get_by_text("Assessing the changed transcript")).to_be_visible()
        work()
        expect(page.get_by_text("Assessing the changed transcript")).to_be_hidden()

    first = page.locator(".transcript li").first
    page.keyboard.press("ArrowDown")
    page.keyboard.press("t")
    page.get_by_label("What was said").fill("🙂 Hello there, Bluebird.")
    page.keyboard.press("Enter")
    settle()
    expect(page.locator("[data-criterion=agent_name]").get_by_label("No")).to_be_checked()

    page.locator(".transcript .text").evaluate_all(
        "([a, b]) => getSelection().setBaseAndExtent(a.firstChild, 16, b.firstChild, 3)"
    )
    page.on("dialog", lambda dialog: dialog.accept())
    expect(page.get_by_role("button", name="Mask words")).to_be_enabled()
    page.keyboard.press("m")
    settle()
    expect(first.locator(".text")).to_have_text("🙂 Hello there, [redacted]")
    expect(page.locator(".transcript .text").nth(1)).to_have_text(
        "[redacted] can I help you today?"
    )

    first.click()
    page.keyboard.press("r")
    settle()
    expect(first.locator(".who")).to_have_text("Customer")
    page.keyboard.press("w")
    settle()
    expect(first.locator(".who")).to_have_text("Agent")


def test_evidence_is_rejected_and_a_call_is_handed_over(page_of, call, supervisor, colleague):
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    name = page.locator("[data-criterion=agent_name]")
    name.get_by_label("Reject this evidence").click()
    expect(name.locator(".struck")).to_be_visible()

    page.get_by_text("Actions", exact=True).first.click()
    page.get_by_role("button", name="Hand over").click()
    page.get_by_label("Reviewer").select_option(label="Lena Fischer")
    page.get_by_label("Reason").fill("You know this customer")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Lena Fischer is reviewing this call")).to_be_visible()
    expect(page_of(colleague).get_by_text("handed to you")).to_be_visible()


def test_a_typed_comment_outlives_a_refusal_and_is_saved_once(page_of, call, supervisor):
    page = page_of(supervisor)
    page.goto(call.get_absolute_url())
    box = page.get_by_label("Comment", exact=True)
    box.fill("Warm tone")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Still to answer")).to_be_visible()
    expect(box).to_have_value("Warm tone")

    fill_in(call, supervisor)
    page.get_by_role("button", name="Submit and next").click()
    expect(page.get_by_text("differ from those on your page")).to_be_visible()
    expect(box).to_have_value("Warm tone")
    page.get_by_role("button", name="Submit and next").click()
    expect(page.get_by_text("No call is left")).to_be_visible()
    assert [comment.text for comment in call.reviews.get().comments.all()] == ["Warm tone"]
    page.goto(call.get_absolute_url())
    assert "Warm tone" not in page.evaluate("Object.values(sessionStorage)")


def test_skipping_silence_skips_only_what_is_silent(page_of, call, supervisor):
    give_sound(call)
    # One line's sound without its words, and another that is music.
    call.utterances.filter(position=1).update(start=9, end=9)
    call.utterances.filter(position=2).update(text="[music]")
    page = page_of(supervisor)
    with page.expect_response("**/peaks/**"):
        page.goto(call.get_absolute_url())
    page.locator("audio").evaluate(
        "audio => audio.onseeking = () => (window.jumps ??= []).push(audio.currentTime)"
    )
    page.keyboard.type("s]]]]] ")
    page.wait_for_function("() => window.jumps?.some((time) => time > 1)")
    assert 14 < max(page.evaluate("jumps")) < 15.5
