"""What counts as the same word. Both databases are given these terms, so they search alike."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import regex
import snowballstemmer

Phrase = tuple[str, ...]

LONGEST_TERM = 40
# Scripts that are written without spaces are searched character by character.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_LETTERS = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+"
_WORD = regex.compile(rf"{_UNSPACED}|{_LETTERS}(?:['’`´\xad]{_LETTERS})*", regex.V1)
_ACCENTS_AND_SIGNS = regex.compile(r"[\u0300-\u036fʼ]|[^\p{L}\p{N}\p{M}]")
_QUOTES = regex.compile('["“”„«»]')


@lru_cache(maxsize=100_000)
def _term(word: str) -> str:
    plain = _ACCENTS_AND_SIGNS.sub("", unicodedata.normalize("NFKD", word).casefold())
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(plain[:LONGEST_TERM]))


def terms_of(text: str) -> list[str]:
    return [term for word in _WORD.findall(text) if (term := _term(word))]


def phrases_of(query: str) -> list[Phrase]:
    """Split a query into phrases: each quoted stretch, and each word outside quotes.

    "Top-up" is a phrase of two terms.
    """
    stretches = _QUOTES.split(query)
    typed = stretches[1::2] + " ".join(stretches[::2]).split()
    return list(dict.fromkeys(tuple(terms) for each in typed if (terms := terms_of(each))))


def pieces(text: str, phrases: Sequence[Phrase]) -> Iterator[tuple[str, bool]]:
    """The whole text in order, with whether each piece is a hit."""
    done = 0
    for start, end in sorted(_hits(text, phrases)):
        if end > done:
            yield text[done:start], False
            yield text[max(start, done) : end], True
            done = end
    yield text[done:], False


def phrases_in(text: str, phrases: Sequence[Phrase]) -> list[Phrase]:
    line = f" {' '.join(terms_of(text))} "
    return [phrase for phrase in phrases if f" {' '.join(phrase)} " in line]


def _hits(text: str, phrases: Sequence[Phrase]) -> Iterator[tuple[int, int]]:
    words = [word for word in _WORD.finditer(text) if _term(word[0])]
    terms = tuple(_term(word[0]) for word in words)
    for phrase in phrases:
        for at in range(len(terms)):
            if terms[at : at + len(phrase)] == phrase:
                yield words[at].start(), words[at + len(phrase) - 1].end()
