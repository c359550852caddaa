"""What the words of another language stand for: by a glossary, or as numbers by text2num."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from text_to_num import Token, find_numbers

from ml.redaction.numbers.words import MONTH_NAMES, ORDINALS

LANGUAGES = ("es", "fr", "de", "pt", "it", "nl")
_LONGEST_PHRASE = 7
_ORDINAL_NAMES = {value: name for name, value in ORDINALS.items()}

Phrase = tuple[str, ...]


@lru_cache(maxsize=50_000)
def without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


@dataclass(frozen=True, slots=True)
class Glossary:
    language: str
    english: Mapping[Phrase, str]
    secrets: frozenset[Phrase]  # The phrases that name a secret.
    vocabulary: frozenset[str]
    respellings: Mapping[str, str]  # From a pattern to the spelling that text2num knows.

    def phrase_at(self, plain: Sequence[str], at: int) -> Phrase:
        """The longest phrase that starts at a word; perhaps none."""
        stops = range(min(at + _LONGEST_PHRASE, len(plain)), at, -1)
        phrases = (tuple(plain[at:stop]) for stop in stops if plain[at] in self.vocabulary)
        return next((phrase for phrase in phrases if phrase in self.english), ())

    def numbers(self, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """Each number's first and stop index, with its digits, or its name if it is an ordinal."""
        for found in find_numbers([_Word(self._respelled(w)) for w in words], self.language, 0):
            written = found.text
            if found.is_ordinal:
                digits = "".join(filter(str.isdecimal, written))
                written = _ORDINAL_NAMES.get(digits, f"{digits}th")
            # A lone "un" or "een" is as often no digit as "one" is.
            yield found.start, found.end, "one" if written == "1" else written

    def _respelled(self, word: str) -> str:
        for written, known in self.respellings.items():
            word = re.sub(written, known, word)
        return word


class _Word(Token):
    def __init__(self, word: str) -> None:
        self._word = word

    def text(self) -> str:
        return self._word


@cache
def glossary(language: str) -> Glossary:
    file = tomllib.loads(Path(__file__).with_name(f"{language}.toml").read_text("utf-8"))
    months = dict(zip(MONTH_NAMES, file["months"].split(), strict=True))
    secrets = dict(_phrases(file["secrets"]))
    english = dict(_phrases(file["words"])) | dict(_phrases(months)) | secrets
    vocabulary = frozenset(word for phrase in english for word in phrase)
    return Glossary(language, english, frozenset(secrets), vocabulary, file.get("respell", {}))


def _phrases(entries: Mapping[str, str]) -> Iterator[tuple[Phrase, str]]:
    for english, phrases in entries.items():
        for phrase in phrases.split(","):
            for chosen in product(*(place.split("/") for place in phrase.split())):
                yield tuple(filter(None, chosen)), english
