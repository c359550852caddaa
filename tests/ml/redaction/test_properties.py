import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.dialogue import Dialogue, Speaker, Utterance, Word
from ml.redaction.kinds import MASK
from ml.redaction.redact import redact
from tests.ml.fuzzing import by_chance, damaged_text, seeded
from tests.ml.redaction.dialogues import redacted

MARKED = Path(__file__).with_name("with_secrets.txt").read_text("utf-8")
LINES = [re.sub("<<|>>", "", line[3:]) for line in MARKED.splitlines() if line]
DIGIT_WORDS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


@seeded
@given(
    before=st.lists(st.sampled_from(LINES), max_size=3),
    card=st.text("0123456789", min_size=16, max_size=16),
    joint=st.sampled_from(["", " ", "-", ", "]),
    in_words=st.booleans(),
)
def test_no_digit_of_a_card_survives_whatever_came_before(before, card, joint, in_words):
    said = joint.join(re.findall("....", card))
    said = " ".join(DIGIT_WORDS[int(digit)] for digit in card) if in_words else said
    lines = [Utterance(Speaker.UNKNOWN, text) for text in (*before, f"It's {said}.")]
    kept = redact(Dialogue(tuple(lines))).dialogue.utterances[-1].text
    assert not re.search("|".join([r"\d", *DIGIT_WORDS]), MASK.sub("", kept))


@by_chance
def test_in_any_jumble_masks_keep_words_and_text_in_step_and_are_silenced(chance):
    utterances = []
    for n, line in enumerate(chance.sample(LINES, 6)):
        texts = damaged_text(line, chance).split() or ["um"]
        words = tuple(Word(t, 99 * n + at, 99 * n + at + 1) for at, t in enumerate(texts))
        speaker = chance.choice(list(Speaker))
        utterances.append(Utterance(speaker, " ".join(texts), 99 * n, words[-1].end, words))

    result = redact(Dialogue(tuple(utterances)), names=chance.random() < 0.5)

    for said, kept in zip(utterances, result.dialogue.utterances, strict=True):
        assert " ".join(word.text for word in kept.words) == kept.text
        for word in set(said.words) - set(kept.words):
            assert any(start <= word.start and word.end <= end for start, end in result.muted)


def dictated(digits, chance):
    if chance.random() < 0.5:
        return chance.choice(["", " ", "-", ", "]).join(digits)
    said = [chance.choice(["oh", "zero"]) if d == "0" else DIGIT_WORDS[int(d)] for d in digits]
    return re.sub(r"\b(\w+) \1\b", r"double \1", " ".join(said))


@pytest.mark.parametrize("seed", range(20))
def test_no_digit_of_a_long_number_survives_however_it_is_dictated(seed):
    chance = random.Random(seed)
    for _ in range(25):
        digits = "".join(chance.choices("0123456789", k=chance.choice([9, 10, 11, 15, 16])))
        lines = [chance.choice(["A: Go ahead.", "A: What's the card number?", "C: Here it is."])]
        while digits:
            size = chance.randint(2, 5)
            group, digits = digits[:size], digits[size:]
            opening = chance.choice(["", "", "Um, ", "And then ", "It's "])
            lines.append(f"C: {opening}{dictated(group, chance)}{chance.choice(['', '.', ','])}")
            lines += chance.choice([[], [], ["A: Okay."], ["A: Mm-hmm."], [f"A: {group}, yes."]])
        left = re.findall(rf"\d|\b(?:{'|'.join(DIGIT_WORDS[2:])})\b", " ".join(redacted(*lines)))
        assert not left, lines


@pytest.mark.parametrize("seed", range(20))
def test_any_text_keeps_its_shape_and_a_second_redaction_changes_nothing(seed):
    chance = random.Random(seed)
    words = re.sub(
        "<<|>>|[AC]: ", "", Path(__file__).with_name("with_secrets.txt").read_text("utf-8")
    )
    words = [*words.split(), "[PIN]", "[card", "İ", "²", "@", "'"]
    for _ in range(20):
        utterances = []
        for start in range(0, 100, 10):
            at = chance.randrange(len(words))
            said = words[at : at + chance.randint(1, 5)] + chance.choices(words, k=2)
            timed = tuple(Word(text, start + n, start + n + 0.8) for n, text in enumerate(said))
            speaker = chance.choice(list(Speaker))
            utterances.append(Utterance(speaker, " ".join(said), start, timed[-1].end, timed))
        names = chance.random() < 0.5

        once = redact(Dialogue(tuple(utterances)), names=names)

        assert redact(once.dialogue, names=names).dialogue == once.dialogue
        for before, after in zip(utterances, once.dialogue.utterances, strict=True):
            assert (after.speaker, after.start, after.end) == (
                before.speaker,
                before.start,
                before.end,
            )
            assert after.text == " ".join(word.text for word in after.words)
            for gone in set(before.words) - set(after.words):
                assert any(start <= gone.start and gone.end <= end for start, end in once.muted)
