import pytest

from ml.dialogue import NOT_UNDERSTOOD, Dialogue, Utterance, Word
from ml.redaction.redact import redact
from tests.ml.redaction.dialogues import SPEAKERS

LOST = f"C: {NOT_UNDERSTOOD}"


def heard(lines, *, ends_in_doubt=False):
    """A recogniser's dialogue, in which each line takes two of its ten seconds."""
    utterances = []
    for index, line in enumerate(lines):
        said, start = line[3:].split(), 10 * index
        step = 2 / len(said)
        words = tuple(Word(w, start + n * step, start + (n + 1) * step) for n, w in enumerate(said))
        doubtful = NOT_UNDERSTOOD in line or (ends_in_doubt and index == len(lines) - 1)
        utterances.append(
            Utterance(SPEAKERS[line[0]], line[3:], start, start + 2, words, doubtful=doubtful)
        )
    return Dialogue(tuple(utterances), 10 * len(lines))


def last_line_is_silenced(dialogue):
    result, last = redact(dialogue), dialogue.utterances[-1]
    assert redact(result.dialogue).dialogue == result.dialogue
    return any(start <= last.start and last.end <= end for start, end in result.muted)


@pytest.mark.parametrize(
    "lines",
    [
        ["A: Your PIN?", "C: Sure.", "C: One moment.", "A: No rush.", "C: Okay.", LOST],
        ["A: Card number, please.", "A: Are you still there?", LOST],
        ["A: Can I take the card number?", f"A: {NOT_UNDERSTOOD}"],
        ["A: Card number?", "C: 4111 1111.", "A: Okay.", "A: Go on.", LOST],
        ["A: Your PIN?", "C: 4821.", "A: Can you say it again?", "A: The line is bad.", LOST],
        ["C: My PIN is", LOST],
        ["A: Where did your parents meet?", LOST],
        ["A: What's the all-clear word?", LOST],
    ],
)
def test_speech_without_words_is_silenced_while_a_secret_is_awaited(lines):
    assert last_line_is_silenced(heard(lines))


@pytest.mark.parametrize(
    "lines",
    [
        ["A: How can I help?", LOST],
        ["A: What's your order number?", LOST],
        ["A: Your PIN?", "C: 4821.", "A: Thanks.", "A: How can I help you today?", LOST],
    ],
)
def test_other_speech_without_words_can_still_be_listened_to(lines):
    assert not last_line_is_silenced(heard(lines))


def test_a_doubtful_reply_to_a_request_is_silenced_whatever_was_made_of_it():
    lines = ["A: Your PIN?", "C: Thank you for watching."]
    assert last_line_is_silenced(heard(lines, ends_in_doubt=True))
    assert not last_line_is_silenced(heard(lines))
