import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.patterns.limits import within_limits
from ml.patterns.matcher import Matcher, matcher_for
from ml.patterns.tags import Position, Tag, Term
from tests.ml.rubric.samples import STARTER, call, quoted

DISCLOSURE = "this call may be recorded"


def heard(phrase, *lines, **fields):
    dialogue = call(*lines)
    tag = Tag(key="t", title="T", phrases=[phrase], **fields)
    matcher = Matcher([tag], [Term(key="drink", phrases=["tea", "hot chocolate"])])
    return [" / ".join(quoted(dialogue, h.spans)) for h in matcher.find(dialogue.utterances).hits]


@pytest.mark.parametrize(
    ("phrase", "text", "evidence"),
    [
        (DISCLOSURE, "Note: THIS CALL may be recorded.", "THIS CALL may be recorded"),
        (DISCLOSURE, "this call maybe recorded", None),
        (DISCLOSURE, "this call may be recordid", None),
        (DISCLOSURE, "this call may recorded", None),
        (DISCLOSURE, "this phone call may be recorded", None),
        (DISCLOSURE, "this, uh, this call may, um, be recorded", None),
        ("anything else", "any thing else", None),
        ("I'm sorry", "i am really sorry", None),
        ("I am sorry", "I’m sorry", None),
        ("How can I help?", "how can i help", None),
        ("(a|one) [nice] {drink}", "Have a hot chocolate.", "a hot chocolate"),
        ("confirm ... postcode", "confirm for me the postcode", None),
        ("apologi*", "I apologise.", "apologise"),
        ("^ sorry $", "Oh, sorry, go on.", "sorry"),
        ("this is {name}", "this is [name]", None),
        ("in {number} days", "in 14 days", None),
        ("llamada será grabada", "Su llamada sera grabada.", "llamada sera grabada"),
        ("धन्यवाद", "आपका धन्यवाद।", "धन्यवाद"),
        ("谢谢", "好的谢谢您", "谢"),
    ],
)
def test_a_phrase_is_found_however_it_was_written_down(phrase, text, evidence):
    assert heard(phrase, f"A: {text}") == [evidence or text]


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        (DISCLOSURE, "call"),
        (DISCLOSURE, "This call may not be recorded."),
        (DISCLOSURE, "This call may be transferred."),
        (DISCLOSURE, "I don't think this call may be recorded."),
        ("sorry", "I'm not sorry."),
        ("very sorry", "I am not at all very sorry."),
        ("fee", "There is no fee."),
        ("i ... guarantee", "I cannot guarantee it."),
        ("the item is available", "The item is unavailable."),
        ("shut up", "They shot up."),
        ("hell", "Hello, shell."),
        ("confirm ... postcode", "I can confirm that. The postcode is wrong."),
    ],
)
def test_the_words_without_the_meaning_are_not_found(phrase, text):
    assert heard(phrase, f"A: {text}") == []


@pytest.mark.parametrize(
    "text", ["If not have a good day", "It is not. Have a good day", "No, have a good day"]
)
def test_a_negation_stays_in_its_clause(text):
    assert len(heard("have a good day", f"A: {text}")) == 1


def test_a_forbidden_phrase_needs_more_than_a_near_miss():
    assert heard("what the hell is", "A: what the hill is") == ["what the hill is"]
    assert heard("what the hell is", "A: what the hill is", kind="forbidden") == []


def test_a_sentence_may_be_split_over_utterances_and_a_nod():
    lines = ("A: This call may.", "C: Mm hm.", "A: Be recorded.")
    assert heard(DISCLOSURE, *lines) == ["This call may / Be recorded"]


def test_a_sentence_does_not_run_over_a_reply_or_a_long_pause():
    assert heard("anything else", "A: anything", "C: I would like a refund", "A: else") == []
    assert heard("anything else", "A 0-1: anything", "A 9-10: else") == []


def test_other_speakers_and_doubtful_words_are_never_evidence():
    assert heard("thanks", "C: thanks", "O: thanks", "A?: thanks", regexes=["thanks"]) == []


def test_an_exception_cancels_only_the_match_that_it_overlaps():
    lines = ("A: Sorry, say again? I am so sorry.",)
    assert heard("[so] sorry", *lines, unless=["sorry say again"]) == ["so sorry"]


def test_a_regex_gives_the_characters_that_it_matched():
    assert heard("unused", "A: Café ref AB-123.", regexes=[r"ab-\d+"]) == ["AB-123"]


def test_positions_count_the_speakers_own_turns_and_seconds():
    utterances = call(
        "A 40-41: Hello?",
        "C 41-42: Hi.",
        "A 42-45: How can I help?",
        "C 45-70: My bill.",
        "A 70-75: It is paid now.",
        "C 75-76: Good.",
        "A 90-91: Bye.",
    ).utterances

    def inside(**position):
        return within_limits(utterances, Tag(key="t", title="T", position=Position(**position)))

    assert inside(edge="first", turns=1) == [0, 2]
    assert inside(edge="first", seconds=10) == [0, 2]
    assert inside(edge="last", seconds=10) == [6]
    assert inside(edge="last", turns=9) == [2, 4, 6]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.text() | st.sampled_from(["thank you", "I'm sorry", "...", " bye", "[x]"])))
def test_evidence_lies_within_any_text(pieces):
    dialogue = call(*(f"A: {piece}" for piece in pieces), f"U: {''.join(pieces)}")
    for hit in matcher_for(STARTER.tags, STARTER.terms).find(dialogue.utterances).hits:
        assert hit.spans
        assert all(quoted(dialogue, hit.spans))
