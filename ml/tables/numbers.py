"""Numbers and lengths of time in their usual spellings."""

import re
import unicodedata

from ml.tables.columns import BadCell, quoted

_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")


def parse_number(text: str, *, whole: bool = False) -> float:
    """Parse a number, with or without thousands separators, or raise `BadCell`.

    A lone dot or comma is the decimal mark, unless the column is of `whole` numbers.
    """
    digits = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text)).replace("−", "-")
    marks = digits.count(".") + digits.count(",")
    if (grouped := _GROUPED.fullmatch(digits)) and (whole or marks > 1):
        digits = digits.replace(grouped[1], "")
    if not re.fullmatch(r"[+-]?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?", digits):
        raise BadCell(f"{quoted(text)} is not a number.")
    return float(digits.replace(",", "."))


def parse_seconds(text: str) -> float:
    """Parse a time such as `75.5`, `75,5 s`, `1:15.5` or `00:01:15,500` into seconds."""
    *larger, seconds = text.removesuffix("s").split(":")
    if len(larger) > 2:
        raise BadCell(f"{quoted(text)} is not a time.")
    total = 0.0
    for part in (*larger, seconds):
        total = total * 60 + parse_number(part)
    return total
