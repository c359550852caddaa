"""The little language of phrases: `how (can|may) i help [you] ... today`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from ml.text.words import WORD, plain_words

MAX_DEPTH = 8
MAX_PARTS = 2_000

_PIECE = re.compile(rf"\{{[^{{}}]*\}}|(?:{WORD})\*?|\.\.\.|…|[()\[\]{{}}|^$]")
_CLOSERS = {"(": ")", "[": "]"}


class Slot(StrEnum):
    GAP = "..."
    PAUSE = "^"
    END = "{end}"
    NAME = "{name}"
    PROPER = "{proper}"
    NUMBER = "{number}"


@dataclass(frozen=True, slots=True)
class Choice:
    alternatives: tuple["Phrase", ...]
    optional: bool = False


# A string is a plain word, or the start of one if it ends in "*".
Part = str | Slot | Choice
Phrase = tuple[Part, ...]

_SLOTS = {slot.value: slot for slot in Slot} | {"$": Slot.PAUSE, "…": Slot.GAP}


class BadPhrase(ValueError):
    """A phrase that cannot be used. The message is a sentence for the phrase's author."""


def parse_phrase(text: str, terms: Mapping[str, Choice]) -> Phrase:
    """Parse a phrase, or raise `BadPhrase`.

    `terms` are the named choices that `{key}` may stand for.
    """
    choice = _choice(iter(_PIECE.findall(text)), terms, closer="", depth=0)
    if sum(1 for _ in zip(leaves((choice,)), range(MAX_PARTS), strict=False)) == MAX_PARTS:
        raise BadPhrase(f"With its terms, this phrase has over {MAX_PARTS:,} words. Split it.")
    if not _needs_a_word((choice,)):
        raise BadPhrase(f'"{text}" would match without any word being said.')
    return choice.alternatives[0] if len(choice.alternatives) == 1 else (choice,)


def leaves(phrase: Phrase) -> Iterator[str]:
    for part in phrase:
        if isinstance(part, Choice):
            for alternative in part.alternatives:
                yield from leaves(alternative)
        else:
            yield part


def note_pairs(phrase: Phrase, before: set[str], pairs: set[tuple[str, str]]) -> set[str]:
    """Add each two words that can stand side by side to `pairs`; return the possible last words."""
    for part in phrase:
        if isinstance(part, Choice):
            ends = [note_pairs(alternative, before, pairs) for alternative in part.alternatives]
            before = set().union(*ends, before if part.optional else ())
        elif part is not Slot.GAP:
            pairs.update((word, part) for word in before)
            before = {part}
    return before


def _choice(pieces: Iterator[str], terms: Mapping[str, Choice], closer: str, depth: int) -> Choice:
    if depth > MAX_DEPTH:
        raise BadPhrase(f"Brackets nest at most {MAX_DEPTH} deep.")
    alternatives: list[list[Part]] = [[]]
    for piece in pieces:
        parts = alternatives[-1]
        if piece == closer:
            break
        if piece == "|":
            alternatives.append([])
        elif piece in _CLOSERS:
            parts.append(_choice(pieces, terms, _CLOSERS[piece], depth + 1))
        elif piece in _SLOTS:
            parts.append(_SLOTS[piece])
        elif piece in (")", "]", "{", "}"):
            raise BadPhrase(f'A "{piece}" has no partner.')
        elif piece.startswith("{"):
            if piece[1:-1] not in terms:
                raise BadPhrase(f"{piece} is not among the terms defined above it.")
            parts.append(terms[piece[1:-1]])
        elif piece.endswith("*"):
            parts.append("".join(plain_words(piece[:-1])) + "*")
        else:
            # Stutters are dropped from what is heard, so "bye bye" must become "bye" here too.
            parts.extend(word for word in plain_words(piece) if [word] != parts[-1:])
    else:
        if closer:
            raise BadPhrase(f'A "{closer}" is missing.')
    optional = closer == "]" or not all(alternatives)
    return Choice(tuple(tuple(parts) for parts in alternatives if parts), optional)


def _needs_a_word(phrase: Phrase) -> bool:
    return any(
        not part.optional and all(map(_needs_a_word, part.alternatives))
        if isinstance(part, Choice)
        else part not in (Slot.GAP, Slot.PAUSE, Slot.END, "*")
        for part in phrase
    )
