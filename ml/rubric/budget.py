"""How much a rubric's phrases and regexes may come to. Terms let a few lines stand for millions."""

from ml.patterns.matcher import compile_regex
from ml.patterns.phrases import BadPhrase, Choice, Phrase, parse_phrase
from ml.patterns.tags import Term

# Words and brackets, with every term written out.
MAX_PARTS = 100_000
MAX_TERM_PARTS = 4_000
MAX_DEPTH = 40
# Instructions of RE2's. An everyday regex has a few dozen.
MAX_REGEX_SIZE = 500_000


class Budget:
    """Reads a rubric's wordings, and raises `BadPhrase` at a bad one or at one too many."""

    def __init__(self) -> None:
        self.terms: dict[str, Choice] = {}
        self._parts = self._regex_size = 0

    def add_term(self, term: Term) -> None:
        before = self._parts
        self.terms[term.key] = Choice(tuple(map(self.add_phrase, term.phrases)))
        if self._parts - before > MAX_TERM_PARTS:
            raise BadPhrase(f"Written out, this term has over {MAX_TERM_PARTS:,} words. Split it.")

    def add_phrase(self, text: str) -> Phrase:
        phrase = parse_phrase(text, self.terms)
        self._count(phrase, depth=0)
        return phrase

    def add_regex(self, text: str) -> None:
        self._regex_size += compile_regex(text).programsize
        if self._regex_size > MAX_REGEX_SIZE:
            raise BadPhrase("The regexes are too large together. Use fewer, or shorter repeats.")

    def _count(self, phrase: Phrase, depth: int) -> None:
        self._parts += len(phrase)
        if self._parts > MAX_PARTS:
            raise BadPhrase(f"With their terms, the phrases have over {MAX_PARTS:,} words in all.")
        if depth > MAX_DEPTH:
            raise BadPhrase(f"Terms and their brackets nest at most {MAX_DEPTH} deep.")
        for part in phrase:
            for alternative in part.alternatives if isinstance(part, Choice) else ():
                self._count(alternative, depth + 1)
