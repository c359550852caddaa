from datetime import timedelta
from itertools import count

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.calls.dialogues import store_dialogue
from callqa.calls.files import playback_of
from callqa.calls.models import Call
from callqa.erasure.erasing import Subject, erase
from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.models import Import
from callqa.jobs.models import Job, Lane
from callqa.jobs.queue import enqueue
from callqa.jobs.registry import kinds
from callqa.jobs.worker import run_pending
from callqa.learning import speech_schedule, speech_training
from callqa.learning.gate import is_held_out
from callqa.learning.models import Run
from callqa.scoring import transcription
from callqa.trained.models import ModelKind, ModelVersion, current
from callqa.trained.versions import keep, make_current
from callqa.tuning import vocabulary
from callqa.tuning.tuned import version_in_use
from ml.dialogue import Dialogue, Speaker, Utterance
from ml.speech.playback import write_playback
from ml.speech.tuning.adapter import Origin
from tests.factories import SHORT_RECORDING

# The agent's side of the short recording. Whisper spells the name Dana.
LINES = [
    (0.42, 5.39, "Thank you for calling Parcel Lane, my name is Dayna. How can I help you today?"),
    (9.83, 11.9, "The depot closes at 6 this evening."),
    (12.1, 14.69, "Is there anything else I can help you with?"),
    (17.45, 20.66, "Thank you for calling. Have a nice day. Goodbye."),
]


@pytest.fixture(scope="module")
def playback(tmp_path_factory):
    write_playback([SHORT_RECORDING], path := tmp_path_factory.mktemp("sound") / "playback.mp3")
    return path.read_bytes()


@pytest.fixture
def calls(db, playback, monkeypatch, settings, tmp_path):
    """Three corrected calls to learn from, and one that is held out. That is made enough."""
    settings.MEDIA_ROOT = tmp_path / "files"
    for name in ("MIN_LINES", "MIN_HELD_OUT_LINES", "MIN_HELD_OUT_CALLS"):
        monkeypatch.setattr(speech_training, name, 1)
    taught = filter(lambda pk: not is_held_out(pk), count(1000))
    lines = tuple(Utterance(Speaker.AGENT, text, *times, voice="left") for *times, text in LINES)
    made = []
    for pk in (next(taught), next(taught), next(taught), next(filter(is_held_out, count(1000)))):
        call = Call.objects.create(pk=pk, fingerprint=pk, has_audio=True, agent_channel="left")
        store_dialogue(call, Dialogue(lines, 21.5), "whisper")
        heard = LINES[0][2].replace("Dayna", "Dana")
        call.utterances.filter(position=0).update(original_text=heard)
        playback_of(call).write_bytes(playback)
        made.append(call)
    yield made
    transcription.transcriber.cache_clear()


@pytest.fixture
def version(db, settings):
    made = keep(ModelKind.SPEECH, Origin(settings.SPEECH_MODEL, "en", "digest").save, calls=[1])
    make_current(made)
    return made


def tune_now(client):
    client.post(reverse("tuning:tune"))
    run_pending([Lane.SLOW])
    return Run.objects.filter(kind=ModelKind.SPEECH).first()


def test_whisper_learns_a_name_and_forgets_it_with_an_erased_call(
    calls, admin, client_of, settings, monkeypatch
):
    monkeypatch.setattr(vocabulary, "MOST_TERMS", 0)
    monkeypatch.setattr("ml.speech.tuning.training.LEARNING_RATE", 2e-3)
    run = tune_now(client_of(admin))
    assert (run.outcome, run.data["corrected lines"]) == ("promoted", 3), run.measured
    assert run.figures[0].current < run.figures[0].candidate == 1
    assert {lesson.call for lesson in run.version.lessons.all()} == {c.pk for c in calls[:3]}
    suffixes = {path.suffix for path in run.version.folder.iterdir()}
    assert suffixes == {".json", ".safetensors"}
    assert not Job.objects.filter(name="scoring.reassess").exists()

    new = take_in(Import.objects.create(), SHORT_RECORDING, Details()).call
    run_pending([Lane.SPEECH])
    new.refresh_from_db()
    assert new.transcriber == "openai/whisper-tiny.en, tuned 1"
    said = " ".join(line.text for line in new.utterances.all())
    assert "name is Dayna" in said
    assert "six this evening" in said.replace("6", "six")

    monkeypatch.setattr(speech_training, "MIN_LINES", 3)
    erase(Subject(call=calls[0].pk), 1, admin)
    enqueue("learning.train_if_due")
    run_pending([Lane.QUICK])
    Run.objects.update(finished_at=timezone.now() - timedelta(days=1))
    assert speech_schedule.is_due()
    assert "Version 1 was deleted" in speech_training.tune_speech().reason
    assert not ModelVersion.objects.filter(kind=ModelKind.SPEECH).exists()
    assert transcription.current_transcriber().name == "openai/whisper-tiny.en"
    assert list((settings.HOME / "tuned-speech").iterdir()) == []


class Hears:
    def __init__(self, *texts):
        self.lines = tuple(Utterance(Speaker.AGENT, text, voice="left") for text in texts)

    def transcribe(self, recordings):
        return [(at, Dialogue(self.lines)) for at in range(len(recordings))]


