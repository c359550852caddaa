"""A text with its numbers, dates, labels and small words put into English, and the way back.

It is no translation for people to read. "Es el once de febrero" becomes "is the 11 of february",
which is enough for the rules.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

from ml.redaction.kinds import MASK
from ml.redaction.languages.glossaries import LANGUAGES, Glossary, Phrase, glossary, without_accents
from ml.redaction.numbers.words import MONTH_NAMES, MONTHS, NUMBER_WORDS
from ml.redaction.phrases import LABEL_WORDS
from ml.redaction.vocabulary import COMMON, PHONETIC_ALPHABET, SPELLING, UNITS, words

# These are in a glossary or are numbers too, but show nothing about the language.
_ALSO_ENGLISH = words(
    """seize sept elf null mil otto die war hat den bin con son ma met van pour non ton ben dan
    dime mars marco julio tell dice era portable anniversary data instant ore salve cap handy ware
    punt ho ha un de la el del en al da di le ai"""
)
_ENGLISH = _ALSO_ENGLISH.union(
    COMMON, UNITS, SPELLING, PHONETIC_ALPHABET, LABEL_WORDS, MONTHS, NUMBER_WORDS
)
_TOKEN = re.compile(rf"{MASK.pattern}|(?:[^\W\d_]|[\u0300-\u036f])+|\d+|[^\s'’-]")
_LETTERS = re.compile(r"[^\W\d_]+")
# What another system has left of a detail that it took out: "#EMAIL#", "<PERSON>", "[PII]".
_PLACEHOLDER = re.compile(r"#[A-Za-z][A-Za-z_]+#|<[A-Z][A-Z_]+>|\[[A-Z][A-Z_\d]+\]")
PLACEHOLDER = "pii"

# The characters `start:end`, and what is read in their place.
_Edit = tuple[int, int, str]


@dataclass(frozen=True, slots=True)
class Translation:
    text: str
    # For each edit: its start and end here, then in the original.
    _places: Sequence[tuple[int, int, int, int]] = ()
    language: str = ""  # Empty for English, in which only numbers may have been translated.

    def in_original(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch came from. One that cuts into a translated phrase covers all of it."""
        if before := bisect_right(self._places, start, key=itemgetter(0)):
            _, new_end, old_start, old_end = self._places[before - 1]
            start = old_start if start < new_end else start - new_end + old_end
        if before := bisect_left(self._places, end, key=itemgetter(0)):
            _, new_end, _, old_end = self._places[before - 1]
            end = max(end - new_end, 0) + old_end
        return start, end


def languages_in(texts: Iterable[str]) -> set[str]:
    """The languages that some text is plainly in."""
    return {language for text in texts if (language := _language_of(text, ()))}


def translated(text: str, expected: Collection[str] = ()) -> Translation:
    """The text as the rules read it. A few words suffice to show a language that is `expected`."""
    if language := _language_of(text, expected):
        edits = list(_everything(text, glossary(language)))
    else:
        edits = list(_numbers_alone(text))
    edits += [(*m.span(), PLACEHOLDER) for m in _PLACEHOLDER.finditer(text) if not _is_mask(m[0])]
    parts, places, done, length = [], [], 0, 0
    for start, end, english in sorted(edits):
        if start >= done:
            length += start - done + len(english)
            parts += [text[done:start], english]
            places.append((length - len(english), length, start, end))
            done = end
    return Translation("".join(parts) + text[done:], places, language)


def _is_mask(placeholder: str) -> bool:
    return bool(MASK.fullmatch(placeholder) or MASK.fullmatch(placeholder.lower()))


@lru_cache(maxsize=50_000)
def _known_in(word: str) -> tuple[str, ...]:
    plain, numeric = without_accents(word), _number_in(word)
    return tuple(
        each for each in LANGUAGES if each in numeric or plain in glossary(each).vocabulary
    )


@lru_cache(maxsize=50_000)
def _number_in(word: str) -> tuple[str, ...]:
    """The languages in which a word is a cardinal number."""
    return tuple(
        each
        for each in LANGUAGES
        if any(n == "one" or n.isdecimal() for _, _, n in glossary(each).numbers([word]))
    )


