"""Noticing that a call's text is in another language than was stated."""

from collections.abc import Iterable
from itertools import islice

import regex

# A little of each line of a long call says as much as all of it.
_MOST_LINES, _MOST_CHARACTERS = 60, 120
# By how much another language must fit better, in log odds, in all and for each character.
# Names, addresses and chat spelling fit English badly too, but no other language much better.
_CLEAR, _CLEAR_EACH = 20.0, 0.15
_WORD = regex.compile(r"(?<![\[\w])[\p{L}\p{M}'’]+(?![\]\w])")


def language_of_text(lines: Iterable[str], stated: str) -> str:
    """The language that the lines are plainly in, or else the stated one."""
    # Here, since it loads NumPy.
    import py3langid

    every = list(lines)
    spread = islice(every, 0, None, len(every) // _MOST_LINES + 1)
    text = " ".join(word for line in spread for word in _WORD.findall(line[:_MOST_CHARACTERS]))
    # Its longer codes are for dialects, and for text that is no language.
    fits = {code: fit for code, fit in py3langid.rank(text) if len(code) == 2}
    own, best = fits.get(stated[:2].lower()), max(fits, key=fits.__getitem__)
    if own is None or fits[best] - own < max(_CLEAR, _CLEAR_EACH * len(text)):
        return stated
    return str(best)
