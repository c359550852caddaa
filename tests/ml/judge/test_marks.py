import pytest

from ml.judge.marks import POSSIBLE, SURE, UNLIKELY
from ml.judge.remote import ServerReader
from ml.patterns.heads import HEADS, UNSOLVED
from ml.reader.alerts import built_in_alerts
from ml.reader.detection import AUTO_FAIL_THRESHOLDS, THRESHOLDS
from ml.reader.reading import BAD_CALL
from tests.ml.judge.samples import (
    CALL,
    OPENING,
    REFUND,
    call,
    chat_with,
    completion,
    lines_in,
    mark_as_scripted,
    marks,
)
from tests.reader import HINT, MANAGER, PROMISE

GREETING = (0, "Good morning", "greeting", "sure")
FILLER = [f"Customer: And then there was the matter of parcel {n}." for n in range(300)]


def read(server, dialogue=CALL, said=None):
    if said is not None:
        server.marking = lambda request: said
    return ServerReader(chat_with(server)).read(dialogue, [])[0]


def found(reading, head):
    chances = reading.chances(head).tolist()
    return {line: round(chance, 2) for line, chance in enumerate(chances) if chance > 0.01}


def test_certainties_fall_either_side_of_every_threshold():
    for least in (*THRESHOLDS.values(), AUTO_FAIL_THRESHOLDS):
        assert UNLIKELY < least.possible <= POSSIBLE < least.sure <= SURE


def test_marks_become_a_reading_with_an_ending_and_a_chance_of_a_bad_call(server):
    said = marks(GREETING, (3, "I have refunded", "false_promise", "possible"), need_met="no")
    reading = read(server, said=said)
    assert (reading.doubt, found(reading, "greeting")) == ("", {0: SURE})
    assert found(reading, "false_promise") == {3: POSSIBLE}
    assert (found(reading, UNSOLVED), found(reading, BAD_CALL)) == ({1: SURE}, {3: 0.38})
    [request] = server.line_requests
    told = request["messages"][0]["content"]
    assert all(head.description in told for key, head in HEADS.items() if key != UNSOLVED)


def test_a_call_without_faults_is_unlikely_to_be_bad(server):
    reading = read(server)
    assert (found(reading, UNSOLVED), found(reading, BAD_CALL)) == ({1: UNLIKELY}, {3: UNLIKELY})


@pytest.mark.parametrize(
    ("line", "quote", "kept"),
    [
        (0, "I am so sorry about", {2: SURE}),
        (2, "You are an idiot", {2: POSSIBLE}),
        (99, "You are an idiot", {}),
        (1, "I was charged twice", {}),
        (2, "I was charged twice", {}),
    ],
)
def test_a_mark_is_checked_against_its_line_and_speaker(server, line, quote, kept):
    reading = read(server, said=marks(GREETING, (line, quote, "rudeness", "sure")))
    assert (reading.doubt, found(reading, "rudeness")) == ("", kept)


def test_an_unknown_speaker_may_be_the_customer(server):
    dialogue = call(*OPENING, f"Unknown: {HINT}")
    reading = read(server, dialogue, marks((3, "why I go on", "self_harm", "possible")))
    assert [hit.tag for hit in built_in_alerts(dialogue, reading)] == ["self_harm"]


@pytest.mark.parametrize(
    "said",
    [
        "I am sorry, I cannot help with that.",
        "{}",
        marks(),
        marks(GREETING, need_met="partly"),
        marks(GREETING, (2, "so sorry", "rude", "sure")),
        marks(GREETING, (2, "so sorry", "rudeness", "very")),
        marks((0, "Welcome to the bank", "greeting", "sure")),
    ],
)
def test_a_reply_that_cannot_be_relied_on_is_a_doubt_and_not_a_clean_call(server, said):
    assert read(server, said=said).doubt.startswith("the model")


def test_a_call_without_words_is_not_sent(server):
    assert (read(server, call()).doubt, server.line_requests) == ("nothing was said", [])


def test_a_long_call_is_read_in_parts_that_recall_what_matters(server):
    def unsolved_until_the_refund(request):
        is_last = lines_in(request)[-1][0] == 305
        return mark_as_scripted(request).replace('"yes"}', '"yes"}' if is_last else '"no"}')

    server.marking = unsolved_until_the_refund
    lines = [*OPENING, f"Customer: {MANAGER}", *FILLER, REFUND]
    lines.insert(150, f"Agent: {PROMISE}")
    reading = read(server, call(*lines))
    shown = [[number for number, *_ in lines_in(request)] for request in server.line_requests]
    assert len(shown) > 2
    assert set().union(*shown) == set(range(306))
    assert all(3 in part for part in shown)
    assert shown[0][-1] in shown[1]
    assert (found(reading, "complaint"), found(reading, "false_promise")) == (
        {3: SURE},
        {150: SURE},
    )
    assert found(reading, UNSOLVED) == {304: UNLIKELY}
    assert reading.chances(BAD_CALL)[-1] > SURE


def test_one_refused_part_leaves_a_doubt_and_the_other_parts_alerts(server):
    refused = completion(None, "content_filter")
    server.marking = lambda r: refused if "parcel 9." in str(r) else mark_as_scripted(r)
    dialogue = call(*OPENING, *FILLER, f"Customer: {MANAGER}")
    reading = read(server, dialogue)
    assert reading.doubt == "the model server refused to read this call"
    assert [hit.tag for hit in built_in_alerts(dialogue, reading)] == ["complaint"]