@pytest.fixture
def untrained(monkeypatch):
    """Stands in for training. The new model hears the texts that it is given."""

    def hearing(*texts, meanwhile=lambda: None):
        def tune(model, language, examples, adapter, progress):
            adapter.mkdir()
            meanwhile()

        old = Hears(LINES[0][2].replace("Dayna", "Dana"), *(text for *_, text in LINES[1:]))
        monkeypatch.setattr(speech_training.training, "tune", tune)
        monkeypatch.setattr(speech_training, "merge", lambda *_: None)
        monkeypatch.setattr(speech_training, "current_transcriber", lambda: old)
        monkeypatch.setattr(speech_training, "load_transcriber", lambda *_, **__: Hears(*texts))
        return speech_training.tune_speech()

    return hearing


def test_a_model_that_mends_the_name_and_drops_other_speech_is_not_used(calls, untrained):
    run = untrained(LINES[0][2], "Thank you for calling.")
    assert (run.outcome, current(ModelKind.SPEECH)) == ("worse", None)
    assert "other speech worse" in run.reason


def test_a_call_that_is_erased_during_a_run_marks_its_model(calls, untrained, admin):
    texts = [text for *_, text in LINES]
    untrained(*texts, meanwhile=lambda: erase(Subject(call=calls[0].pk), 1, admin))
    assert current(ModelKind.SPEECH).needs_retraining


def test_a_run_says_how_many_lines_it_lacks(calls, admin, client_of, monkeypatch):
    monkeypatch.setattr(speech_training, "MIN_LINES", 30)
    calls[0].utterances.filter(position=0).update(text="Thank you, [name].")
    Call.objects.filter(pk=calls[1].pk).update(awaiting_mute=[[1, 2]])
    run = tune_now(client_of(admin))
    assert run.outcome == "too_little"
    assert "needs 30 corrected lines" in run.reason
    assert "It has 1, and 1 in 1." in run.reason


def test_a_run_starts_by_itself_on_enough_new_lines_and_then_rests(calls, untrained, monkeypatch):
    assert not speech_schedule.is_due()
    monkeypatch.setattr(speech_schedule, "ENOUGH_LINES", 4)
    enqueue("learning.train_if_due")
    run_pending([Lane.QUICK])
    assert speech_schedule.under_way().delete()
    untrained("Nothing.")
    Call.objects.update(received_at=timezone.now())
    assert not speech_schedule.is_due()
    Run.objects.update(finished_at=timezone.now() - timedelta(days=8))
    assert speech_schedule.is_due()
    Run.objects.update(started_at=timezone.now())
    assert not speech_schedule.is_due()


def test_an_admin_rolls_back_to_the_untuned_model_and_forward_again(
    either_storage, version, admin, client_of
):
    client = client_of(admin)
    assert "with tuned version 1" in client.get(reverse("tuning:speech")).text
    assert reverse("tuning:use_untuned") in client.get(reverse("learning:models")).text
    client.post(reverse("tuning:use_untuned"))
    assert version_in_use() is None
    page = client.post(reverse("learning:use", args=[version.pk]), follow=True).text
    assert "New recordings" in page
    assert version_in_use() == version


@pytest.mark.parametrize("lane", [Lane.SPEECH, Lane.SLOW])
def test_a_machine_that_hears_or_tunes_keeps_only_the_copy_in_use(lane, version, settings):
    copies = settings.HOME / "tuned-speech"
    for name in (version.storage_key.hex, "of an erased call"):
        (copies / name).mkdir(parents=True)
    for name, kind in kinds().items():
        if name.startswith("tuning.") and kind.every and kind.lane == lane:
            enqueue(name)
    run_pending([lane])
    assert [copy.name for copy in copies.iterdir()] == [version.storage_key.hex]
    (copies / version.storage_key.hex).rmdir()


def test_a_version_is_not_used_with_another_model(version, settings, admin, client_of):
    settings.SPEECH_MODEL = "openai/whisper-base.en"
    assert version_in_use() is None
    assert "was tuned for another model" in client_of(admin).get(reverse("tuning:speech")).text


def test_calls_are_heard_untuned_if_the_weights_changed_under_a_version(version, caplog):
    assert transcription.current_transcriber().name == "openai/whisper-tiny.en"
    assert "have changed since it was tuned" in caplog.text
    transcription.transcriber.cache_clear()


@pytest.mark.parametrize(
    ("setting", "words"), [("SPEECH_URL", "an outside service"), ("SPEECH_MODEL", "no weights in")]
)
def test_the_page_says_when_the_model_cannot_be_tuned(
    setting, words, calls, settings, tmp_path, admin, client_of, monkeypatch
):
    setattr(settings, setting, str(tmp_path))
    monkeypatch.setattr(speech_schedule, "ENOUGH_LINES", 1)
    page = client_of(admin).get(reverse("tuning:speech")).text
    assert words in page
    assert "Tune now" not in page
    assert (tune_now(client_of(admin)), speech_schedule.is_due()) == (None, False)
