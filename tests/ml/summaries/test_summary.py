from dataclasses import replace

import numpy as np
import pytest
from django.conf import settings
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from ml.dialogue import SECOND_AGENT, Dialogue, Speaker, Utterance
from ml.reader.heads import Heads
from ml.reader.reading import Reading
from ml.summaries.mood import MoodLabel, MoodModel, shipped_mood_model
from ml.summaries.mood_inputs import inputs_of
from ml.summaries.sentences import LONGEST_QUOTE
from ml.summaries.summary import summarise, summary_keys
from tests.factories import GOOD_CALL, dialogue

REFUND = """\
Agent: Thanks for calling Acme, how can I help?
Customer: Hello, my name is Farah Whitlock.
Customer: Um, so, my kettle arrived with a cracked lid.
Agent: I'm sorry to hear about the kettle.
Agent: I'll just take a look at the order.
Agent: I've refunded the full price of the kettle.
Agent: You'll get an email with the receipt by Friday.
Customer: That's brilliant, what a relief.
Agent: Thank you for shopping with us, and you will get a short survey today.
Customer: Thanks, bye."""
REFUND_HEADS = {"trouble": {2: 0.9}, "solution": {5: 0.9}, "next_steps": {6: 0.9, 8: 0.6}}
REFUSAL = """\
Agent: How can I help?
Customer: I'd like the exit fee taken off my bill.
Agent: I can't remove the exit fee, I'm afraid.
Customer: Then I've paid you seven years for nothing.
Agent: Anything else?
Customer: No.
Customer: Thanks, bye."""
REFUSAL_HEADS = {"solution": {2: 0.8}, "unresolved": {3: 0.9}, "upset": {3: 0.6}}


def read(call, **heads):
    return Reading.from_chances(len(call.utterances), heads)


def summary(call, reading=None):
    return summarise(call, reading, shipped_mood_model())


def words(transcript):
    return summary(call := dialogue(transcript)).words(call)


def test_each_part_quotes_the_sentence_that_tells_it():
    call = dialogue(REFUND)
    found = summary(call, read(call, **REFUND_HEADS, satisfied={7: 0.95, 9: 0.6}))
    assert found.words(call) == {
        "reason": ["My kettle arrived with a cracked lid."],
        "done": ["I've refunded the full price of the kettle."],
        "outcome": ["That's brilliant, what a relief."],
        "promised": ["You'll get an email with the receipt by Friday."],
    }
    assert (found.resolution, found.mood_end) == ("resolved", "positive")
    assert [(turn.first, turn.mood) for turn in found.turns if turn.first < 9] == [
        (1, "neutral"),
        (2, "neutral"),
        (7, "positive"),
    ]


def test_polite_thanks_after_a_refusal_is_not_a_good_mood():
    call = dialogue(REFUSAL)
    found = summary(call, read(call, **REFUSAL_HEADS, satisfied={6: 0.4}, unsolved={3: 0.9}))
    assert (found.resolution, found.mood_end) == ("unresolved", "negative")
    quoted = found.words(call)
    assert quoted["done"] == ["I can't remove the exit fee, I'm afraid."]
    assert quoted["outcome"] == ["Then I've paid you seven years for nothing."]
    assert quoted["promised"] == []


@pytest.mark.parametrize(
    ("transcript", "reason"),
    [
        (
            "Customer: Hello?\nAgent: It's Kyle from Acme, calling about your boiler cover.",
            "Your boiler cover.",
        ),
        (
            "Customer: hi my name is dana bell i would like to pay a bill",
            "I would like to pay a bill",
        ),
        (
            "Customer: My card was stolen and I'm calling because I need a new one.",
            "My card was stolen and I'm calling because I need a new one.",
        ),
        (
            "Customer: I wasn't sure which option to press.\nCustomer: I'd like to pay my bill.",
            "I'd like to pay my bill.",
        ),
        (
            "Customer: It's pouring with rain here in Leeds.\nCustomer: Can I check my balance?",
            "Can I check my balance?",
        ),
        (
            "Customer: Your phone system takes forever.\nCustomer: My router is broken.",
            "My router is broken.",
        ),
        (
            "Customer: I'm not calling about the bill, it's the meter.",
            "I'm not calling about the bill, it's the meter.",
        ),
        ("Customer: No, I never ordered this sofa.", "No, I never ordered this sofa."),
        (
            "Customer: My bill is wrong again.\nAgent: You shouldn't be ringing about bills.",
            "My bill is wrong again.",
        ),
        ("Unknown: How can I help?\nUnknown: My boiler is leaking.", "My boiler is leaking."),
        ("Agent: Your parcel is waiting at the depot.", "Your parcel is waiting at the depot."),
    ],
)
def test_the_reason_loses_its_introduction_and_nothing_else(transcript, reason):
    assert words(transcript)["reason"] == [reason]


def test_what_was_carried_out_comes_before_what_was_offered():
    call = dialogue(
        "Customer: The service light is on in my car.\n"
        "Agent: The first slot is on Thursday, or you could walk in and wait.\n"
        "Agent: We could also lend you a courtesy vehicle if you wanted.\n"
        "Customer: Thursday.\n"
        "Agent: So I have an appointment for you at eight on Thursday."
    )
    done = summary(call, read(call, solution={1: 0.95, 2: 0.95, 4: 0.2})).words(call)["done"]
    assert "I have an appointment for you at eight on Thursday." in done


