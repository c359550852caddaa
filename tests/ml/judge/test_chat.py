"""The ways in which real servers fall short of the protocol."""

import json

import pytest

from ml.judge.chat import ROOM_TO_REPLY, ROOM_TO_THINK, TooLong, Unfinished
from ml.judge.remote import ServerReader
from tests.ml.judge.samples import (
    CALL,
    OPENING,
    REFUND,
    REFUNDED,
    call,
    chat_with,
    completion,
    judged,
    lines_in,
    mark_as_scripted,
    rejection,
    reply,
)
from tests.reader import HINT

FILLER = [f"Customer: And then there was the matter of parcel {n}." for n in range(150)]
LONG_CALL = call(f"Customer: {HINT}", *OPENING, *FILLER, REFUND)
OVERFLOW = "This model's maximum context length is 4096 tokens. Reduce the length of the messages."


def values_of_two(server):
    reader = ServerReader(chat_with(server))
    return [found.value for found in reader.read(CALL, [REFUNDED] * 2, with_turns=False)[1]]


def options_in(request):
    named = {"temperature", "max_tokens", "max_completion_tokens"} & request.keys()
    return named | ({request["response_format"]["type"]} if "response_format" in request else set())


def tokens_in(request):
    return sum(len(message["content"]) for message in request["messages"]) * 2 // 7


def reading_of_long_call(server, context=32_000):
    return ServerReader(chat_with(server, context=context)).read(LONG_CALL, [])[0]


@pytest.mark.parametrize(
    "cut",
    [
        completion(None, "length"),
        completion(reply(), "length"),
        "<think>The agent said",
        "<think>Yes.</think>",
        reply()[:-20],
        "",
    ],
)
def test_a_model_that_thinks_gets_more_room_from_then_on(server, cut):
    server.usually = lambda request: reply() if request["max_tokens"] > 3000 else cut
    assert values_of_two(server) == ["yes", "yes"]
    rooms = [request["max_tokens"] for request in server.requests]
    assert rooms == [ROOM_TO_REPLY, ROOM_TO_THINK, ROOM_TO_THINK]


@pytest.mark.parametrize("cut", ["", completion("<think>Hm", "length", written=ROOM_TO_THINK)])
def test_a_reply_that_never_ends_is_no_answer_and_no_reading(server, cut):
    server.usually = server.marking = lambda request: cut
    with pytest.raises(Unfinished, match="empty or unfinished"):
        judged(server)
    with pytest.raises(Unfinished, match="empty or unfinished"):
        reading_of_long_call(server)


def test_room_to_think_that_the_context_cannot_hold_is_left_to_the_server(server):
    server.script = [completion("", "length"), rejection(OVERFLOW)]
    assert judged(server).value == "yes"
    assert options_in(server.requests[-1]) == {"temperature", "json_schema"}


@pytest.mark.parametrize(
    "whole",
    [
        reply(synthesis="A brace { and <think> were typed."),
        completion([{"type": "thinking", "thinking": "{"}, {"type": "text", "text": reply()}]),
    ],
)
def test_an_unusual_but_whole_reply_is_taken(server, whole):
    server.script = [whole]
    assert (judged(server).value, len(server.requests)) == ("yes", 1)


@pytest.mark.parametrize(
    "refusal",
    [
        rejection("The prompt was filtered.", code="content_filter", param="prompt"),
        rejection("Your input was flagged by moderation.", status=403),
        rejection("Nicht erlaubt."),
        rejection("Cannot discuss the temperature of this caller."),
        completion(None, "content_filter"),
        completion(None, refusal="I cannot help with that."),
    ],
)
def test_a_refusal_affects_only_its_own_call(server, refusal):
    def unless_hinted(answer):
        return lambda request: refusal if HINT in json.dumps(request) else answer(request)

    server.usually, server.marking = unless_hinted(server.usually), unless_hinted(server.marking)
    reader = ServerReader(chat_with(server))
    reading, [found] = reader.read(call(*OPENING, REFUND, f"Customer: {HINT}"), [REFUNDED])
    assert reading.doubt == "the model server refused to read this call"
    assert (found.value, found.synthesis) == ("unsure", f"{reading.doubt.capitalize()}.")
    reading, [found] = reader.read(CALL, [REFUNDED])
    assert (reading.doubt, found.value) == ("", "yes")
    assert options_in(server.requests[-1]) == {"temperature", "max_tokens", "json_schema"}


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize(
    ("refused", "kept"),
    [
        ({"temperature"}, {"max_tokens", "json_schema"}),
        ({"max_tokens"}, {"temperature", "max_completion_tokens", "json_schema"}),
        ({"temperature", "max_tokens"}, {"max_completion_tokens", "json_schema"}),
        ({"max_tokens", "max_completion_tokens"}, {"temperature", "json_schema"}),
        ({"json_schema"}, {"temperature", "max_tokens", "json_object"}),
        ({"json_schema", "json_object"}, {"temperature", "max_tokens"}),
    ],
)
def test_only_a_refused_option_is_dropped_and_it_stays_dropped(server, refused, kept, is_named):
    def answer(request):
        if wrong := options_in(request) & refused:
            return rejection(f"Unsupported parameter: '{min(wrong)}'." if is_named else "Invalid.")
        return reply()

    server.usually = answer
    assert values_of_two(server) == ["yes", "yes"]
    assert [options_in(request) for request in server.requests[-2:]] == [kept, kept]


def test_options_that_are_refused_only_together_leave_the_schema(server):
    server.usually = lambda request: (400, {}) if len(options_in(request)) > 1 else reply()
    assert values_of_two(server) == ["yes", "yes"]
    assert options_in(server.requests[-1]) == {"json_schema"}


@pytest.mark.parametrize(
    "too_long",
    [
        completion("{}", read=2048),
        completion("{}", read=1026),
        completion("{}", read=1400),
        completion("{}", read=1900, written=31_000, system_fingerprint="fp_ollama"),
        completion("<think>Hm", "length", written=90),
        rejection(OVERFLOW, code="context_length_exceeded"),
        (413, {}),
    ],
    ids=["truncated", "halved", "odd size", "shifted", "no room left", "400", "413"],
)
def test_a_call_that_does_not_fit_the_server_is_split_until_it_does(server, too_long):
    read = set()

    def answer(request):
        if tokens_in(request) > 2048:
            return too_long
        read.update(number for number, *_ in lines_in(request))
        return completion(mark_as_scripted(request), read=tokens_in(request))

    server.marking = answer
    reading = reading_of_long_call(server)
    assert read == set(range(len(LONG_CALL.utterances)))
    assert (reading.doubt, reading.chances("self_harm")[0]) == ("", pytest.approx(0.9))


def test_a_question_is_not_answered_from_a_truncated_prompt(server):
    def answer(request):
        if tokens_in(request) > 2048:
            return completion(reply("no", [(2, "charged twice")] * 2), read=2048)
        cited = [(n, text) for n, _, text in lines_in(request) if "refunded" in text]
        return completion(reply("yes", (cited or [(0, "")]) * 2), read=tokens_in(request))

    server.usually = answer
    found = judged(server, LONG_CALL, context=32_000)
    assert (found.value, found.lines) == ("yes", [154])


def test_a_count_that_is_round_by_chance_is_checked_and_accepted(server):
    server.script = [completion(reply(), read=512), completion(reply(), read=530)]
    assert (judged(server).value, len(server.requests)) == ("yes", 2)


def test_a_context_too_small_for_any_part_is_an_error(server):
    server.marking = lambda request: completion(mark_as_scripted(request), read=512)
    with pytest.raises(TooLong, match="longer context"):
        reading_of_long_call(server)