def _language_of(text: str, expected: Collection[str]) -> str:
    """The language that explains more of a text's words than English does, if there is one."""
    said = _LETTERS.findall(MASK.sub("", text).lower())
    foreign = [word for word in said if word not in _ENGLISH and len(word) > 1 and _known_in(word)]
    candidates = {each for word in foreign for each in _known_in(word)}.union(expected)
    if candidates.isdisjoint(LANGUAGES):
        return ""
    plain = [*map(without_accents, said)]
    counts = {}
    for language in (each for each in LANGUAGES if each in candidates):
        known = [word for word in said if language in _known_in(word)]
        english = sum(word in _ENGLISH and language not in _known_in(word) for word in said)
        signs = sum(language in _known_in(word) for word in foreign)
        phrases = (glossary(language).phrase_at(plain, at) for at in range(len(plain)))
        signs += sum(_is_telling(phrase, glossary(language), text) for phrase in phrases if phrase)
        is_plain = signs >= 2 and signs >= english
        if is_plain or (language in expected and sum(map(_is_word, known)) > english):
            counts[language] = len(known) + signs, language in expected
    return max(counts, key=counts.__getitem__, default="")


def _is_telling(phrase: Phrase, known: Glossary, text: str) -> bool:
    """Whether a phrase alone shows its language: "Passwort", or the month in "11 février"."""
    if phrase in known.secrets:
        return len("".join(phrase)) > 4  # "NIF" could be anything.
    is_month = known.english[phrase] in MONTH_NAMES and phrase[0] not in _ENGLISH
    return is_month and any(map(str.isdecimal, text))


def _is_word(word: str) -> bool:
    """Whether it cannot be a spelled letter, which is a word in most languages too."""
    return len(word) > 1 or not word.isascii()


def _everything(text: str, known: Glossary) -> Iterator[_Edit]:
    tokens = list(_TOKEN.finditer(text))
    said = [token[0].lower() for token in tokens]
    plain = [*map(without_accents, said)]
    phrases: dict[int, tuple[int, str]] = {}
    at = 0
    while at < len(said):
        phrase = known.phrase_at(plain, at)
        is_domain = phrases.get(at - 1, (0, ""))[1] == "dot" and len(said[at]) == 2  # "punto es"
        if phrase and not is_domain and not _is_part_of_a_code(text, tokens[at], len(phrase)):
            # Without its accent, the Italian and Portuguese for "is" would be "and".
            is_verb = said[at] in {"è", "é"} and len(phrase) == 1
            phrases[at] = at + len(phrase), "is" if is_verb else known.english[phrase]
        at += len(phrase) or 1
    # The "mille" of "grazie mille" is no number, but the "y" of "treinta y dos" is part of one.
    for first, (stop, english) in phrases.items():
        if english != "and":
            said[first:stop] = ["."] * (stop - first)
    phrases |= {first: (stop, number) for first, stop, number in known.numbers(said)}
    for first, (stop, english) in phrases.items():
        start, end = tokens[first].start(), tokens[stop - 1].end()
        if english in MONTH_NAMES and re.fullmatch(r"\d\. ", text[max(start - 3, 0) : start]):
            start, english = start - 2, f" {english}"  # The stop in "3. Mai" ends no sentence.
        elif text[end : end + 1] in {"'", "’"}:
            end, english = end + 1, f"{english} "
        yield start, end, english


def _is_part_of_a_code(text: str, token: re.Match[str], length: int) -> bool:
    """Whether a word is a spelled letter, or is written as one with more: "la7", "el@mail.es"."""
    around = text[max(token.start() - 2, 0) : token.start()], text[token.end() : token.end() + 2]
    if re.search(r"[\d@_]$|\w\.$", around[0]) or re.match(r"[\d@_]|\.\w", around[1]):
        return True
    is_letter = length == 1 and len(token[0]) == 1 and token[0].isascii() and token[0].isupper()
    return is_letter and not re.match(r"['’]| [a-z]", around[1])


def _numbers_alone(text: str) -> Iterator[_Edit]:
    """Numbers in another language within an English text."""
    said = _LETTERS.findall(text.lower())
    found = [each for word in said if word not in _ENGLISH for each in _number_in(word)]
    if not found:
        return
    tokens = list(_TOKEN.finditer(text))
    said = [token[0].lower() for token in tokens]
    known = glossary(max(LANGUAGES, key=found.count))
    runs: list[list[tuple[int, int, str]]] = []
    for number in known.numbers(said):
        if not runs or set(said[runs[-1][-1][1] : number[0]]) - {",", "."}:
            runs.append([])
        runs[-1].append(number)
    for run in runs:
        # Beside "cuatro", "once" is eleven.
        if any(w not in _ENGLISH and _number_in(w) for w in said[run[0][0] : run[-1][1]]):
            yield from ((tokens[a].start(), tokens[b - 1].end(), number) for a, b, number in run)
