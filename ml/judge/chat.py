"""A client for OpenAI's chat protocol, as vLLM, Ollama, llama.cpp and hosted models speak it."""

import json
import time
from dataclasses import dataclass
from typing import Any

import httpx2

from ml.reader.reading import ReaderUnavailable
from ml.retrying import with_retries
from ml.speech.recognition.endpoint import Endpoint

LONGEST_REPLY = 900


@dataclass(slots=True)
class Tokens:
    """As the server counted them."""

    requests: int = 0
    read: int = 0
    written: int = 0


class Chat:
    def __init__(self, model: str, endpoint: Endpoint, requests_a_minute: float = 60) -> None:
        self._model, self._endpoint = model, endpoint
        headers = {"Authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {}
        self._client = httpx2.Client(
            base_url=endpoint.url, headers=headers, timeout=endpoint.timeout
        )
        self._interval, self._next_request = 60 / requests_a_minute, 0.0
        self._takes_options = True
        self._tokens = Tokens()

    def take_tokens(self) -> Tokens:
        """What has been used since this was last asked."""
        used, self._tokens = self._tokens, Tokens()
        return used

    def ask(self, system: str, user: str, schema: dict[str, Any]) -> str:
        """The model's reply, which a server that ignores the schema may have let it spoil."""
        system += f"\nReply with one JSON object of this schema, and no more: {json.dumps(schema)}"
        plain = {
            "model": self._model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
        }
        options = {
            "temperature": 0,
            "max_tokens": LONGEST_REPLY,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
        }
        response = self._post(plain | options if self._takes_options else plain)
        if self._takes_options and response.status_code in {400, 422}:
            # Some servers know no schemas, and some models take no temperature.
            response = self._post(plain)
            self._takes_options = not response.is_success
        if not response.is_success:
            raise self._failure(f"answered {response.status_code} {response.reason_phrase}")
        try:
            reply = response.json()
            usage = reply.get("usage") or {}
            self._tokens.read += int(usage.get("prompt_tokens") or 0)
            self._tokens.written += int(usage.get("completion_tokens") or 0)
            return str(reply["choices"][0]["message"]["content"] or "")
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise self._failure("did not answer with a chat completion") from error

    def _post(self, body: dict[str, Any]) -> httpx2.Response:
        def send() -> httpx2.Response:
            self._keep_to_the_rate()
            return self._client.post("chat/completions", json=body)

        try:
            return with_retries(send, self._endpoint.retries, self._endpoint.first_wait)
        except httpx2.RequestError as error:
            raise self._failure(f"did not answer ({type(error).__name__})") from error

    def _keep_to_the_rate(self) -> None:
        time.sleep(max(0, self._next_request - time.monotonic()))
        self._next_request = time.monotonic() + self._interval
        self._tokens.requests += 1

    def _failure(self, cause: str) -> ReaderUnavailable:
        return ReaderUnavailable(f"The model server {self._client.base_url.host} {cause}.")


def object_in(reply: str) -> str:
    """Without the thinking and the code fences that some models put around it."""
    text = reply.rpartition("</think>")[2]
    return text[text.find("{") : text.rfind("}") + 1]


def object_of(**properties: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object, in the form that OpenAI's strict mode demands."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
