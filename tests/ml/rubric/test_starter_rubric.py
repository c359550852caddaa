from pathlib import Path

import pytest
import yaml

from ml.assess import assess
from tests.ml.rubric.samples import STARTER, call
from tests.reader import scripted_reading

CASES = yaml.safe_load(Path(__file__).with_name("starter_cases.yaml").read_text(encoding="utf-8"))


def assessed(*lines):
    """With a reader that agrees with the phrases, and finds nothing of its own."""
    dialogue = call(*lines)
    return assess(dialogue, STARTER, reading=scripted_reading(dialogue))


def answers(*lines):
    return assessed(*lines).findings.answers


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_phrases_give_the_right_answers(case):
    given = answers(*case["transcript"])
    assert {key: given[key].value for key in case["answers"]} == case["answers"]


def test_the_sections_carry_their_weights():
    weights = {section.title: section.weight for section in STARTER.children}
    assert weights == {
        "Greeting": 10,
        "Account verification": 15,
        "Engagement": 15,
        "Honesty and care": 15,
        "Problem resolution": 40,
        "Closure": 5,
    }


@pytest.mark.parametrize(
    ("line", "resumes", "expected", "note"),
    [
        ("Right.", 18, "yes", "8 s of dead air"),
        ("Right.", 21, "no", "11 s of dead air"),
        ("Bear with me a moment.", 100, "yes", "0 s of dead air"),
        ("Bear with me a moment.", 140, "no", "130 s on hold"),
        ("I won't put you on hold.", 30, "no", "20 s of dead air"),
    ],
)
def test_dead_air_is_silence_that_nobody_announced(line, resumes, expected, note):
    found = answers(
        "A 2-4: Acme, how can I help?",
        "C 4-8: I would like to know my balance.",
        f"A 8-10: {line}",
        f"A {resumes}-{resumes + 2}: It is ten pounds.",
    )["no_dead_air"]
    assert (found.value, found.note) == (expected, note)
    if expected == "no":
        assert found.stretch == (10, resumes)


def test_a_silence_that_the_customer_asked_for_is_not_the_agents():
    found = answers(
        "A 0-3: What is the number on the letter?",
        "C 3-6: Hang on, let me find it.",
        "C 50-53: It ends in four two.",
    )
    assert found["no_dead_air"].value == "yes"
    assert found["thanks_for_holding"].value == "na"


@pytest.mark.parametrize(
    "line",
    [
        "Let me assess the passport class for Scunthorpe.",
        "Hello, what the help desk said about the shift is right.",
        "The dam road is shut, so the ship is late.",
        "Mr Dickens will call from the Shitake Kitchen.",
    ],
)
def test_innocent_words_are_not_swearing(line):
    assert answers(f"A: {line}", "C: Fine.")["no_profanity"].value == "yes"


@pytest.mark.parametrize("line", ["It's not fucking working.", "Oh sh*t.", "What the f*** is it?"])
def test_swearing_is_a_suspected_auto_fail_that_zeroes_nothing(line):
    found = assessed("A: Hello, how can I help?", "C: Where is my order?", f"A: {line}")
    assert found.suspected_auto_fails == ("no_profanity",)
    assert found.score > 0
