"""The lines in which the reason for a call is stated."""

from ml.dialogue import Dialogue, Speaker
from ml.reader.reading import Reading

FEWEST_WORDS = 5


def reason_lines(dialogue: Dialogue, reading: Reading | None) -> list[int]:
    """The indexes of the utterances that say why the call was made. There may be none."""
    return [
        index
        for index, line in enumerate(dialogue.utterances)
        if line.speaker == Speaker.CUSTOMER and len(line.text.split()) >= FEWEST_WORDS
    ][:2]
