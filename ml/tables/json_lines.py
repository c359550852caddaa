"""JSON Lines, which people also save as one JSON array."""

import json
import re
from typing import Any

from ml.errors import UnreadableFile
from ml.tables.text import MAX_CELLS

_MAX_OBJECTS = 1_000_000
# More than the size limit allows of usable lines. Each unusable one would be kept as a problem.
_MAX_ENTRIES = 400_000


def json_lines(text: str) -> list[tuple[str, str]]:
    """Each entry's place in the file, such as "line 3", and its JSON."""
    if re.match(r"\s*\[\s*\{", text):
        entries = enumerate(parse_json(text), 1)
        return [(f"entry {number}", json.dumps(entry)) for number, entry in entries]
    _check_size(text)
    if max(text.count("\n"), text.count("\r")) > _MAX_ENTRIES:
        raise UnreadableFile(f"is over the limit of {_MAX_ENTRIES:,} lines of JSON")
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    return [(f"line {number}", line) for number, line in lines if line.strip()]


def _check_size(text: str) -> None:
    """Refuse JSON that would not fit in memory, where an empty object takes 25 times the room."""
    if text.count("{") + text.count("[") > _MAX_OBJECTS:
        raise UnreadableFile(f"is over the limit of {_MAX_OBJECTS:,} objects and lists")
    if text.count(",") > MAX_CELLS:
        raise UnreadableFile(f"is over the limit of {MAX_CELLS:,} values")


def parse_json(text: str) -> Any:
    _check_size(text)
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableFile(
            f"is not valid JSON at line {error.lineno}, column {error.colno}. It may be cut short"
        ) from None
    except (ValueError, RecursionError):
        raise UnreadableFile("is damaged: it nests too deeply, or a number is too long") from None
