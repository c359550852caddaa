"""Telling what was said from what a recogniser made up.

No phrase is suspect in itself: callers do say "Thank you" and "Bye bye", and a card number can
repeat one digit fifteen times. Invented words give themselves away by having no time to be said.
"""

import re
from collections.abc import Sequence

from ml.dialogue import Word
from ml.speech.windows import Heard

# Nobody says this many words in a row at under this many seconds a word.
_RUN = 5
_SHORTEST_WORD = 0.06
# A phrase this many times over is a loop.
_REPEATS = 6
_LONGEST_LOOP = 12
_DIGIT = re.compile(r"\d+|zero|oh|one|two|three|four|five|six|seven|eight|nine")


def screened(words: Sequence[Word]) -> Heard:
    """The words less any loop or crammed run; doubtful if there was one."""
    spoken = [word for word in words if any(character.isalnum() for character in word.text)]
    spoken = _without_repeated_end(spoken)
    kept = _without_crammed(_without_loops(spoken))
    return Heard(tuple(kept), doubtful=len(kept) < len(spoken))


def bare(text: str) -> str:
    return re.sub(r"\W", "", text).lower()


def bare_texts(words: Sequence[Word]) -> list[str]:
    return [bare(word.text) for word in words]


def _without_repeated_end(words: list[Word]) -> list[Word]:
    """Whisper often writes its last words again, in the moment that is left. That is all it is."""
    texts = bare_texts(words)
    for length in range(1, min(len(words) // 2, _LONGEST_LOOP) + 1):
        said, again = words[-2 * length : -length], words[-length:]
        is_hurried = again[-1].end - again[0].start < 0.4 * (said[-1].end - said[0].start)
        is_number = any(map(_DIGIT.fullmatch, texts[-length:]))
        if texts[-2 * length : -length] == texts[-length:] and is_hurried and not is_number:
            is_loop = texts[-3 * length : -2 * length] == texts[-length:]
            return words if is_loop else words[:-length]
    return words


def _without_loops(words: list[Word]) -> list[Word]:
    texts = bare_texts(words)
    kept, at = [], 0
    while at < len(words):
        for length in range(1, _LONGEST_LOOP + 1):
            phrase, times = texts[at : at + length], 1
            while texts[at + times * length : at + (times + 1) * length] == phrase:
                times += 1
            if times >= _REPEATS and not all(map(_DIGIT.fullmatch, phrase)):
                kept += words[at : at + length]
                at += times * length
                break
        else:
            kept.append(words[at])
            at += 1
    return kept


def _without_crammed(words: list[Word]) -> list[Word]:
    crammed: set[int] = set()
    for at in range(len(words) - _RUN + 1):
        if words[at + _RUN - 1].end - words[at].start < _RUN * _SHORTEST_WORD:
            crammed.update(range(at, at + _RUN))
    return [
        word
        for at, word in enumerate(words)
        if at not in crammed or word.end - word.start > _SHORTEST_WORD
    ]
