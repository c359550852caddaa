"""Getting a whole reply to a whole prompt from a chat server, whatever options it takes."""

import json
import re
import time
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import httpx2

from ml.judge.connection import Connection, Rejection, Reply
from ml.reader.reading import ReaderUnavailable
from ml.speech.recognition.endpoint import Endpoint

# In tokens. The context is Ollama's default.
DEFAULT_CONTEXT, ROOM_TO_REPLY, ROOM_TO_THINK = 4096, 1200, 16_000
# No context is this small, so a lower count of a prompt's tokens says nothing of truncation.
SMALLEST_CONTEXT = 256
PADDING = "\n\nReply now, with the JSON object that was asked for and with nothing else."

_FILTERED = re.compile(
    r"content[ _-]?(?:filter|policy|management)|responsibleai|moderation|guardrail|usage polic|"
    r"inappropriate content|prohibited_content",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[ _-]?(?:length|size|window)|maximum model length|too many (?:input )?tokens|"
    r"(?:prompt|input) is too long|input token count|reduce the length",
    re.IGNORECASE,
)
_STRINGS = re.compile(r'"(?:[^"\\]|\\.)*"')
# Ordinary tokenizers give each of these a token at least.
_PIECES = re.compile(r"[^\W\d]+|\d+|[^\w\s]+")


class Refused(ReaderUnavailable):
    """The server will not answer about this text, and would not if it were asked again."""


class Unfinished(ReaderUnavailable):
    """The server works, but gave no whole reply to this prompt. It may when it is asked again."""


class TooLong(Unfinished):
    """The prompt and its reply do not fit the model's context."""


@dataclass(slots=True)
class Tokens:
    """As the server counted them."""

    requests: int = 0
    read: int = 0
    written: int = 0


class _Prompt(NamedTuple):
    system: str
    user: str
    schema: dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Options:
    """For each option of a request, the forms that the server has not refused, best first."""

    temperature: tuple[str, ...] = ("temperature",)
    limit: tuple[str, ...] = ("max_tokens", "max_completion_tokens")
    format: tuple[str, ...] = ("json_schema", "json_object")

    def in_request(self, schema: dict[str, Any], room: int | None) -> dict[str, Any]:
        fields: dict[str, Any] = dict.fromkeys(self.temperature, 0)
        if self.limit and room:
            fields[self.limit[0]] = room
        if self.format:
            fields["response_format"] = {"type": self.format[0]}
        if "json_schema" in self.format:
            described = {"name": "reply", "strict": True, "schema": schema}
            fields["response_format"]["json_schema"] = described
        return fields

    def without_the_one_in(self, reason: str) -> Self:
        """These options, less the form that an error names, if it names one."""
        if self.temperature and "temperature" in reason.lower():
            return replace(self, temperature=())
        if self.limit and self.limit[0] in reason:
            return replace(self, limit=self.limit[1:])
        if re.search(r"(?i)response.?format|json.?(?:schema|object)", reason):
            return replace(self, format=self.format[1:])
        return self


