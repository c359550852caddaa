"""Word error rate of a transcript against a reviewer's correction of it.

As in section 5 of Brunello, Marzano, Montanari and Sciavicco, "A combined approach to the analysis
of speech conversations in a contact center domain", it is also given without stop words, which can
mask how well the words that matter are heard.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

# Negations are left out on purpose: mishearing one reverses the meaning.
_ENGLISH = """a about after again all am an and any are as at be because been before being both
but by can could did do does doing down each for from had has have having he her here hers him his
how i i'd i'll i'm i've if in into is it it's its just let's me more most my of off on once only or
other our out over own same she should so some such than that that's the their them then there
there's these they they're this those through to too under until up us very was we we'll we're
we've were what what's when where which while who why will with would you you'll you're you've
your yours uh um er hmm oh"""
STOP_WORDS = {"en": frozenset(_ENGLISH.split())}


@dataclass(frozen=True, slots=True)
class WordErrors:
    errors: int
    words: int

    @property
    def rate(self) -> float | None:
        """The word error rate as a fraction, or None without words.

        It is above 1 if more words were invented than said.
        """
        return self.errors / self.words if self.words else None


def word_errors(
    corrections: Iterable[tuple[str, str]], stop_words: frozenset[str] = frozenset()
) -> WordErrors:
    """Count the word errors and words over all pairs of (original, corrected) texts.

    Letter case and punctuation are not errors.
    """
    errors = words = 0
    for pair in corrections:
        heard, said = ([w for w in _words(text) if w not in stop_words] for text in pair)
        errors += Levenshtein.distance(said, heard)
        words += len(said)
    return WordErrors(errors, words)


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    unpunctuated = "".join(
        " " if unicodedata.category(c).startswith("P") and c != "'" else c for c in plain
    )
    return re.findall(r"[^\s']+(?:'[^\s']+)*", unpunctuated)
