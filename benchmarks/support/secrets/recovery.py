"""What an eavesdropper gets out of a text or a recording. It shares no code with the redactor."""

import calendar
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from benchmarks.support.secrets.scripts import Secret
from benchmarks.support.secrets.telephone import COLUMNS, KEYS, ROWS
from ml.speech.audio import RATE, read_blocks

_NAMES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen first second third fourth fifth sixth seventh eighth
    ninth tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth
    nineteenth twentieth twenty thirty forty fifty sixty seventy eighty ninety thirtieth oh
    hundred"""
_VALUES = [*range(20), *range(1, 21), *range(20, 100, 10), 30, 0, "00"]
_ALPHABET = """alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike
    november oscar papa quebec romeo sierra tango uniform victor whiskey xray yankee zulu"""
_NUMBERS = dict(zip(_NAMES.split(), map(str, _VALUES), strict=True))
_NUMBERS |= {name.lower(): str(n) for n, name in enumerate(calendar.month_name) if name}
_LETTERS = {name: name[0] for name in _ALPHABET.split()}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
_SILENT = re.compile(
    r"\[[^\]]*\]|\b(?:as in|(?<=\b\w )for) [a-z]+|\b(?:capital|lowercase|dot|underscore|dash)\b"
    r"|(?<=\d)(?:st|nd|rd|th)\b"
)
_IN_WORDS = {"email", "address", "password", "security_answer"}
_FRAME = RATE // 40


def symbols(text: str) -> list[str]:
    """The words of a text, with numbers as digits and spelled letters as themselves."""
    said = re.findall(r"[a-z]+|\d+", _SILENT.sub(" ", text.lower().replace("x-ray", "xray")))
    found: list[str] = []
    for before, word in zip(["", *said], said, strict=False):
        symbol = _NUMBERS.get(word) or _LETTERS.get(word, word)
        if before.endswith("ty") and before in _NUMBERS and word in _NUMBERS and len(symbol) == 1:
            found[-1] = found[-1][0] + symbol if symbol != "0" else found[-1] + symbol
        elif word not in _REPEATS:
            found.append(symbol * _REPEATS.get(before, 1))
    return found


def share_recovered(secret: Secret, text: str) -> float:
    """How much of a secret can be read in a text, from 0 to 1.

    Words count whole, if something is spelled 80% like them. Codes count in runs of four
    characters or more, or whole if they are shorter.
    """
    said = symbols(text)
    if secret.kind in _IN_WORDS:
        letters = "".join(said)
        parts = ["".join(symbols(part)) for part in secret.value.partition("@")[0].split(",")]
        found = (p for p in parts if len(letters) >= len(p) and partial_ratio(p, letters) >= 80)
        return float(any(found))
    digits = "".join(word for word in said if word.isdecimal())
    # Letters may be run together, as in "AB 1234", but are never longer words.
    code = "".join(word for word in said if word.isdecimal() or len(word) <= 3)
    return max(_share(form, each) for form in _forms(secret) for each in (digits, code))


def _forms(secret: Secret) -> Iterator[str]:
    if secret.kind not in {"birth_date", "expiry"}:
        yield "".join(filter(str.isalnum, secret.value.lower()))
        return
    year, *rest = secret.value.split("-")
    for parts in (rest, rest[::-1]):
        for written in ("".join(parts), "".join(part.lstrip("0") for part in parts)):
            yield from (written + year, written + year[2:])


def _share(value: str, text: str) -> float:
    blocks = SequenceMatcher(None, value, text, False).get_matching_blocks()
    return sum(block.size for block in blocks if block.size >= min(4, len(value))) / len(value)


def keys_in(path: Path) -> str:
    """The keys whose tones can be decoded from a recording, channel after channel."""
    waves = np.exp(-2j * np.pi * np.outer(np.arange(_FRAME), [*ROWS, *COLUMNS]) / RATE)
    typed = ""
    for channel in np.hstack(list(read_blocks([path]))).astype(float):
        frames = channel[: len(channel) // _FRAME * _FRAME].reshape(-1, _FRAME)
        shares = 2 * np.abs(frames @ waves) ** 2 / (_FRAME * (frames**2).sum(1, keepdims=True) + 1)
        rows, columns = shares[:, : len(ROWS)], shares[:, len(ROWS) :]
        keys = rows.argmax(axis=1) * len(COLUMNS) + columns.argmax(axis=1)
        keys[np.minimum(rows.max(axis=1), columns.max(axis=1)) < 0.2] = -1
        typed += "".join(KEYS[key] for key, _ in groupby(keys) if key >= 0)
    return typed
