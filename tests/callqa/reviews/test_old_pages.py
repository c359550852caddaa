"""A change from a page that is out of date is refused, and the same from a new page is made."""

import pytest
from django.urls import reverse

from callqa.reviews.as_seen import line_version
from callqa.reviews.reviewing import reopen_review
from callqa.reviews.transcript_edits import correct_text, mask_words, swap_speakers
from tests.factories import reviewed


@pytest.fixture
def is_refused(call, client_of):
    def post(person, name, *arguments, **data):
        url = reverse(f"reviews:{name}", args=[call.pk, *arguments])
        return "Refused" in client_of(person).post(url, data)

    return post


@pytest.fixture
def shown(call, client_of):
    return lambda person: client_of(person).get(call.get_absolute_url()).context


def test_a_mask_never_lands_on_other_letters(call, supervisor, colleague, is_refused):
    line = call.utterances.first()
    words = {"utterance": line.pk, "start": 5, "end": 12}
    correct_text(line, "Hello, this is Dana.", supervisor)
    assert is_refused(colleague, "mask", seen=line_version(line), **words)
    line.refresh_from_db()
    assert line.text == "Hello, this is Dana."
    assert not is_refused(colleague, "mask", seen=line_version(line), **words)


def test_a_correction_never_restores_masked_words(call, supervisor, colleague, is_refused):
    line = call.utterances.first()
    mask_words(line, 0, 4, colleague)
    old = {"utterance": line.pk, "seen": line_version(line), "text": f"{line.text} Yes."}
    assert is_refused(supervisor, "correct_text", **old)
    assert call.utterances.first().text.startswith("[redacted]")


def test_speakers_are_not_swapped_back_from_an_old_page(call, supervisor, shown, is_refused):
    old = shown(supervisor)["speakers_seen"]
    swap_speakers(call, supervisor)
    assert is_refused(supervisor, "swap_speakers", speakers=old)
    assert not is_refused(supervisor, "swap_speakers", speakers=shown(supervisor)["speakers_seen"])


def test_nobody_acts_on_a_review_that_they_never_saw(call, agent, supervisor, shown, is_refused):
    reviewed(call, supervisor, greets="no")
    old = shown(agent)["seen"]
    reopen_review(call, supervisor, "Another listen")
    reviewed(call, supervisor, empathy="no")
    dispute = {"key": "greets", "wanted": "yes", "reason": "I did."}
    assert is_refused(agent, "acknowledge", seen=old)
    assert is_refused(agent, "contest", seen=old, **dispute)
    assert is_refused(supervisor, "action", "void", seen=old, reason="Wrong")
    assert not is_refused(agent, "acknowledge", seen=shown(agent)["seen"])
    assert not is_refused(agent, "contest", seen=shown(agent)["answers_seen"], **dispute)


def test_an_old_settings_form_does_not_undo_a_newer_save(admin, client_of):
    client, url = client_of(admin), reverse("live:escalation")
    form = {"automated": 2, "partly_automated": 0, "scheme": "L1"}
    form["seen"] = client.get(url).context["form"]["seen"].value()
    assert client.post(url, form | {"per_minute": 1}).status_code == 302
    assert "Someone has changed this" in client.post(url, form | {"per_minute": 9}).text
    assert client.get(url).context["form"]["per_minute"].value() == 1
