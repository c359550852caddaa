import pytest

from ml.dialogue import Dialogue, Span, Speaker, Utterance, Word
from ml.redaction.corrections import corrected
from ml.redaction.redact import mask

WORDS = tuple(
    Word(text, 2 * n, 2 * n + 1)
    for n, text in enumerate(["Ask", "for", "rose", "butt", "on", "[phone number],", "thanks."])
)
HEARD = Utterance(Speaker.CUSTOMER, " ".join(w.text for w in WORDS), 0, 13, WORDS, doubtful=True)


def times(text):
    line = corrected(HEARD, text)
    assert line.text == " ".join(word.text for word in line.words)
    return {word.text: (word.start, word.end) for word in line.words}


def test_words_that_stay_keep_their_times_whatever_their_capitals_and_stops():
    assert times("ask  For Rosebud, on [phone number]. Thanks!") == {
        "ask": (0, 1),
        "For": (2, 3),
        "Rosebud,": (4, 7),
        "on": (8, 9),
        "[phone number].": (10, 11),
        "Thanks!": (12, 13),
    }


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("Ask for Ro Se Bud on", "Ro", (4, 7)),
        ("Ask for Ro Se Bud on", "Bud", (4, 7)),
        ("Ask for Miss rose butt on", "Miss", (2, 5)),
        ("Please ask for rose butt on", "Please", (0, 1)),
        ("Something else entirely", "else", (0, 13)),
    ],
)
def test_a_new_word_covers_all_the_time_in_which_it_can_have_been_said(text, word, expected):
    assert times(text)[word] == expected


def test_masking_a_corrected_word_silences_all_of_it_and_not_the_sentence():
    line = corrected(HEARD, "Ask for Rosebud on [phone number], thanks.")
    assert not line.doubtful
    assert mask(Dialogue((line,)), [Span(0, 8, 15)]).muted == ((2.7, 8.3),)


def test_a_line_without_word_times_gets_none():
    line = corrected(Utterance(Speaker.AGENT, "Helo", 1, 2), " Hello\nthere ")
    assert line == Utterance(Speaker.AGENT, "Hello there", 1, 2)
