"""Noticing that a call's text is in another language than was stated."""

from collections.abc import Iterable
from itertools import islice

import regex

# A little of each line of a long call says as much as all of it.
_MOST_LINES, _MOST_CHARACTERS = 60, 120
# By how much another language must fit better, in log odds, in all and for each character.
# Chat spelling fits English badly too, but no other language much better.
_CLEAR, _CLEAR_EACH = 25.0, 0.15
_WORD = regex.compile(r"(?<![\[\w])[\p{L}\p{M}'’]+(?![\]\w])")


def language_of_text(lines: Iterable[str], stated: str) -> str:
    """The language that the lines are plainly in, or else the stated one."""
    every = list(lines)
    spread = islice(every, 0, None, len(every) // _MOST_LINES + 1)
    words = [word for line in spread for word in _WORD.findall(line[:_MOST_CHARACTERS])]
    # A name or a street does not show that the talk is in another language.
    ordinary = " ".join(word for word in words if not word.istitle())
    fits = _fits(ordinary)
    own = fits.get(stated[:2].lower())
    if own is None or max(fits.values()) - own < max(_CLEAR, _CLEAR_EACH * len(ordinary)):
        return stated
    fits = _fits(" ".join(words))
    best = max(fits, key=fits.__getitem__)
    return stated if best == stated[:2].lower() else best


def _fits(text: str) -> dict[str, float]:
    # Here, since it loads NumPy.
    import py3langid

    # Its longer codes are for dialects, and for text that is no language.
    return {code: fit for code, fit in py3langid.rank(text) if len(code) == 2}
