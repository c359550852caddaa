"""A user's file as bytes or text, within the size limit that transcripts and tables share."""

import re
import unicodedata
from pathlib import Path

import chardet

from ml.errors import UnreadableFile

MAX_MEGABYTES = 50
# Each costs hundreds of bytes to hold, however short it is.
MAX_LINES = 2_000_000
MAX_CELLS = 10_000_000
_UNSTORABLE = re.compile("\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff\u200b\ufeff]")
# Left to choose among every encoding, chardet reads a short Windows file as a Mac one.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp932"),
)


def read_bytes(path: Path, *, max_megabytes: int = MAX_MEGABYTES) -> bytes:
    try:
        size = path.stat().st_size
        if size > max_megabytes * 2**20:
            raise UnreadableFile(f"is over the limit of {max_megabytes} MB ({size:,} bytes)")
        if not size:
            raise UnreadableFile("is empty")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFile(f"cannot be opened ({error.strerror})") from error


def decode(data: bytes) -> str:
    if not data:
        raise UnreadableFile("is empty")
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_LINES:
        raise UnreadableFile(f"is over the limit of {MAX_LINES:,} lines")
    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise UnreadableFile("is not a text file")
    return unicodedata.normalize("NFC", storable(data.decode(encoding, errors="replace")))


def storable(text: str) -> str:
    """The text without control characters, a terminal's colours, and halves of characters."""
    return _UNSTORABLE.sub("", text)
