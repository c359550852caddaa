import os
import time
from pathlib import Path

import pytest
import requests

from callqa.judge.backends import current_judge
from callqa.judge.plans import draft_plan
from ml.judge.chat import TooLong, object_of
from ml.reader.reading import ReaderUnavailable
from tests.servers import free_port


@pytest.fixture
def llama(start, monkeypatch):
    if not (model := os.environ.get("CALLQA_TEST_GGUF")):
        pytest.skip("It needs the path of any small chat model's GGUF file in CALLQA_TEST_GGUF.")
    port = free_port()
    start(
        *("llama-server", "--host", "127.0.0.1", "--port", port, "--api-key", "secret"),
        *("--model", Path(model).resolve(), "--ctx-size", 2048, "--parallel", 1, "--threads", 1),
        port=port,
    )
    while requests.get(f"http://127.0.0.1:{port}/health").status_code == 503:
        time.sleep(0.2)  # It listens before it has loaded the model.
    monkeypatch.setenv("CALLQA_JUDGE_URL", f"http://127.0.0.1:{port}/v1")
    monkeypatch.setenv("CALLQA_JUDGE_MODEL", "any")
    monkeypatch.setenv("CALLQA_JUDGE_API_KEY", "secret")


def test_a_reply_keeps_to_the_schema(llama):
    points = draft_plan("Did the agent greet the customer?", "").splitlines()
    assert 2 <= len(points) <= 4
    assert all(": " in point for point in points)


def test_a_prompt_that_does_not_fit_and_a_wrong_key_are_recognised(llama, monkeypatch):
    schema = object_of(answer={"type": "boolean"})
    with pytest.raises(TooLong):
        current_judge().chat().ask("Answer.", "My bill is wrong. " * 1000, schema)
    monkeypatch.setenv("CALLQA_JUDGE_API_KEY", "wrong")
    with pytest.raises(ReaderUnavailable, match="answered 401"):
        current_judge().chat().ask("Answer.", "Hello.", schema)
