"""The checks on a first hearing, with a recogniser that makes the mistakes that it is given."""

from dataclasses import replace

import numpy as np
import pytest

from ml.dialogue import Word
from ml.speech.audio import RATE
from ml.speech.frames import Stretch
from ml.speech.recognition.hearing import Hearing
from ml.speech.windows import Heard, pack
from tests.ml.speech.sounds import NOT_SPEECH, greeting, pcm

# On the window's clock they lie at 0.16-1.66, 1.96-3.46 and 3.76-5.26.
STRETCHES = [Stretch(1, 2.5), Stretch(4, 5.5), Stretch(7, 8.5)]
FIRST, LAST = ("Good morning to you.", 0.16, 1.66), ("Have a nice day.", 3.76, 5.26)
MIDDLE = ("That is booked now.", 1.96, 3.46)


def heard(*parts, **options):
    words = []
    for text, start, end in parts:
        times = np.linspace(start, end, len(text.split()) + 1).tolist()
        words += map(Word, text.split(), times, times[1:])
    return Heard(tuple(words), **options)


def alone(text, **options):
    return heard((text, 0.16, 1.66), **options)


class Scripted:
    def __init__(self, *hearings, careful=()):
        self.hearings, self.careful = list(hearings), list(careful)

    def recognise(self, windows, language, prompt):
        return [self.hearings.pop(0) for _ in windows]

    def recognise_carefully(self, windows, language):
        return [self.careful.pop(0) for _ in windows]


def said(*hearings, careful=(), sound=None):
    """The phrases of three stretches. Every hearing must be asked for, and no more."""
    [channel] = pcm(np.resize(greeting()[: 3 * RATE] if sound is None else sound, 10 * RATE))
    recogniser = Scripted(*hearings, careful=careful)
    hearing = Hearing(recogniser, "en", accuses=lambda text: "damn" in text)
    [phrases] = hearing.phrases(pack(channel, STRETCHES))
    assert recogniser.hearings == recogniser.careful == []
    return [f"{'?' * phrase.doubtful}{phrase.start:g} {phrase.text}" for phrase in phrases]


WHOLE = ["1 Good morning to you.", "4 That is booked now.", "7 Have a nice day."]


def test_speech_that_has_its_words_is_heard_once():
    assert said(heard(FIRST, MIDDLE, LAST)) == WHOLE


def test_a_stretch_that_was_passed_over_is_heard_again_alone():
    assert said(heard(FIRST, LAST), alone(MIDDLE[0])) == WHOLE


def test_stretches_in_a_row_are_heard_again_together():
    again = heard((MIDDLE[0], 0.16, 1.66), (LAST[0], 1.96, 3.46))
    assert said(heard(FIRST), again) == WHOLE


def test_a_number_replaces_a_word_that_had_strayed_into_its_stretch():
    assert said(heard(FIRST, ("No,", 3.3, 3.46), LAST), alone("0787"))[1] == "4 0787"


def test_a_guess_is_kept_only_if_it_has_digits_to_mask():
    assert said(heard(FIRST, LAST), alone("0787.", score=-0.9), careful=[heard()])[1] == "?4 0787."
    assert (
        said(heard(FIRST, LAST), alone("I'm sorry.", score=-0.9), careful=[heard()])[1]
        == "?4 [not understood]"
    )


def test_words_that_were_only_timed_wrongly_are_not_written_twice():
    crowded = (f"{FIRST[0]} {MIDDLE[0]}", 0.16, 1.66)
    assert said(heard(crowded, LAST), alone(MIDDLE[0])) == WHOLE


def test_a_doubtful_window_is_heard_carefully_and_then_stretch_by_stretch():
    guess = heard(FIRST, doubtful=True)
    assert said(guess, careful=[heard(FIRST, MIDDLE, LAST)]) == WHOLE
    assert (
        said(guess, *(alone(part[0]) for part in (FIRST, MIDDLE, LAST)), careful=[guess]) == WHOLE
    )


def test_speech_that_no_hearing_finds_words_for_is_not_understood():
    assert said(heard(FIRST, LAST), heard(), careful=[heard()])[1] == "?4 [not understood]"
    assert said(heard(FIRST, LAST), heard(), careful=[alone(MIDDLE[0])]) == WHOLE


def test_a_hum_that_was_taken_for_speech_is_not():
    assert len(said(heard(FIRST, LAST), heard(), careful=[heard()], sound=NOT_SPEECH["hum"])) == 2


BOOKED, SWORN = alone(MIDDLE[0]), alone("That's the damn thing.", score=-0.6)


@pytest.mark.parametrize(
    ("second", "careful", "expected"),
    [
        (BOOKED, [BOOKED], "4 That is booked now."),
        (BOOKED, [SWORN], "?4 That is booked now."),
        (SWORN, [SWORN], "4 That is damn now."),
        (alone(SWORN.text, score=-0.1), [BOOKED], "?4 That is booked now."),
        (SWORN, [replace(SWORN, unsure={"damn"})], "?4 That is [not understood] now."),
        (SWORN, [replace(SWORN, unsure={"now"})], "4 That is damn now."),
        (heard(), [heard()], "4 That is damn now."),
    ],
    ids=[
        "cleared",
        "disputed",
        "confirmed",
        "sure but wrong",
        "a guess",
        "others unsure",
        "passed over",
    ],
)
def test_words_that_would_accuse_are_heard_again(second, careful, expected):
    first = heard(FIRST, ("That is damn now.", 1.96, 3.46), LAST)
    assert said(first, second, careful=careful)[1] == expected
