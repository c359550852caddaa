import base64
import json
from io import StringIO

import pytest
from django.core.management import call_command

from callqa.calls.models import Call
from callqa.intake.details import Details
from callqa.judge.backends import Local
from callqa.scoring import files as scoring
from ml.errors import ModelUnavailable
from ml.reader.reading import ReaderUnavailable
from tests.callqa.intake.samples import EMPTY_WAV, wav
from tests.factories import GOOD_CALL, SHORT_RECORDING
from tests.reader import MANAGER, PROMISE


def test_score_prints_each_file_in_order_and_exits_1_if_one_failed(db, tmp_path):
    (tmp_path / "b.wav").write_bytes(EMPTY_WAV)
    (tmp_path / "c.txt").write_text(GOOD_CALL)
    files = [str(SHORT_RECORDING), str(tmp_path / "b.wav"), str(tmp_path / "c.txt")]
    printed = StringIO()
    with pytest.raises(SystemExit, match="1"):
        call_command("score", *files, "--json", stdout=printed)
    heard, broken, typed = map(json.loads, printed.getvalue().splitlines())
    assert [heard["file"], broken["file"], typed["file"]] == files
    assert heard["duration"] == pytest.approx(21.5, abs=0.5)
    named = heard["utterances"][heard["answers"]["agent_name"]["evidence"][0]]
    assert (named["speaker"], "name is" in named["text"]) == ("agent", True)
    assert broken["error"].endswith("b.wav holds no audio (44 bytes)")
    assert (typed["utterances"][0]["start"], typed["answers"]["no_dead_air"]["answer"]) == (
        None,
        "na",
    )
    assert not Call.objects.exists()


def test_what_cannot_be_scored_gives_an_error_and_the_rest_go_on(tmp_path, monkeypatch):
    def unavailable():
        raise ModelUnavailable("The speech model x cannot be loaded")

    monkeypatch.setattr(scoring, "transcriber", unavailable)
    (tmp_path / "a.wav").write_bytes(wav(1))
    (tmp_path / "c.txt").write_text(GOOD_CALL)
    paths = [tmp_path / name for name in ("a.wav", "gone.wav", ".", "c.txt")]
    unheard, gone, folder, typed = scoring.dialogues_in(paths, Details())
    assert str(unheard).startswith("cannot be transcribed. The speech model x cannot be loaded.")
    assert (str(gone)[:12], str(folder)[:11]) == ("is not there", "is a folder")
    assert typed.utterances


def test_a_vcon_that_holds_only_audio_is_transcribed(tmp_path, listener, monkeypatch):
    monkeypatch.setattr(scoring, "transcriber", lambda: listener)
    body = base64.urlsafe_b64encode(wav(1)).decode()
    vcon = {"parties": [], "dialog": [{"type": "recording", "body": body}]}
    (tmp_path / "a.vcon").write_text(json.dumps(vcon))
    (dialogue,) = scoring.dialogues_in([tmp_path / "a.vcon"], Details())
    assert dialogue.utterances[1].text == "It is [PIN]."
    assert not listener.heard[0].paths[0].exists()


def scored(tmp_path, transcript):
    (tmp_path / "a.txt").write_text(transcript)
    printed, warned = StringIO(), StringIO()
    call_command("score", tmp_path / "a.txt", "--json", stdout=printed, stderr=warned)
    return json.loads(printed.getvalue()), warned.getvalue()


def test_score_gives_the_readers_answers_and_alerts(tmp_path):
    result, _ = scored(tmp_path, f"{GOOD_CALL}\nAgent: {PROMISE}\nCustomer: {MANAGER}")
    assert (result["answers"]["no_misleading"]["answer"], result["score"]) == ("no", 60)
    (line,) = result["answers"]["no_misleading"]["evidence"]
    assert (result["utterances"][line]["text"], result["alerts"]) == (PROMISE, ["complaint"])


def test_score_says_what_the_call_was_about(tmp_path):
    result, _ = scored(tmp_path, GOOD_CALL)
    assert result["reason"] == "I was charged twice this month and I am upset about it."
    assert "Done: “I have refunded the second charge" in result["summary"]
    assert result["mood"]["end"] == "positive"


def test_without_its_reader_score_says_so_and_passes_nothing(tmp_path, monkeypatch):
    def unavailable(*_):
        raise ReaderUnavailable("The model x cannot be loaded.")

    monkeypatch.setattr(Local, "load", unavailable)
    result, warned = scored(tmp_path, GOOD_CALL)
    assert (result["score"], result["answers"]["courteous"]["answer"]) == (None, "unsure")
    assert result["doubt"] == "the call has not been read yet"
    assert "The model x cannot be loaded. Answers that need the reader are unsure." in warned
