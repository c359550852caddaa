import av
import numpy as np
import pytest
from django.urls import reverse

from callqa.calls.files import playback_of, store_playback
from callqa.calls.models import Call
from callqa.refusal import Refusal
from callqa.reviews.reviewing import save_answer, submit_review
from callqa.reviews.transcript_edits import correct_text, mask_words, set_speaker, swap_speakers
from ml.dialogue import Speaker
from tests.factories import (
    GOOD_CALL,
    SHORT_RECORDING,
    SWEARING_CALL,
    fill_in,
    reviewed,
    scored_call,
    work,
)


def answers(call):
    return call.reviews.get().values


def test_swapping_speakers_assesses_again_and_keeps_the_reviewers_answers(agent, supervisor):
    backwards = GOOD_CALL.replace("Agent:", "X:").replace("Customer:", "Agent:")
    call = scored_call(agent, backwards.replace("X:", "Customer:"))
    save_answer(call, supervisor, "empathy", "no")
    assert answers(call)["agent_name"] == "no"
    swap_speakers(call, supervisor)
    work()
    assert (answers(call)["agent_name"], answers(call)["empathy"]) == ("yes", "no")


def test_a_review_waits_for_the_changed_transcript_to_be_assessed(call, supervisor):
    fill_in(call, supervisor)
    swap_speakers(call, supervisor)
    with pytest.raises(Refusal, match="assessed again"):
        submit_review(call, supervisor)


def test_a_stretch_that_is_not_this_agents_does_not_count_against_them(agent, supervisor):
    call = scored_call(agent, SWEARING_CALL)
    lines = call.utterances.all()
    set_speaker(lines[7], lines[6], Speaker.OTHER, supervisor)
    work()
    assert answers(call)["no_profanity"] == "yes"
    assert call.utterances.filter(speaker="other").count() == 2


def test_naming_one_line_of_an_unknown_voice_names_them_all(call, supervisor):
    for speaker in ("agent", "customer"):
        call.utterances.filter(speaker=speaker).update(speaker="unknown", voice=speaker[0])
    first = call.utterances.first()
    set_speaker(first, first, Speaker.AGENT, supervisor)
    assert set(call.utterances.values_list("voice", "speaker")) == {
        ("a", "agent"),
        ("c", "unknown"),
    }


def test_a_correction_keeps_the_transcribers_words_and_changes_the_answer(agent, supervisor):
    call = scored_call(agent, GOOD_CALL.replace("my name is Dana", "mine aim stain a"))
    line = call.utterances.first()
    correct_text(line, "Hello", supervisor)
    correct_text(line, "Hello,  my name is Dana.", supervisor)
    work()
    line.refresh_from_db()
    assert line.text == "Hello, my name is Dana."
    assert line.original_text.endswith("mine aim stain a.")
    assert answers(call)["agent_name"] == "yes"


def test_a_correction_is_redacted_like_any_other_text(call, supervisor):
    correct_text(call.utterances.all()[5], "It is 4111 1111 1111 1111.", supervisor)
    assert not call.utterances.filter(text__contains="4111")


def test_masking_a_reviewed_call_keeps_its_evidence_on_the_same_words(call, supervisor):
    def evidence():
        pk, start, end = call.prefills.get().answers["agent_name"]["evidence"][0]
        return call.utterances.get(pk=pk).text[start:end]

    review, before = reviewed(call, supervisor), evidence()
    mask_words(call.utterances.first(), 0, len("Good morning"), supervisor)
    work()
    assert call.utterances.first().text.startswith("[redacted], thank you")
    assert evidence() == before
    assert call.reviews.submitted().get().score == review.score


def test_masked_words_cannot_be_heard_at_any_time(call, supervisor, client_of):
    def loudness_of_the_first_line():
        with playback_of(call).open().file as file, av.open(file) as container:
            frames = [f.to_ndarray() for f in container.decode(audio=0) if 0.5 < f.time < 3.5]
        return np.abs(np.hstack(frames)).max()

    store_playback(call, [SHORT_RECORDING], [])
    Call.objects.update(has_audio=True, recording_state="stored")
    assert loudness_of_the_first_line() > 0.1
    mask_words(call.utterances.first(), 0, 4, supervisor)
    url = reverse("calls:audio", args=[call.pk])
    assert client_of(supervisor).get(url).status_code == 404
    work()
    assert client_of(supervisor).get(url).status_code == 200
    assert loudness_of_the_first_line() < 0.001


def test_masking_a_corrected_word_silences_that_word_and_not_its_line(call, supervisor):
    said = ["Good", "morning", "to", "you", "Mrs", "Smut", "and", "welcome", "to", "Acme."]
    words = [[word, at, at + 0.9] for at, word in enumerate(said)]
    call.utterances.filter(position=0).update(text=" ".join(said), words=words, end=10)
    Call.objects.update(has_audio=True, recording_state="stored")
    text = " ".join(said).replace("Smut", "Smart")
    correct_text(call.utterances.first(), text, supervisor)
    mask_words(call.utterances.first(), text.index("Smart"), text.index(" and"), supervisor)
    ((start, end),) = Call.objects.get().awaiting_mute
    assert 3 < start <= 5 < 5.9 <= end < 8
