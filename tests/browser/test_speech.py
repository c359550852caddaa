from playwright.sync_api import expect

from callqa.reviews.transcript_edits import correct_text
from tests.factories import scored_call


def test_an_admin_removes_a_learned_name_and_asks_for_a_run(page_of, admin, agent, supervisor):
    for _ in range(3):
        line = scored_call(agent, "Agent: This is Firmway, home of Zen tricks.").utterances.get()
        correct_text(line, "This is Fernway Energy, home of Zyntrex.", supervisor)
    page = page_of(admin)
    page.get_by_role("link", name="Models", exact=True).click()
    page.get_by_role("link", name="tuned on corrected lines").click()
    page.get_by_role("button", name="Remove Zyntrex").click()
    expect(page.get_by_role("button", name="Put back Zyntrex")).to_be_visible()
    expect(page.get_by_role("button", name="Remove Fernway Energy")).to_be_visible()
    page.get_by_role("button", name="Tune now").click()
    expect(page.get_by_text("Waiting for its turn")).to_be_visible()
