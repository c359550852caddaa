import pytest

from ml.dialogue import Word
from ml.speech.recognition.invention import screened


def said(text, pace=0.3, start=0.0):
    return [Word(t, start + i * pace, start + (i + 1) * pace) for i, t in enumerate(text.split())]


def text_of(heard):
    return " ".join(word.text for word in heard.words)


@pytest.mark.parametrize(
    "text", ["Thank you.", "Bye bye, bye.", "No, no, no, no.", "four" + " one" * 15, "0, " * 8]
)
def test_short_and_repetitive_speech_survives(text):
    heard = screened(said(text))
    assert (text_of(heard), heard.doubtful) == (text.strip(), False)


def test_a_loop_is_kept_once_and_doubted():
    heard = screened(said("Well, " + "I don't know. " * 9 + "Bye."))
    assert (text_of(heard), heard.doubtful) == ("Well, I don't know. Bye.", True)


def test_words_with_no_time_to_be_said_are_dropped():
    heard = screened(said("Good bye.") + said("Please subscribe to my channel today.", 0.01, 0.6))
    assert (text_of(heard), heard.doubtful) == ("Good bye.", True)


@pytest.mark.parametrize(
    ("text", "pace", "times"), [("Bye now.", 0.05, 1), ("Bye now.", 0.3, 2), ("4 2", 0.05, 2)]
)
def test_last_words_written_again_in_no_time_are_dropped_unless_they_are_digits(text, pace, times):
    heard = screened(said(text) + said(text, pace, 0.6))
    assert (text_of(heard), heard.doubtful) == (" ".join([text] * times), False)
