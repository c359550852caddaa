"""What is done around the speech model: its failures, its hints, and what it finds out."""

from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from callqa.calls.files import originals_of
from callqa.calls.models import Call, Source
from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.models import Import
from callqa.jobs.models import Job
from callqa.scoring.hints import known_prompts
from ml.dialogue import RECORDED, Dialogue, Speaker, Utterance
from ml.errors import ModelUnavailable, ServerBusy, UnknownLanguage
from tests.callqa.intake.samples import wav
from tests.factories import work
from tests.ml.redaction.test_keypad import keyed
from tests.ml.speech.sounds import silence, write_wav

SWAPPED = (
    Utterance(Speaker.AGENT, "Thank you for calling, how can I help you?", 0, 3, voice="right"),
    Utterance(Speaker.CUSTOMER, "I would like to pay my bill.", 4, 6, voice="left"),
)


@pytest.fixture
def take(db, tmp_path):
    def take_recordings(count, source=None):
        for _ in range(count):
            number = Call.objects.count()
            path = tmp_path / f"call-{'abcdefghijklmnop'[number]}.wav"
            path.write_bytes(wav(10 + number))
            take_in(Import.objects.create(title="Test", source=source), path, Details())

    return take_recordings


def hearing(*lines):
    return lambda recordings, _: enumerate([Dialogue(lines, 10)] * len(recordings))


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (ModelUnavailable("The speech model cannot be loaded."), "huggingface.co"),
        (UnknownLanguage("does not seem to be in English"), ".wav does not seem"),
    ],
)
def test_a_recording_is_kept_when_its_model_is_at_fault(take, listener, error, advice):
    take(2)
    listener.transcribe = lambda *_: [(0, error), (1, Dialogue(SWAPPED, 10))]
    work()
    failed, other = Call.objects.order_by("state")
    assert (failed.state, len(originals_of(failed)), other.state) == ("failed", 1, "ready")
    assert advice in failed.error


def test_a_busy_server_is_waited_for_however_often_it_asks(take, listener, monkeypatch):
    def busy(*_):
        asked.append(1)
        raise ServerBusy("The server is busy.", 900)

    asked, jobs = [], Job.objects.filter(name="scoring.transcribe")
    take(3)
    # One that has failed before is not in the others' batch, and must wait all the same.
    jobs.filter(pk=jobs.latest("pk").pk).update(attempts=1)
    with monkeypatch.context() as patched:
        patched.setattr(listener, "transcribe", busy)
        for _ in range(6):
            work()
            assert not jobs.filter(run_at__lt=timezone.now() + timedelta(seconds=800)).exists()
            jobs.update(run_at=timezone.now())
    assert len(asked) == 6
    assert jobs.earliest("pk").error == "The server is busy. It will be asked again."
    work()
    assert [call.state for call in Call.objects.all()] == ["ready"] * 3


def test_the_rubrics_forbidden_phrases_are_heard_again(take, listener):
    take(1)
    work()
    [recording] = listener.heard
    assert recording.accuses("That's fucked.")
    assert not recording.accuses("That's booked. Thank you for calling.")


def test_prompts_are_learned_from_earlier_calls_unless_agents_say_them_too(take, listener):
    slogan, notice = "Oakfield, the bank that listens.", "This call may be recorded."
    prompts = [Utterance(Speaker.OTHER, text, 0, 1, voice=RECORDED) for text in (slogan, notice)]
    listener.transcribe = hearing(*prompts, Utterance(Speaker.AGENT, notice, 2, 3))
    for expected in (set(), {"oakfield the bank that listens"}):
        take(1)
        work()
        assert known_prompts() == expected


def test_the_admin_is_told_once_of_a_source_that_is_mostly_swapped(take, listener, admin, tmp_path):
    channels = {"inbound_channel": "left", "outbound_channel": "left"}
    source = Source.objects.create(name="Head office", location=str(tmp_path), **channels)
    listener.transcribe = hearing(*SWAPPED)
    told = admin.notices.filter(path=source.get_absolute_url())
    for count, notices in ((2, 0), (1, 1), (1, 1)):
        take(count, source)
        work()
        assert told.count() == notices
    assert "In 3 of the last 3 the agent is on the right, not the left" in told.get().text


@pytest.fixture
def keypad_call(db, tmp_path):
    write_wav(tmp_path / "a.wav", np.concatenate([silence(3), keyed("4821")[0], silence(4)]))
    (tmp_path / "a.vtt").write_text(
        "WEBVTT\n\n00:00.000 --> 00:02.000\n<v Agent>Please use your keypad.\n\n"
        "00:06.000 --> 00:07.000\n<v Customer>Done.\n\n"
        "00:07.000 --> 00:09.000\n<v Agent>Thank you.\n"
    )
    batch = Import.objects.create(title="Test")
    return lambda name: take_in(batch, tmp_path / name, Details())


def test_a_transcript_sent_after_its_recording_still_shows_the_keypad(keypad_call, listener):
    listener.transcribe = hearing(
        Utterance(Speaker.AGENT, "Please use your key pad.", 0, 2),
        Utterance(Speaker.CUSTOMER, "[keypad]", 3.2, 4.7),
        Utterance(Speaker.AGENT, "Thank you.", 7, 9),
    )
    for name in ("a.wav", "a.vtt"):
        keypad_call(name)
        work()
    assert list(Call.objects.get().utterances.values_list("speaker", "start", "text")) == [
        ("agent", 0, "Please use your keypad."),
        ("customer", 3.2, "[keypad]"),
        ("customer", 6, "Done."),
        ("agent", 7, "Thank you."),
    ]


def test_a_transcript_sent_before_its_recording_shows_where_keys_were_pressed(keypad_call):
    keypad_call("a.vtt")
    work()
    keypad_call("a.wav")
    ids = set(Call.objects.get().utterances.values_list("pk", flat=True))
    work()
    call = Call.objects.get()
    assert list(call.utterances.values_list("position", "speaker", "text")) == [
        (0, "agent", "Please use your keypad."),
        (1, "customer", "[keypad]"),
        (2, "customer", "Done."),
        (3, "agent", "Thank you."),
    ]
    assert ids < set(call.utterances.values_list("pk", flat=True))
    assert (call.state, call.has_sent_transcript) == ("ready", True)
