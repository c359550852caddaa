import time

import pytest

from ml.judge.chat import Tokens
from ml.judge.connection import address_of
from ml.judge.remote import ServerReader
from ml.reader.reading import ReaderUnavailable
from tests.ml.judge.samples import CALL, REFUNDED, chat_server, chat_with, judged, rejection

DEPLOYMENT = "/openai/deployments/qa/chat/completions?api-version=2024-10-21"
BEARER, AZURE_KEY = {"authorization": "Bearer secret"}, {"api-key": "secret"}


@pytest.fixture
def waits(monkeypatch):
    """The pauses that are taken, on a clock that passes them at once."""
    taken = []
    monkeypatch.setattr(time, "sleep", lambda seconds: seconds > 0.01 and taken.append(seconds))
    return taken


def keys_in(request):
    return {k: v for k, v in request["headers"].items() if k in ("authorization", "api-key")}


@pytest.mark.parametrize(
    ("given", "asked", "keys"),
    [
        ("/v1/", "/v1/chat/completions", BEARER),
        ("/v1/chat/completions", "/v1/chat/completions", BEARER),
        (DEPLOYMENT, DEPLOYMENT, AZURE_KEY),
        (DEPLOYMENT.replace("/chat/completions", ""), DEPLOYMENT, AZURE_KEY),
        ("/?api-version=2024-10-21", DEPLOYMENT.replace("qa", "large"), AZURE_KEY),
        ("/openai/v1/", "/openai/v1/chat/completions", BEARER | AZURE_KEY),
    ],
)
def test_an_address_is_taken_as_its_provider_writes_it(server, given, asked, keys):
    server.url = server.url.removesuffix("/v1") + given
    assert judged(server, api_key="secret").value == "yes"
    assert [(request["path"], keys_in(request)) for request in server.requests] == [(asked, keys)]


def test_a_bare_azure_resource_gets_the_current_path():
    address = address_of("https://centre.openai.azure.com/", "qa")
    assert address.base_url == "https://centre.openai.azure.com/openai/v1"


@pytest.mark.parametrize("url", ["", "localhost:11434/v1", "http://[", "http://localhost:port/v1"])
def test_an_address_that_is_no_url_is_named(url):
    with pytest.raises(ReaderUnavailable, match="must be an http"):
        address_of(url, "large")


@pytest.mark.parametrize(("key", "sent"), [("", {}), ("secret", BEARER)])
def test_the_librarys_own_variables_are_ignored(server, monkeypatch, key, sent):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "stray")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/stray")
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "X-Team: stray\nauthorization: stray\nAccept: stray"
    )
    judged(server, api_key=key)
    [request] = server.requests
    assert keys_in(request) == sent
    assert "stray" not in str(request)


def test_a_call_follows_no_redirect(server):
    with chat_server() as other:
        server.script = [(307, {"Location": f"{other.url}/chat/completions"})]
        with pytest.raises(ReaderUnavailable, match="answered 307"):
            judged(server)
        assert other.requests == []


def test_failures_are_retried_after_growing_or_named_waits(server, waits):
    server.script = [(503, {}), (500, {}), (429, {"Retry-After": "9"})]
    assert judged(server).value == "yes"
    assert waits[0] < waits[1] < waits[2] == pytest.approx(9, abs=0.5)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([(503, {})] * 2, "answered 503 Service Unavailable"),
        ([(401, {})], "answered 401"),
        ([(429, {"Retry-After": "3600"})], "answered 429"),
        ([(200, {})], "did not answer with a chat completion"),
        ([{"choices": []}], "did not answer with a chat completion"),
        ([0.0, 0.0], "could not be reached"),
        ([rejection("No such model.")] * 2, "refuses even a plain request"),
    ],
)
def test_an_outage_is_an_error_and_no_answer(server, waits, script, cause):
    server.script = list(script)
    with pytest.raises(ReaderUnavailable, match=cause):
        judged(server, retries=1)
    assert len(server.requests) == len(script)


def test_a_server_that_hangs_is_given_up_on(server):
    server.script = [0.5]
    with pytest.raises(ReaderUnavailable, match="in time"):
        judged(server, timeout=0.05, retries=0)


def test_requests_keep_to_the_rate_and_tokens_are_counted(server, waits):
    paced = chat_with(server, rate=1)
    ServerReader(paced).read(CALL, [REFUNDED] * 3, with_turns=False)
    assert waits == pytest.approx([60, 60], abs=10)
    assert [paced.take_tokens(), paced.take_tokens()] == [Tokens(3, 300, 60), Tokens()]
