import numpy as np
import pytest

from ml.reasons.naming import Statement, Wording
from ml.text.encoder import encoder_for
from tests.ml.reasons.requests import requests_by_reason


def name_of(texts, callers=None, taken=()):
    encoder = encoder_for("en")
    vectors = encoder.encode(texts).astype(np.float32)
    said = [Statement(text, "en", (callers or texts)[at]) for at, text in enumerate(texts)]
    return Wording(said).best_name(encoder, vectors, vectors[:0], taken)


@pytest.mark.parametrize(
    ("kind", "words"),
    [("password", "password"), ("pay bill", "pay"), ("meter reading", "meter reading")],
)
def test_a_name_is_what_the_callers_say(kind, words):
    assert words in name_of(requests_by_reason()[kind]).lower()


def test_a_usual_name_is_given_for_what_callers_mean_whatever_their_words():
    assert name_of(requests_by_reason()["cannot pay"]) == "Struggling to pay"
    assert name_of(requests_by_reason()["high bill"]) == "Bill higher than expected"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Hello, I would like to hire a wheelchair, please.", "Hire a wheelchair"),
        ("My stairlift doesn't work.", "Stairlift does not work"),
        ("It is about my allotment lease.", "Question about allotment lease"),
    ],
)
def test_any_other_name_says_what_is_wanted_or_wrong(text, name):
    assert name_of([text] * 3, callers=range(3)) == name
    said = [Statement(text, "en", caller) for caller in range(3)]
    assert (Wording(said).allows(name), Wording(said[:2]).allows(name)) == (True, False)


def test_no_two_reasons_get_one_name():
    texts = requests_by_reason()["meter reading"]
    assert name_of(texts, taken=[name_of(texts)]) not in ("", name_of(texts))


@pytest.mark.parametrize(
    "text",
    [
        "Okay, the parcel for Okonkwo at Larch Grove went missing",
        "my name is okonkwo and parcel 4417 went missing",
        "The parcel for [NAME] went missing on the 14th",
    ],
)
def test_a_name_holds_no_person_place_or_number(text):
    words = name_of([text] * 5, callers=range(5)).lower().split()
    assert words
    assert {"okonkwo", "larch", "grove", "4417", "14th", "name"}.isdisjoint(words)


def test_words_that_only_one_customer_used_name_nothing():
    assert name_of(["My insulin pump order is late."] * 8, callers=["one number"] * 8) == ""


def test_german_nouns_keep_their_place_and_their_accents():
    said = [Statement("Ich brauche eine Rückerstattung.", "de", caller) for caller in range(3)]
    assert Wording(said).allows("Rückerstattung")
