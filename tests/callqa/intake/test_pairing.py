import base64
import json
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.calls.files import originals_of
from callqa.calls.models import Call
from callqa.reviews.holds import hold
from callqa.reviews.transcript_edits import mask_words
from tests.callqa.intake.samples import CARD_CALL, CARD_CAPTIONS, audible_seconds, wav
from tests.factories import work

# A line that ends in a secret is silenced up to the next, in case its last word runs over.
ALL_BUT_THE_CARD = [0, 1, 2, 3, 8, 9]


def test_a_timed_transcript_mutes_its_recording_and_nothing_is_transcribed(upload, listener):
    page = upload({"a.wav": wav(10), "a.vtt": CARD_CAPTIONS}, external_id="A-17")
    work()
    call = Call.objects.get()
    assert (listener.heard, audible_seconds(call), originals_of(call)) == ([], ALL_BUT_THE_CARD, ())
    assert page.context["batch"].tally()["imported"] == 2


def test_a_recording_that_comes_later_loses_what_was_masked_by_hand(take, listener, supervisor):
    call = take("text/a.wav.vtt", CARD_CAPTIONS).call
    work()
    last = call.utterances.last()
    mask_words(last, last.text.index("Zebedee"), len(last.text), supervisor)
    assert take("sound/a.wav", wav(10)).call == call
    work()
    assert audible_seconds(call) == [0, 1, 2, 3]


def test_a_transcript_that_comes_later_replaces_callqas_own(take, listener):
    call = take("20270102-091400.wav", wav(10)).call
    work()
    take("20270102-091400.vtt", CARD_CAPTIONS)
    work()
    assert Call.objects.get().state == "ready"
    assert call.utterances.get(position=1).text == "It is [card number]."
    assert audible_seconds(call) == [0, 1, 8, 9]


def test_a_transcript_never_replaces_one_that_is_being_reviewed(take, listener, agent, supervisor):
    call = take("a.wav", wav(10), agent=agent, external_id="A-17").call
    work()
    hold(call, supervisor)
    assert take("a.vtt", CARD_CAPTIONS, external_id="A-17").outcome == "duplicate"
    assert call.utterances.first().text == "What is your PIN?"


@pytest.mark.parametrize(
    ("name", "transcript", "seconds"),
    [
        ("a.txt", CARD_CALL, 10),
        ("a.vtt", CARD_CAPTIONS.replace("4111 1111 1111 1111", "[PII]"), 10),
        ("a.vtt", CARD_CAPTIONS, 40),
        ("a.vtt", CARD_CAPTIONS.replace("Customer", "Agent"), 10),
    ],
    ids=["no times", "masked by its vendor", "covers only the start", "one party"],
)
def test_audio_is_heard_where_its_transcript_cannot_place_the_secrets(
    take, listener, name, transcript, seconds
):
    call = take(name, transcript).call
    take("a.wav", wav(seconds))
    work()
    assert {1, 2} & set(audible_seconds(call)) == {1}
    assert call.utterances.first().text.startswith("Thank you for calling")


def test_files_of_one_name_pair_within_their_own_folder(collect, listener):
    other = CARD_CAPTIONS.replace("Zebedee", "Sam")
    collect({"mon/1.vtt": CARD_CAPTIONS, "tue/1.vtt": other})
    collect({"mon/1.wav": wav(10), "tue/1.wav": wav(11)})
    lengths = dict(Call.objects.values_list("file_name", "duration"))
    assert lengths == {"mon/1.vtt": 10, "tue/1.vtt": 11}


def test_a_common_name_pairs_neither_across_days_nor_folders_nor_senders(take, admin, supervisor):
    take("call.vtt", CARD_CAPTIONS)
    Call.objects.update(received_at=timezone.now() - timedelta(days=1))
    take("call.wav", wav(1))
    take("monday/1.txt", CARD_CALL)
    take("tuesday/1.wav", wav(2))
    take("recording.txt", "Agent: Hello.", by=supervisor)
    take("recording.wav", wav(3), by=admin)
    assert Call.objects.count() == 6