@pytest.mark.parametrize(
    ("said", "is_done"),
    [
        ("Forty dollars has been transferred to savings, is there anything else?", True),
        ("That's swapped over to the new handset.", True),
        ("I need your postcode and house number.", False),
        ("I'd be cross too if I opened a letter like that.", False),
        ("Shall we check whether the payment has been taken or refunded?", False),
    ],
)
def test_only_a_deed_is_quoted_as_done(said, is_done):
    assert words(f"Customer: My account is wrong.\nAgent: {said}")["done"] == [said] * is_done


def test_the_last_words_tell_apart_two_endings_that_the_reader_found_alike():
    def mood(goodbye):
        call = dialogue(
            f"Customer: Can I change my flight?\nAgent: Let me see.\nCustomer: {goodbye}"
        )
        return summary(call, read(call, unresolved={2: 0.3}, unsolved={2: 0.7})).mood_end

    assert mood("Oh well, never mind, thanks anyway.") == "negative"
    assert mood("Okay, that's all, thanks.") == "neutral"


@pytest.mark.parametrize(
    "transcript",
    [
        "Agent: Your parcel is waiting at the depot.",
        "Agent: Hello, this is Dana.\nCustomer: Sorry, wrong number.",
        GOOD_CALL.replace("Agent", "Unknown").replace("Customer", "Unknown"),
    ],
    ids=["no customer", "too short", "no speakers"],
)
def test_a_call_that_cannot_show_its_outcome_is_not_resolved(transcript):
    call = dialogue(transcript)
    assert summary(call, read(call, solution={0: 0.9})).resolution == ""


def test_menus_and_invented_lines_are_never_quoted_but_a_second_agent_is():
    call = Dialogue(
        (
            Utterance(Speaker.OTHER, "If your card was lost or stolen, press one."),
            Utterance(Speaker.CUSTOMER, "I need to cancel my gym membership.", doubtful=True),
            Utterance(Speaker.CUSTOMER, "My router is broken."),
            Utterance(
                Speaker.OTHER, "I've ordered a new router for your flat.", voice=SECOND_AGENT
            ),
        )
    )
    assert summary(call).words(call)["reason"] == ["My router is broken."]
    assert summary(call).words(call)["done"] == ["I've ordered a new router for your flat."]


def test_a_run_on_line_is_cut_around_what_matters():
    talk = "the weather up north has been dreadful for weeks on end " * 4
    (reason,) = words(f"Customer: {talk}anyway i need to move my flight to sunday {talk}")["reason"]
    assert "i need to move my flight to sunday" in reason
    assert reason.endswith("…")
    assert len(reason) <= LONGEST_QUOTE + 1


def test_a_reading_in_doubt_gives_no_mood_and_no_outcome():
    call = dialogue(REFUND)
    found = summary(call, replace(read(call, satisfied={7: 0.95}), doubt="another language"))
    assert (found.mood_end, found.resolution, found.turns, found.is_read) == ("", "", [], False)


def test_a_silent_call_has_every_key():
    found = summary(Dialogue(()), Reading.from_chances(0, {}, doubt="nothing was said"))
    assert summary_keys(found.words(Dialogue(())), "", found.mood_start, found.mood_end) == {
        "reason": "",
        "summary": "",
        "mood": {"start": "neutral", "end": "neutral"},
    }


PIECES = st.sampled_from(
    [
        "I'll ",
        "I need ",
        "calling about ",
        "Hi, ",
        "um ",
        "[name] ",
        "refund ",
        "? ",
        "退款",
        "é" * 190,
    ]
)
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=8).map("".join)


@hypothesis_settings(max_examples=60, deadline=None)
@given(st.lists(st.builds(Utterance, st.sampled_from(Speaker), TEXTS), max_size=6))
def test_every_quotation_lies_within_its_line(lines):
    for spans in summary(Dialogue(tuple(lines))).quotes.values():
        for span in spans:
            assert 0 <= span.start < span.end <= len(lines[span.utterance].text)
            assert span.end - span.start <= LONGEST_QUOTE


def test_the_shipped_mood_model_fits_the_shipped_heads():
    basis = Heads.load(settings.FIXTURES / "reader" / "heads.safetensors").basis
    assert {f"{basis}.start", f"{basis}.end"} < shipped_mood_model().weights.keys()


def test_corrections_move_the_mood_of_like_calls_and_not_of_others(tmp_path):
    call = dialogue(REFUND)
    reading = replace(read(call, satisfied={7: 0.95, 9: 0.6}), basis="another model")
    curt, warm = (
        inputs_of(call, replace(reading, components=np.full((10, 8), sign, np.float16)))["end"]
        for sign in (1, -1)
    )
    shipped_mood_model().taught(
        [MoodLabel(curt, "neutral")] * 8 + [MoodLabel(warm, "positive")]
    ).save(tmp_path)
    taught = MoodModel.load(tmp_path)
    assert [shipped_mood_model().mood(each) for each in (curt, warm)] == ["positive", "positive"]
    assert [taught.mood(each) for each in (curt, warm)] == ["neutral", "positive"]
