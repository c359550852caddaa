"""A corrected line that keeps its word times, so that one word of it can still be silenced."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from ml.dialogue import Utterance, Word
from ml.redaction.kinds import MASK

_WORD = re.compile(rf"(?:{MASK.pattern}|\S)+")


def corrected(utterance: Utterance, text: str) -> Utterance:
    """The utterance with another text. Words that stay keep their times.

    New words all share the time of those that they replace. Dividing it would be a guess, and
    masking one of them could then leave part of it audible.
    """
    new = _WORD.findall(" ".join(text.split()))
    old = [
        replace(word, text=part) for word in utterance.words for part in _WORD.findall(word.text)
    ]
    words: list[Word] = []
    matcher = SequenceMatcher(None, [_plain(w.text) for w in old], [*map(_plain, new)], False)
    for change, first, stop, new_first, new_stop in matcher.get_opcodes() if old else ():
        texts = new[new_first:new_stop]
        if change == "equal":
            words += [replace(w, text=t) for w, t in zip(old[first:stop], texts, strict=True)]
        else:
            # A recogniser stretches the words on either side over one that it missed.
            said = old[first:stop] or old[max(first - 1, 0) : first + 1]
            start, end = min(word.start for word in said), max(word.end for word in said)
            words += [Word(each, start, end) for each in texts]
    return replace(utterance, text=" ".join(new), words=tuple(words), doubtful=False)


def _plain(word: str) -> str:
    return re.sub(r"\W", "", word.casefold())