def test_a_unique_name_pairs_whoever_sends_it_and_whenever(take, admin):
    call = take("monday/01cefd6f5c044a6f.txt", CARD_CALL).call
    Call.objects.update(received_at=timezone.now() - timedelta(days=30))
    assert take("01cefd6f5c044a6f.wav", wav(1), by=admin).call == call


def test_another_calls_transcript_never_replaces_what_was_heard(take, listener):
    call = take("recording.wav", wav(10)).call
    work()
    assert take("recording.txt", "Agent: Good morning.\nCustomer: Hello there.").call != call


def test_files_of_different_agents_are_different_calls(take, admin, agent, teammate):
    take("call.txt", CARD_CALL, agent_label=agent.username)
    take("call.wav", wav(1), agent_label=teammate.username)
    take("one.wav", wav(2), agent=agent, external_id="17")
    take("other.wav", wav(3), by=admin, agent=teammate, external_id="17")
    assert Call.objects.count() == 4


@pytest.mark.parametrize("order", [1, -1], ids=["transcript first", "audio first"])
def test_an_untimed_transcript_takes_its_times_from_what_was_heard(order, take, listener):
    files = [("a.txt", "Agent: What is your PIN?\nCustomer: It is 4821."), ("a.wav", wav(10))]
    for file in files[::order]:
        call = take(*file).call
        work()
    assert [line.start for line in call.utterances.all()] == [0, 2]


def test_a_file_for_each_party_is_one_call_even_across_scans(collect, source, listener):
    source.pattern = "freepbx"
    name = "exten-201-2025550143-20270102-091400-1798881240.17"
    collect({f"{name}-out.wav": wav(10)})
    assert (source.imports.get().tally()["waiting"], listener.heard) == (1, [])
    collect({f"{name}-in.wav": wav(10, pitch=300)})
    (heard,) = listener.heard
    assert ([p.name for p in heard.paths], heard.agent_channel) == (
        ["left.wav", "right.wav"],
        "right",
    )
    assert Call.objects.get().external_id == "1798881240.17"
    assert [batch.tally()["imported"] for batch in source.imports.all()] == [1, 1]


def test_a_half_can_go_on_alone_and_still_be_joined_later(upload, client, listener):
    batch = upload({"a_caller.wav": wav(10)}).context["batch"]
    client.post(reverse("intake:retry_file", args=[batch.pk, batch.files.get().pk]))
    work()
    assert batch.tally()["imported"] == 1
    upload({"a_agent.wav": wav(10, pitch=300)})
    work()
    assert [len(recording.paths) for recording in listener.heard] == [1, 2]
    call = Call.objects.get()
    assert (call.state, call.utterances.count(), originals_of(call)) == ("ready", 2, ())


def test_a_stereo_file_is_whole_whatever_it_is_called(take):
    assert take("angry_customer.wav", wav(1, channels=2)).call.sound == "whole"


def test_a_vcon_gives_its_recording_once(take, listener):
    body = base64.urlsafe_b64encode(wav(10)).decode()
    vcon = {"parties": [], "dialog": [{"type": "recording", "body": body, "encoding": "base64url"}]}
    assert [take("a.vcon", json.dumps(vcon)).outcome for _ in "12"] == ["imported", "duplicate"]
    work()
    assert Call.objects.get().has_audio


def test_a_table_of_utterances_gives_a_call_each_which_their_audio_joins(take, listener):
    table = "Call id,Speaker,Text,Start\nA,Agent,Hello.,0\nB,Agent,Hello.,0\nC,Agent,Hello.,soon\n"
    file = take("chats.csv", table)
    assert file.reason == "2 calls; 1 left out."
    assert file.problems[0].startswith("chats.csv, row 4:")
    assert take("B.wav", wav(3)).call.external_id == "B"
    assert take("chats.csv", table).outcome == "duplicate"
    assert Call.objects.count() == 2
