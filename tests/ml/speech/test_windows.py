import numpy as np
import pytest

from ml.dialogue import Speaker, Word
from ml.speech.audio import RATE
from ml.speech.frames import Stretch
from ml.speech.utterances import utterances_of
from ml.speech.windows import Heard, Phrase, pack
from tests.ml.speech.sounds import noise, pcm


@pytest.fixture
def window():
    """Its three stretches lie at 0.16-1.66, 1.96-3.46 and 3.76-5.76 on its own clock."""
    [window] = pack(
        np.zeros(60 * RATE, np.int16), [Stretch(10, 11.5), Stretch(20, 21.5), Stretch(30, 32)]
    )
    return window


def placed(window, *words):
    phrases = window.phrases(Heard(tuple(Word(*word) for word in words)))
    return [(word.text, word.start, word.end) for phrase in phrases for word in phrase.words]


def test_a_word_that_reaches_across_a_cut_stays_on_one_side_of_it(window):
    assert placed(window, ("Good", 0, 0.6), ("day.", 0.6, 1.5), ("$134", 1.5, 3.6)) == [
        ("Good", 10, 10.44),
        ("day.", 10.44, 11.5),
        ("$134", 20, 21.5),
    ]


@pytest.mark.parametrize("number", ["555-010-4477.", "5550104477."])
def test_a_number_read_in_groups_is_timed_group_by_group(window, number):
    assert placed(window, (number, 0, 5.8)) == [
        ("555", 10, 11.5),
        ("010", 20, 21.5),
        ("4477.", 30, 32),
    ]


@pytest.mark.parametrize(("heard_until", "start"), [(0.96, 4.77), (0.5, 1.86)])
def test_a_word_belongs_to_a_faint_sound_only_if_it_lies_nowhere_else(heard_until, start):
    channel = pcm(np.concatenate([noise(3, level=40), noise(3, level=3000)]))[0]
    [window] = pack(channel, [Stretch(1.86, 2.11), Stretch(4.77, 5.15)])
    assert placed(window, ("Hello.", 0, heard_until))[0][1] == start


def test_speech_that_no_word_accounts_for_is_measured(window):
    words = (Word("Absolutely.", 0.16, 1.66), Word("Unfortunately", 4.06, 5.76))
    [run] = window.unheard(Heard(words))
    assert {index: (round(gap.start, 2), round(gap.end, 2)) for index, gap in run.items()} == {
        1: (20, 21.5),
        2: (30, 30.3),
    }


def test_a_word_spelt_over_several_breaths_lasts_for_all_of_them(window):
    assert placed(window, ("S-M-I-T-H-S-O-N.", 0, 5.8)) == [("S-M-I-T-H-S-O-N.", 10, 32)]


def test_utterances_end_with_a_sentence_or_a_long_pause():
    starts = {"Hi.": 0, "Mr.": 0.5, "Lee,": 1, "is": 2, "it": 5, "9": 5.5, "a.m.": 6, "there?": 6.5}
    phrase = Phrase(tuple(Word(text, start, start + 0.5) for text, start in starts.items()))
    assert [(u.text, u.start, u.end) for u in utterances_of([phrase], Speaker.AGENT, "left")] == [
        ("Hi.", 0, 0.5),
        ("Mr. Lee, is", 0.5, 2.5),
        ("it 9 a.m. there?", 5, 7),
    ]


def test_windows_are_parted_between_turns_and_not_within_a_number():
    starts = [0, 3.5, 10, 13.5, 17, 20.5, 30]
    stretches = [Stretch(start + 1, start + 3.7) for start in starts]
    windows = pack(np.zeros(60 * RATE, np.int16), stretches)
    assert [len(window.pieces) for window in windows] == [2, 5]
