"""Numbers and lengths of time in their usual spellings."""

import re
import unicodedata

from ml.tables.columns import BadCell, quoted

_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_WORDED = re.compile(
    r"(?:PT)?(?=\d)"
    + "".join(
        rf"(?:(\d{{1,9}}(?:[.,]\d{{1,9}})?) ?(?:{unit}),? ?)?"
        for unit in ("h|hrs?|hours?", "m|mins?|minutes?", "s|secs?|seconds?", "ms")
    ),
    re.IGNORECASE,
)


def parse_number(text: str, *, whole: bool = False) -> float:
    if (number := as_number(text, whole=whole)) is None:
        raise BadCell(f"{quoted(text)} is not a number.")
    return number


def as_number(text: str, *, whole: bool = False) -> float | None:
    """A number with or without thousands separators, or None if the text is something else.

    A lone dot or comma is the decimal mark, unless the column is of `whole` numbers.
    """
    digits = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text)).replace("−", "-")
    marks = digits.count(".") + digits.count(",")
    if (grouped := _GROUPED.fullmatch(digits)) and (whole or marks > 1):
        digits = digits.replace(grouped[1], "")
    if not re.fullmatch(r"[+-]?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?", digits):
        return None
    return float(digits.replace(",", "."))


def parse_seconds(text: str) -> float:
    """Parse a time such as `75,5`, `1:15.5`, `00:01:15,500` or `1 min 15 s` into seconds."""
    if text[-1:].isalpha() and (worded := _WORDED.fullmatch(text)):
        parts = zip(worded.groups(), (3600, 60, 1, 0.001), strict=True)
        return sum(parse_number(part) * unit for part, unit in parts if part)
    # A video's time code ends in a frame, which is dropped because the frame rate is unknown.
    *larger, seconds = re.sub(r"^(\d\d:\d\d:\d\d)[:;]\d\d$", r"\1", text).split(":")
    if len(larger) > 2:
        raise BadCell(f"{quoted(text)} is not a time.")
    total = 0.0
    for part in (*larger, seconds):
        total = total * 60 + parse_number(part)
    return total
