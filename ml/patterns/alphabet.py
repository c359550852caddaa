"""One character for each word that a rubric's phrases use.

Speech and phrases are both spelt in it, so RE2 matches all of a tag's phrases in one linear pass,
and an offset in the match is an index into the words.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ml.patterns.phrases import BadPhrase, Choice, Part, Phrase, Slot, leaves, note_pairs
from ml.text import word_classes as classes
from ml.text.words import COMMA, MASKED_NAME, MASKED_NUMBER, STOP

# An utterance ended with its sentence open.
SEAM = "/"
# The other party spoke.
YIELD = ">"
BREAKS = frozenset({COMMA, STOP, SEAM, YIELD})
SKIPPABLE = classes.PADDING | {COMMA, SEAM, YIELD}

MAX_GAP = 5
MAX_WORDS = 20_000
# A plain phrase may differ from what was heard by one small word in every so many.
WORDS_PER_EDIT = 5

# Every character from here up to the surrogates takes three bytes of UTF-8.
_FIRST_CHARACTER = 0x1000
BYTES_PER_WORD = 3
_UNKNOWN = "{unknown}"


def is_tolerant(phrase: Phrase) -> bool:
    return len(phrase) >= WORDS_PER_EDIT and all(type(part) is str for part in phrase)


class Alphabet:
    def __init__(self, phrases: Sequence[Phrase]) -> None:
        used = {leaf for phrase in phrases for leaf in leaves(phrase) if not isinstance(leaf, Slot)}
        if len(used) > MAX_WORDS:
            raise BadPhrase(f"The phrases use over {MAX_WORDS:,} different words.")
        self.words = frozenset(word for word in used if not word.endswith("*"))
        self._prefixes = tuple(
            sorted((word[:-1] for word in used - self.words), key=len, reverse=True)
        )
        symbols = [
            *sorted(BREAKS),
            *sorted(used | classes.PADDING | classes.NEGATORS | classes.MINOR),
            *(MASKED_NAME, MASKED_NUMBER, Slot.PROPER, _UNKNOWN),
        ]
        self._letters = {symbol: chr(_FIRST_CHARACTER + n) for n, symbol in enumerate(symbols)}
        self._by_initial: dict[str, list[str]] = {}
        for word in sorted(self.words - classes.NEGATORS):
            self._by_initial.setdefault(word[0], []).append(word)
        self.pairs: set[tuple[str, str]] = set()
        for phrase in phrases:
            note_pairs(phrase, set(), self.pairs)
        self.run_together = {left + right: (left, right) for left, right in sorted(self.pairs)}

        self._skip = self._any_of(SKIPPABLE) + "*"
        self._free = self._any_of((BREAKS - {COMMA}) | classes.NEGATORS, negated=True)
        self._slots = {
            Slot.GAP: f"{self._free}{{0,{MAX_GAP}}}",
            Slot.PAUSE: self._any_of(BREAKS) + "+",
            Slot.END: self._any_of(BREAKS) + "*" + self._letters[YIELD],
            Slot.NAME: self._any_of({MASKED_NAME} | (classes.GIVEN_NAMES & self.words)),
            Slot.NUMBER: self._any_of({MASKED_NUMBER} | (classes.NUMBERS & self.words)),
            Slot.PROPER: self._any_of({MASKED_NAME, Slot.PROPER}),
        }
        self.letter = lru_cache(maxsize=20_000)(self._letter)
        self.near_misses = lru_cache(maxsize=20_000)(self._near_misses)

    def _letter(self, word: str, may_be_proper: bool) -> str:
        if word in self._letters:
            return self._letters[word]
        if word in classes.GIVEN_NAMES:
            return self._letters[MASKED_NAME]
        if word in classes.NUMBERS or word[:1].isdigit():
            return self._letters[MASKED_NUMBER]
        if prefix := next((p for p in self._prefixes if word.startswith(p)), None):
            return self._letters[prefix + "*"]
        return self._letters[Slot.PROPER if may_be_proper else _UNKNOWN]

    def _near_misses(self, word: str) -> tuple[str, ...]:
        """The phrases' words that a recogniser could have turned into this one, nearest first."""
        if len(word) < 3 or word in classes.NEGATORS or word[0].isdigit():
            return ()
        # The same initial keeps "unavailable" from passing for "available".
        found = process.extract(
            word,
            self._by_initial.get(word[0], ()),
            scorer=OSA.distance,
            score_cutoff=2 if len(word) >= 8 else 1,
            limit=8,
        )
        return tuple(near for near, distance, _ in found if distance)

    def expression(self, phrases: Iterable[Phrase]) -> str:
        """A regular expression over this alphabet that matches any of the phrases."""
        return "|".join(
            self._tolerant(phrase) if is_tolerant(phrase) else self._sequence(phrase)
            for phrase in dict.fromkeys(phrases)
        )

    def _sequence(self, phrase: Phrase) -> str:
        return "".join(map(self._part, phrase))

    def _part(self, part: Part) -> str:
        if isinstance(part, Choice):
            if not part.alternatives:
                return ""
            # Each once, since RE2 takes quadratic time over equal ones.
            alternatives = map(self._sequence, dict.fromkeys(part.alternatives))
            return f"(?:{'|'.join(alternatives)}){'?' * part.optional}"
        if isinstance(part, Slot):
            return self._slots[part] + self._skip
        if part.endswith("*"):
            return self._any_of(s for s in self._letters if s.startswith(part[:-1])) + self._skip
        return self._letters[part] + self._skip

    def _tolerant(self, phrase: Phrase) -> str:
        """A regular expression that matches the phrase with small differences.

        Each run of words may gain any one word but a negator, or lose or swap a minor one.
        """
        count = len(phrase) // WORDS_PER_EDIT
        bounds = [len(phrase) * n // count for n in range(count + 1)]
        minor = self._any_of(classes.MINOR) + "?" + self._skip
        runs = []
        for start, end in pairwise(bounds):
            edits = [self._sequence(phrase[start:end])]
            for at in range(max(start, 1), end):
                head, tail = self._sequence(phrase[start:at]), self._sequence(phrase[at + 1 : end])
                edits.append(head + self._free + self._skip + self._part(phrase[at]) + tail)
                if phrase[at] in classes.MINOR:
                    edits.append(head + minor + tail)
            runs.append(f"(?:{'|'.join(edits)})")
        return "".join(runs)

    def _any_of(self, symbols: Iterable[str], negated: bool = False) -> str:
        return f"[{'^' * negated}{''.join(sorted(self._letters[s] for s in symbols))}]"
