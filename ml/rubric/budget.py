"""How much a rubric's phrases and regexes may come to. Terms let a few lines stand for millions."""

from ml.patterns.alphabet import WORDS_PER_EDIT, is_tolerant
from ml.patterns.matcher import compile_regex
from ml.patterns.phrases import BadPhrase, Choice, Phrase, Slot, parse_phrase
from ml.patterns.tags import Term

# Words and brackets, with every term written out.
MAX_PARTS = 100_000
MAX_TERM_PARTS = 4_000
MAX_DEPTH = 40
# Of one tag. RE2's time grows faster than their number.
MAX_PHRASES = 1_000
# Words that end in "*", each of which is compared with every other word.
MAX_STARS = 500
# Words that can stand side by side. Two long choices in a row multiply.
MAX_PAIRS = 300_000
MAX_REGEX_CHARACTERS = 20_000
# Instructions of RE2's. An everyday regex has a few dozen.
MAX_REGEX_SIZE = 500_000


class Budget:
    """Reads a rubric's wordings, and raises `BadPhrase` at a bad one or at one too many."""

    def __init__(self) -> None:
        self.terms: dict[str, Choice] = {}
        self._parts = self._stars = self._pairs = self._regex_characters = self._regex_size = 0

    def add_term(self, term: Term) -> None:
        before = self._parts
        self.terms[term.key] = Choice(tuple(map(self.add_phrase, term.phrases)))
        if self._parts - before > MAX_TERM_PARTS:
            raise BadPhrase(f"Written out, this term has over {MAX_TERM_PARTS:,} words. Split it.")

    def add_phrase(self, text: str) -> Phrase:
        phrase = parse_phrase(text, self.terms)
        if is_tolerant(phrase):
            # It is compiled again with each word that may differ.
            self._parts += WORDS_PER_EDIT * len(phrase)
        self._count(phrase, depth=0, before=0)
        if self._stars > MAX_STARS:
            raise BadPhrase(f'With their terms, the phrases have over {MAX_STARS} words with "*".')
        if self._pairs > MAX_PAIRS:
            raise BadPhrase("Too many long choices stand side by side. Shorten them.")
        return phrase

    def add_regex(self, text: str) -> None:
        self._regex_characters += len(text)
        self._regex_size += compile_regex(text).programsize
        if self._regex_size > MAX_REGEX_SIZE or self._regex_characters > MAX_REGEX_CHARACTERS:
            raise BadPhrase("The regexes are too large together. Use fewer, or shorter repeats.")

    def _count(self, phrase: Phrase, depth: int, before: int) -> int:
        """Given how many words can come before the phrase, say how many can be its last."""
        self._parts += len(phrase)
        if self._parts > MAX_PARTS:
            raise BadPhrase("With their terms, the phrases have too many words in all.")
        if depth > MAX_DEPTH:
            raise BadPhrase(f"Terms and their brackets nest at most {MAX_DEPTH} deep.")
        for part in phrase:
            if isinstance(part, Choice):
                ends = sum(self._count(each, depth + 1, before) for each in part.alternatives)
                before = ends + before * part.optional
            elif part is not Slot.GAP:
                self._stars += part.endswith("*")
                self._pairs += before
                before = 1
        return before