class Chat:
    def __init__(
        self,
        model: str,
        endpoint: Endpoint,
        requests_a_minute: float = 60,
        context: int = DEFAULT_CONTEXT,
    ) -> None:
        self.context = context
        self._connection = Connection(model, endpoint, self._keep_to_the_rate)
        self._interval, self._next_request = 60 / requests_a_minute, 0.0
        self._options, self._thinks = _Options(), False
        self._tokens = Tokens()

    def take_tokens(self) -> Tokens:
        """What has been used since this was last asked."""
        used, self._tokens = self._tokens, Tokens()
        return used

    def ask(self, system: str, user: str, schema: dict[str, Any]) -> str:
        """The model's whole reply, which a server that ignores the schema may have let it spoil.

        Raises `Refused`, `TooLong` or `Unfinished` for this prompt, and `ReaderUnavailable` itself
        for a failure that any prompt would meet.
        """
        system += f"\nReply with one JSON object of this schema, and no more: {json.dumps(schema)}"
        prompt = _Prompt(system, user, schema)
        if not self._thinks and _is_whole(reply := self._reply(prompt, ROOM_TO_REPLY)):
            return reply.text
        try:
            reply = self._reply(prompt, ROOM_TO_THINK)
        except TooLong:
            # Some servers count all of the room against the context. With no limit they give
            # whatever is left of it.
            reply = self._reply(prompt, None)
        if _is_whole(reply):
            self._thinks = True
            return reply.text
        if reply.is_cut and reply.tokens_written < ROOM_TO_THINK:
            raise self._too_long()
        raise Unfinished(self._connection.error_message("gave an empty or unfinished reply"))

    def _reply(self, prompt: _Prompt, room: int | None) -> Reply:
        """A reply from a model that had all of the prompt before it."""
        reply = self._accepted(prompt, room)
        if reply.is_refusal:
            raise self._refused()
        if _may_be_truncated(prompt, reply.tokens_read):
            # Ollama cuts any prompt that is too long to the same length, and does not say so.
            longer = self._accepted(prompt._replace(user=prompt.user + PADDING), room)
            if longer.tokens_read == reply.tokens_read:
                raise self._too_long()
        # It also drops the start of the prompt to make room for a long reply.
        if reply.is_from_ollama and reply.tokens_read + reply.tokens_written > self.context:
            raise self._too_long()
        return reply

    def _accepted(self, prompt: _Prompt, room: int | None) -> Reply:
        """Send the prompt, and again without each option that the server refuses."""
        options, has_tried_each = self._options, False
        while isinstance(answer := self._send(prompt, options, room), Rejection):
            if answer.status in (400, 403, 422, 451) and _FILTERED.search(answer.reason):
                raise self._refused()
            if answer.status == 413 or (answer.status != 429 and _TOO_LONG.search(answer.reason)):
                raise self._too_long()
            self._stop_at_an_outage(answer)
            if has_tried_each:
                # The same request is taken without the call, so the call is what it objects to.
                raise self._refused()
            fewer = options.without_the_one_in(answer.reason)
            if fewer == options:
                fewer, has_tried_each = self._options_taken(prompt.schema, room), True
            options = fewer
        # Only now, so that a call which is refused for its words costs later calls no option.
        self._options = options
        return answer

    def _options_taken(self, schema: dict[str, Any], room: int | None) -> _Options:
        """Find what the server takes by trying each option alone, on a prompt without a call."""
        prompt, none = _Prompt("Reply in JSON, briefly.", "Hello.", schema), _Options((), (), ())

        def takes(options: _Options) -> bool:
            if isinstance(answer := self._send(prompt, options, room), Rejection):
                self._stop_at_an_outage(answer)
            return isinstance(answer, Reply)

        def taken(option: str) -> tuple[str, ...]:
            forms: tuple[str, ...] = getattr(self._options, option)
            while forms and not takes(replace(none, **{option: forms})):
                forms = forms[1:]
            return forms

        if not takes(none):
            cause = "refuses even a plain request. Check its address and the model's name"
            raise ReaderUnavailable(self._connection.error_message(cause))
        found = _Options(taken("temperature"), taken("limit"), taken("format"))
        # A server may take each of them, and still refuse them together.
        return next(filter(takes, [found, replace(none, format=found.format)]), none)

    def _send(self, prompt: _Prompt, options: _Options, room: int | None) -> Reply | Rejection:
        fields = options.in_request(prompt.schema, room)
        answer = self._connection.send(prompt.system, prompt.user, fields)
        if isinstance(answer, Reply):
            self._tokens.read += answer.tokens_read
            self._tokens.written += answer.tokens_written
        return answer

    def _keep_to_the_rate(self) -> None:
        time.sleep(max(0, self._next_request - time.monotonic()))
        self._next_request = time.monotonic() + self._interval
        self._tokens.requests += 1

    def _stop_at_an_outage(self, rejection: Rejection) -> None:
        if rejection.status not in (400, 422):
            status = f"{rejection.status} {httpx2.codes.get_reason_phrase(rejection.status)}"
            raise ReaderUnavailable(self._connection.error_message(f"answered {status.strip()}"))

    def _refused(self) -> Refused:
        return Refused(self._connection.error_message("refused to answer"))

    def _too_long(self) -> TooLong:
        cause = (
            "has no room for a prompt and its reply. Give its model a longer context, and set the "
            "server's CONTEXT variable in CallQA to match"
        )
        return TooLong(self._connection.error_message(cause))


def _is_whole(reply: Reply) -> bool:
    """Whether the reply reached its end. Not every server says when it did not."""
    text = _STRINGS.sub('""', _after_thinking(reply.text)).strip()
    is_open = "<think>" in text or text.count("{") > text.count("}")
    return bool(text) and not (reply.is_cut or is_open)


def _may_be_truncated(prompt: _Prompt, tokens: int) -> bool:
    """Whether the count is too low for the prompt, or is about a round context or half of one."""
    is_round = any((tokens + 1) % step <= 5 for step in (500, 512))
    is_low = tokens < len(_PIECES.findall(f"{prompt.system} {prompt.user}"))
    return tokens >= SMALLEST_CONTEXT and (is_round or is_low)


def _after_thinking(reply: str) -> str:
    return reply.rpartition("</think>")[2]


def object_in(reply: str) -> str:
    """The reply without the thinking and the code fences that some models put around it."""
    text = _after_thinking(reply)
    return text[text.find("{") : text.rfind("}") + 1]


def object_of(**properties: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object, in the form that OpenAI's strict mode demands."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
