"""A sentence with its numbers and labels found once, for every finder to read."""

from functools import cached_property

from ml.redaction.labels import find_labels
from ml.redaction.lines import Line
from ml.redaction.numbers.numerals import find_numerals
from ml.redaction.vocabulary import FILLERS, words

_ASKING = words("what whats which how when where who why can could may would do does is are any")


class Sentence:
    def __init__(self, line: Line) -> None:
        self.line = line
        self.numerals = find_numerals(line)
        self.labels = find_labels(line)

    @cached_property
    def other_words(self) -> int:
        """How much it says besides numbers and fillers."""
        said = self.line.words
        numeric = (word for n in self.numerals for word in said[n.first : n.stop])
        return sum(w not in FILLERS for w in said) - sum(w not in FILLERS for w in numeric)

    @cached_property
    def is_question(self) -> bool:
        """Whether the sentence asks something.

        Its first words count too, since many recognisers write no question marks.
        """
        opening = self.line.words[:3]
        is_follow_up = opening[:2] in (["and", "the"], ["and", "your"]) and not self.numerals
        return "?" in self.line.text or is_follow_up or not _ASKING.isdisjoint(opening)
