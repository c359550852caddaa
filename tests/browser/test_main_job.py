"""From an empty installation to the agent's result, through the real server and its workers."""

import re

import pytest
from playwright.sync_api import expect

from tests.factories import PASSWORD, SHORT_RECORDING
from tests.ml.judge.samples import chat_server

FULLY_SCORED = "SELECT 1 FROM reviews_prefill WHERE model_versions != '{}' AND NOT awaits_reading"


@pytest.fixture(autouse=True)
def reader_server(installation):
    with chat_server() as server:
        installation.environment |= {"CALLQA_JUDGE_URL": server.url, "CALLQA_JUDGE_MODEL": "mock"}
        yield


def choose_password(page):
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.keyboard.press("Enter")


def position(page):
    return page.locator("audio").evaluate("audio => audio.currentTime")


def test_a_recording_is_uploaded_reviewed_and_seen_by_its_agent(new_page, installation):
    address = installation.serve().address
    page = new_page(address)
    page.goto(
        installation.wait_for(lambda: re.search(r"\S+first-admin\S+", installation.output))[0]
    )
    page.get_by_label("Name", exact=True).fill("Ada Quinn")
    page.get_by_label("Sign-in name").fill("ada")
    choose_password(page)

    page.get_by_text("Admin", exact=True).click()
    page.get_by_role("link", name="People", exact=True).click()
    page.get_by_role("link", name="Add a person").click()
    page.get_by_label("Name", exact=True).fill("Dana Reyes")
    page.get_by_label("Sign-in name").fill("dana")
    page.get_by_role("button", name="Save").click()
    invitation = page.locator("#invitation").input_value()

    page.get_by_role("link", name="Import", exact=True).click()
    page.locator("[type=file]").set_input_files(SHORT_RECORDING)
    page.get_by_label("Agent", exact=True).select_option(label="Dana Reyes")
    page.get_by_role("button", name="Upload").click()
    # Waiting for the starter models too, so that the form does not change under the reviewer.
    installation.wait_for(lambda: installation.query(FULLY_SCORED))
    page.get_by_role("link", name="Open the queue").click()
    page.get_by_role("link", name="Dana Reyes").click()

    waveform = page.get_by_role("slider")
    waveform.click(position={"x": waveform.bounding_box()["width"] / 2, "y": 20})
    assert position(page) == pytest.approx(10.7, abs=0.3)
    expect(page.locator(".transcript .playing")).to_contain_text("closes at")
    page.keyboard.press("c")
    page.keyboard.type("Offer the address too")
    page.keyboard.press("Enter")
    expect(page.locator("#comments")).to_contain_text("0:10")

    name = page.locator("[data-criterion=agent_name]")
    name.locator(".cue").first.click()
    page.wait_for_function("() => !document.querySelector('audio').paused")
    assert position(page) < 8
    name.get_by_label("No", exact=True).click()
    expect(name).to_contain_text("Machine said Yes")
    page.reload()
    expect(name.get_by_label("No", exact=True)).to_be_checked()

    while page.locator(".criterion:visible:not(:has(:checked))").count():
        page.keyboard.type("u1")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("Submitted short")
    score = re.search(r"score of (\d+)", page.get_by_role("status").inner_text())[1]
    assert int(score) < 100

    theirs = new_page(address)
    theirs.goto(invitation)
    choose_password(theirs)
    theirs.locator("#reviews .row-link").click()
    expect(theirs.locator("#total")).to_have_text(f"Reviewed {score}")
    expect(theirs.locator("[data-criterion=agent_name] > .badge")).to_have_text("No")
    expect(theirs.locator("#comments")).to_contain_text("Offer the address too")
    theirs.get_by_role("button", name="Play").click()
    theirs.wait_for_function("() => document.querySelector('audio').currentTime > 0.2")
