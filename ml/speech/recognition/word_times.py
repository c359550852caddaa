"""When each word was said, from Whisper's attention to the audio as it wrote the word."""

import re

import numpy as np
from faster_whisper.tokenizer import Tokenizer
from numpy.lib.stride_tricks import sliding_window_view

from ml.dialogue import Word

_OPENERS = set("$£€¿¡")
_SMOOTHING = 7


def token_starts(attention: np.ndarray) -> list[int]:
    """The state at which each token starts, by dynamic time warping of (head, token, state)."""
    shares = attention / (attention.sum(2, keepdims=True) + 1e-12)
    standard = (shares - shares.mean(1, keepdims=True)) / (shares.std(1, keepdims=True) + 1e-12)
    padded = np.pad(standard.mean(0), [(0, 0), (_SMOOTHING // 2,) * 2], "reflect")
    gains = np.sort(sliding_window_view(padded, _SMOOTHING, 1))[:, :, _SMOOTHING // 2]
    # A row at a time: the best path to a state enters the row at some state up to it.
    best = gains[0].cumsum()
    rows = []
    for row in gains[1:]:
        diagonal = np.concatenate([[-np.inf], best[:-1]])
        total = row.cumsum()
        entering = np.maximum(best, diagonal) - total + row
        rows.append((entering, diagonal > best))
        best = total + np.maximum.accumulate(entering)
    starts, state = [], len(best) - 1
    for entering, is_diagonal in reversed(rows):
        starts.append(int(entering[: state + 1].argmax()))
        state = starts[-1] - int(is_diagonal[starts[-1]])
    return [0, *reversed(starts)]


def timed_words(text: list[int], times: list[float], tokenizer: Tokenizer) -> list[Word]:
    """Join tokens into words. `times` holds each token's start, and the end of the text."""
    words: list[Word] = []
    at = 0
    for part, ids in zip(*tokenizer.split_to_word_tokens(text), strict=True):
        start, end = times[at], times[at + len(ids)]
        at += len(ids)
        spoken = any(character.isalnum() for character in part)
        # The tokenizer parts "9:30" and "today?" at their punctuation.
        if words and (not re.match(r"\w| (?![?!])", part) or words[-1].text in _OPENERS):
            last = words.pop()
            # Punctuation is not said, and the pause after a word is no part of it.
            words.append(Word(last.text + part.strip(), last.start, end if spoken else last.end))
        else:
            words.append(Word(part.strip(), start, end))
    return words
