"""A call with its reviewers' corrections, and which of its lines can be learned from."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ml.dialogue import Dialogue, Utterance
from ml.redaction.kinds import MASK

WORD = re.compile(r"[^\W_]+(?:['’&-][^\W_]+)*")

# Muting reaches a little beyond a masked word, and on into its echo.
_MUTED_BEFORE, _MUTED_AFTER = 0.5, 1.5
_LONGEST_SECONDS = 25
# Nobody speaks faster, so a longer correction is a remark and not what was said.
_WORDS_A_SECOND = 7


class Change(NamedTuple):
    """Words that a reviewer replaced, added or took out."""

    heard: tuple[str, ...]
    # Where their replacements are, among the words of the corrected line.
    said: range


@dataclass(frozen=True)
class Corrected:
    dialogue: Dialogue
    # What the transcriber wrote, by the index of each line that a reviewer changed.
    originals: Mapping[int, str]

    @cached_property
    def clear_lines(self) -> list[int]:
        """The lines whose text is all that is said in them, and whose sound nothing has muted."""
        lines = self.dialogue.utterances
        if any(line.start is None or line.end is None for line in lines):
            return []
        # A mask that a reviewer typed over is still silent in the recording.
        written = [f"{line.text} {self.originals.get(at, '')}" for at, line in enumerate(lines)]
        muted = [span_of(ln) for ln, text in zip(lines, written, strict=True) if MASK.search(text)]
        return [
            at
            for at, line in enumerate(lines)
            if _is_plain_speech(line) and not any(_reaches(each, line) for each in muted)
        ]

    @property
    def clear_corrections(self) -> list[int]:
        return [at for at in self.clear_lines if any(self.changes(at))]

    def changes(self, line: int) -> Iterator[Change]:
        """What a reviewer changed in a line's words. Case and punctuation are no change."""
        if line in self.originals:
            heard = plain_words(self.originals[line])
            said = plain_words(self.dialogue.utterances[line].text)
            at, said_at = 0, 0
            for same in Indel.opcodes(heard, said).as_matching_blocks():
                if (at, said_at) != (same.a, same.b):
                    yield Change(tuple(heard[at : same.a]), range(said_at, same.b))
                at, said_at = same.a + same.size, same.b + same.size


def plain_words(text: str) -> list[str]:
    return [word.casefold().replace("’", "'") for word in WORD.findall(text)]


def span_of(line: Utterance) -> tuple[float, float]:
    return line.start or 0.0, line.end or 0.0


def _is_plain_speech(line: Utterance) -> bool:
    start, end = span_of(line)
    is_sayable = 0 < len(plain_words(line.text)) <= 2 + _WORDS_A_SECOND * (end - start)
    # Brackets hold masks, sounds and reviewers' notes such as "(inaudible)".
    has_note = re.search(r"[\[(<*]", line.text)
    return is_sayable and 0 < end - start <= _LONGEST_SECONDS and not (has_note or line.doubtful)


def _reaches(muted: tuple[float, float], line: Utterance) -> bool:
    start, end = span_of(line)
    return start < muted[1] + _MUTED_AFTER and end > muted[0] - _MUTED_BEFORE
