import io
import json
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import numpy as np
import pytest
from werkzeug.formparser import FormDataParser
from werkzeug.http import parse_options_header

from ml.errors import ModelUnavailable, ServerBusy
from ml.speech.audio import RATE
from ml.speech.recognition.endpoint import Endpoint
from ml.speech.recording import Recording
from ml.speech.transcriber import load_transcriber
from tests.ml.speech.sounds import greeting, silence, write_wav

TIMED = {
    "language": "english",
    "text": "Thank you. It's $1.50.",
    "words": [
        {"word": word, "start": 0.2 + n, "end": 1.2 + n}
        for n, word in enumerate(["Thank", "you", "It's", "1", "50"])
    ],
}


@pytest.fixture
def server():
    """Gives its `replies` in turn, and the last for ever. A reply of None comes too late."""
    state = SimpleNamespace(replies=[(200, TIMED)], requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            kind, options = parse_options_header(self.headers["Content-Type"])
            length = int(self.headers["Content-Length"])
            body = io.BytesIO(self.rfile.read(length))
            _, form, files = FormDataParser().parse(body, kind, length, options)
            seconds = len(files["file"].read()) / 2 / RATE
            sent = {"path": self.path, "key": self.headers["Authorization"], "seconds": seconds}
            state.requests.append(form.to_dict() | sent)
            reply = state.replies.pop(0) if len(state.replies) > 1 else state.replies[0]
            if reply is None:
                time.sleep(1.5)
                return
            with suppress(ConnectionError):
                self.send_response(reply[0])
                for header in dict(*reply[2:]).items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(json.dumps(reply[1]).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{http.server_port}/v1"
        yield state
        http.shutdown()


@pytest.fixture
def transcribe(server, tmp_path):
    def run(timeout=5, **options):
        path = write_wav(tmp_path / "a.wav", np.append(silence(20), greeting()))
        endpoint = Endpoint(server.url, "sk-test", timeout, retries=2, first_wait=0.01)
        transcriber = load_transcriber("whisper-1", tmp_path, endpoint=endpoint)
        [(_, dialogue)] = transcriber.transcribe([Recording((path,), **options)])
        return dialogue

    return run


def test_only_speech_is_sent_and_words_return_punctuated_on_the_calls_clock(server, transcribe):
    dialogue = transcribe(vocabulary=("Parcel Lane",))
    assert [u.text for u in dialogue.utterances] == ["Thank you.", "It's $1.50."]
    assert dialogue.utterances[1].start == pytest.approx(22.3, abs=0.3)
    sample, request = server.requests
    assert "language" not in sample
    assert (request["path"], request["key"]) == ("/v1/audio/transcriptions", "Bearer sk-test")
    assert (request["model"], request["language"]) == ("whisper-1", "en")
    assert "Parcel Lane" in request["prompt"]
    assert request["seconds"] < 6


def test_a_detected_language_is_given_as_its_code(transcribe):
    assert transcribe(language="").language == "en"


def test_a_busy_or_slow_server_is_tried_again(server, transcribe):
    server.replies = [(429, {}), None, (200, TIMED)]
    assert transcribe(timeout=1).utterances
    assert len(server.requests) == 4


@pytest.mark.parametrize("named", ["spanish", None])
def test_another_language_is_noticed_though_english_is_stated(server, transcribe, named):
    text = "Gracias por llamar al banco, ¿en qué le puedo ayudar?"
    server.replies = [(200, TIMED | {"text": text, "language": named})]
    assert transcribe().language == server.requests[-1]["language"] == "es"


def test_english_that_the_server_takes_for_welsh_stays_english(server, transcribe):
    server.replies = [(200, TIMED | {"language": "welsh"})]
    assert transcribe().language == "en"


def test_waits_that_the_server_names_are_kept_and_cost_no_retry(server, transcribe, monkeypatch):
    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    server.replies = [*[(429, {}, {"Retry-After": "21"})] * 4, (200, TIMED)]
    assert transcribe().utterances
    assert slept == [21] * 4


@pytest.mark.parametrize(
    ("status", "header", "seconds"),
    [(429, "900", 900), (503, "Fri, 01 Jan 2100 00:00:00 GMT", 6 * 3600), (429, "soon", 60)],
)
def test_a_long_wait_is_left_to_the_caller(server, transcribe, status, header, seconds):
    server.replies = [(status, {}, {"Retry-After": header})]
    with pytest.raises(ServerBusy) as busy:
        transcribe()
    assert busy.value.seconds == seconds


@pytest.mark.parametrize(
    ("reply", "cause", "requests"),
    [
        ((503, {}), "answered 503", 3),
        ((401, {}), "answered 401", 1),
        ((200, []), "did not", 1),
        ((200, {"text": 5}), "did not", 1),
        ((200, {"text": "Hi", "words": [{"start": 0, "end": 1}]}), "did not", 1),
        ((200, {"text": "Hi", "words": [{"word": "Hi", "start": "NaN", "end": 1}]}), "did not", 1),
    ],
)
def test_a_failing_server_is_reported_and_no_file_is_blamed(
    server, transcribe, reply, cause, requests
):
    server.replies = [reply]
    failure = transcribe()
    assert isinstance(failure, ModelUnavailable)
    assert cause in str(failure)
    assert len(server.requests) == requests
    assert "sk-test" not in str(failure)


def test_a_reply_without_words_does_not_end_the_asking_for_times(server, transcribe):
    server.replies = [(200, {"text": "...", "words": []})]
    assert {u.text for u in transcribe().utterances} == {"[not understood]"}
    assert {request.get("response_format") for request in server.requests} == {"verbose_json"}


def test_a_model_without_word_times_is_asked_about_each_stretch(server, transcribe):
    server.replies = [(400, {}), (200, {"text": "Good morning."})]
    dialogue = transcribe()
    assert {u.text for u in dialogue.utterances} == {"Good morning."}
    assert len(dialogue.utterances) == len(server.requests) - 2 > 1
    assert dialogue.utterances[0].start == pytest.approx(20, abs=0.15)
    assert dialogue.utterances[-1].end == pytest.approx(dialogue.duration, abs=0.2)
