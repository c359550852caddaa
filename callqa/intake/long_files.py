"""Telling a long file from a short one, and letting short ones pass it."""

import zipfile
from contextlib import suppress
from pathlib import Path

from callqa.intake.formats import is_transcript, suffix_of
from callqa.jobs.giving_way import is_guest
from ml.tables.rows import read_sheets
from ml.tables.text import MAX_MEGABYTES

# The text that can be read in a few seconds at most.
BYTES_AT_ONCE = 200_000
# JSON may spend a hundred bytes on each word's times, or hold the recording.
JSON_BYTES_AT_ONCE = 5_000_000
# The jobs that a long file gives way to. Each of them asks `must_wait` before it reads a file.
GUESTS = ("intake.read_upload", "intake.collect")


def must_wait(path: Path) -> bool:
    """Whether the file is long, and another long file is waiting for this job to end."""
    return is_guest() and is_long(path)


def is_long(path: Path) -> bool:
    with suppress(OSError):  # Reading it will say what is wrong.
        return share_of_text(path) > 1
    return False


def share_of_text(path: Path) -> float:
    """How much of a request's allowance it takes to read the file, before anything is stored."""
    size = path.stat().st_size
    if not is_transcript(path.name) or size > MAX_MEGABYTES * 2**20:
        return 0  # It is no text, or is refused unread.
    if suffix_of(path.name) in (".json", ".vcon"):
        return size / JSON_BYTES_AT_ONCE
    if size <= BYTES_AT_ONCE and zipfile.is_zipfile(path):
        # Reading it will say what is wrong.
        with suppress(zipfile.BadZipFile, NotImplementedError, OSError, ValueError):
            size = max(size, _size_of_workbook(path))
    return size / BYTES_AT_ONCE


def _size_of_workbook(path: Path) -> int:
    """Its text may be thousands of times as long as the file."""
    with zipfile.ZipFile(path) as workbook:
        # Most of this is markup.
        size = sum(part.file_size for part in workbook.infolist()) // 5
    if size > BYTES_AT_ONCE:
        return size
    return sum(len(cell) for rows in read_sheets(path) for row in rows for cell in row.cells)
