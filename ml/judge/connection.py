"""One request to a server that speaks OpenAI's chat protocol, through the `openai` library."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

import httpx2
from pydantic import BaseModel, Field, ValidationError

from ml.reader.reading import ReaderUnavailable
from ml.speech.recognition.endpoint import Endpoint

_AZURE_HOST = re.compile(r"\.(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)$")


class _Message(BaseModel):
    # Some thinking models give a list of chunks.
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    system_fingerprint: str | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    is_cut: bool
    is_refusal: bool
    # Both are 0 if the server does not count.
    tokens_read: int
    tokens_written: int
    is_from_ollama: bool


@dataclass(frozen=True, slots=True)
class Rejection:
    status: int
    # It may quote the call, so it is never shown or stored.
    reason: str


@dataclass(frozen=True, slots=True)
class Address:
    host: str
    base_url: str
    query: dict[str, str]
    key_headers: tuple[str, ...]


def address_of(url: str, model: str) -> Address:
    """Where to send requests, from a base URL or from a whole one as Azure's portal shows it."""
    try:
        parts, host = urlsplit(url), httpx2.URL(url).host
    except (ValueError, httpx2.InvalidURL):
        host = ""
    if not host or parts.scheme not in ("http", "https"):
        raise ReaderUnavailable("The model server's address must be an http:// or https:// URL.")
    path, query = parts.path.rstrip("/").removesuffix("/chat/completions"), parse_qsl(parts.query)
    is_versioned = "api-version" in dict(query)
    if path in ("", "/openai") and (is_versioned or _AZURE_HOST.search(host)):
        path = f"/openai/deployments/{quote(model, safe='')}" if is_versioned else "/openai/v1"
    headers: tuple[str, ...] = ("Authorization",)
    if path.endswith("/openai/v1"):
        # Azure shares this path with other providers, which know only the first header.
        headers = ("Authorization", "api-key")
    elif is_versioned or "/openai/deployments/" in path:
        headers = ("api-key",)
    return Address(host, f"{parts.scheme}://{parts.netloc}{path}", dict(query), headers)


class Connection:
    def __init__(self, model: str, endpoint: Endpoint, before_sending: Callable[[], None]) -> None:
        """`before_sending` is called for every request, the library's own retries included."""
        # Imported here because it is slow to load, and most installations have no server.
        import openai

        address, key = address_of(endpoint.url, model), endpoint.api_key
        self._model, self.host = model, address.host
        self._client = openai.OpenAI(
            base_url=address.base_url,
            default_query=address.query,
            # Given none, the library would look for one in OPENAI_API_KEY.
            api_key="unused",
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
            # Unlike the library's own client, this follows no redirect with the call and the key.
            http_client=httpx2.Client(event_hooks={"request": [lambda _: before_sending()]}),
        )
        own = dict.fromkeys(("Accept", "Content-Type"), "application/json")
        own["User-Agent"] = self._client.user_agent
        if key:
            values = {"Authorization": f"Bearer {key}", "api-key": key}
            own |= {name: values[name] for name in address.key_headers}
        # The library's default headers hold whatever the OPENAI_* variables say.
        defaults = ("Authorization", *self._client.default_headers)
        kept = {name.lower() for name in own}
        self._headers = {n: openai.omit for n in defaults if n.lower() not in kept} | own

    def send(self, system: str, user: str, options: Mapping[str, Any]) -> Reply | Rejection:
        """The server's answer. Raises `ReaderUnavailable` if none comes, or none in protocol."""
        import openai

        try:
            response = self._client.chat.completions.with_raw_response.create(
                model=self._model,
                messages=[{"role": "system", "content": system}, {"role": "user", "content": user}],
                extra_body=dict(options),
                extra_headers=self._headers,
            )
            return _reply_in(_Completion.model_validate_json(response.content))
        except openai.APIStatusError as error:
            return Rejection(error.status_code, _reason_in(error.body))
        except openai.APITimeoutError:
            raise ReaderUnavailable(self.error_message("did not answer in time")) from None
        except openai.APIConnectionError:
            raise ReaderUnavailable(self.error_message("could not be reached")) from None
        except ValidationError:
            raise ReaderUnavailable(
                self.error_message("did not answer with a chat completion")
            ) from None

    def error_message(self, what: str) -> str:
        """A sentence that names the server and says what it did."""
        return f"The model server {self.host} {what}."


def _reply_in(completion: _Completion) -> Reply:
    choice, usage = completion.choices[0], completion.usage or _Usage()
    text = choice.message.content or ""
    if isinstance(text, list):
        text = "".join(str(chunk.get("text", "")) for chunk in text if chunk.get("type") == "text")
    return Reply(
        text,
        is_cut=choice.finish_reason in ("length", "model_length"),
        is_refusal=bool(choice.message.refusal)
        or choice.finish_reason in ("content_filter", "refusal"),
        tokens_read=usage.prompt_tokens or 0,
        tokens_written=usage.completion_tokens or 0,
        is_from_ollama=completion.system_fingerprint == "fp_ollama",
    )


def _reason_in(body: object) -> str:
    """An error's own words, without the copy of the request that some servers send with them."""
    if isinstance(body, dict) and "message" in body:
        return " ".join(str(body.get(name) or "") for name in ("code", "type", "param", "message"))
    return str(body)
