"""JSON Lines, which people also save as one JSON array."""

import json
import re
from typing import Any

from ml.errors import UnreadableFile


def json_lines(text: str) -> list[tuple[str, str]]:
    """Each entry's place in the file, such as "line 3", and its JSON."""
    if re.match(r"\s*\[\s*\{", text):
        entries = enumerate(parse_json(text), 1)
        return [(f"entry {number}", json.dumps(entry)) for number, entry in entries]
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    return [(f"line {number}", line) for number, line in lines if line.strip()]


def parse_json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableFile(
            f"is not valid JSON at line {error.lineno}, column {error.colno}. It may be cut short"
        ) from None
    except (ValueError, RecursionError):
        raise UnreadableFile("is damaged: it nests too deeply, or a number is too long") from None
