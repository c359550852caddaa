"""The rows of a CSV file or a workbook, as text, numbered as a spreadsheet shows them."""

import csv
import io
import json
import re
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from lzma import LZMAError
from pathlib import Path

from ml.errors import UnreadableFile
from ml.tables.text import MAX_MEGABYTES, decode, read_bytes

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx"})
_WORKBOOK_MEMORY = 2 * 2**30  # The largest that may be unpacked needs about three quarters.
_WORKBOOK_SECONDS = 300
_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_MAX_UNPACKED_MEGABYTES = 4 * MAX_MEGABYTES
_MAX_CELLS = 10_000_000
_MAX_COLUMNS = 16_384  # As many as a spreadsheet has.
_MAX_CHARACTERS = MAX_MEGABYTES * 1_000_000
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^<>]{0,200}(?<!/)>')
_NO_DATA = re.compile(r"[-=_:]*|```\w*")  # Empty, ruled off, or a fence from a pasted document.
_MOST_LINES_IN_A_ROW = 500
_DIALECT_SAMPLE = 8_000


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    cells: tuple[str, ...]


def read_sheets(path: Path) -> Iterator[Iterator[Row]]:
    """The rows that are not empty, sheet by sheet. The content decides, not the suffix."""
    data = read_bytes(path)
    is_workbook = data.startswith((_ZIP, _OLD_EXCEL))
    for sheet in _workbook(data) if is_workbook else [_separated(decode(data))]:
        rows = (_row(number, cells) for number, cells in enumerate(sheet, 1))
        yield (row for row in rows if not _NO_DATA.fullmatch("".join(row.cells)))


def _row(number: int, cells: list[str]) -> Row:
    if len(cells) > _MAX_COLUMNS:
        raise UnreadableFile(
            f"There are {len(cells):,} cells, and the limit is {_MAX_COLUMNS:,}."
            " The file may have lost its line breaks.",
            location=f"row {number}",
        )
    return Row(number, tuple(cell.replace("\xa0", " ").strip() for cell in cells))


def _separated(text: str) -> Iterator[list[str]]:
    import clevercsv  # It builds Unicode tables on import, which most processes never need.

    dialect = clevercsv.Detector().detect(text[:_DIALECT_SAMPLE], delimiters=list(",;\t|"))
    delimiter = dialect.delimiter if dialect and dialect.delimiter else ","
    lines = io.StringIO(text, newline=None).readlines()
    done = 0

    def rest() -> Iterator[str]:
        for index in range(done, len(lines)):
            if index - done > _MOST_LINES_IN_A_ROW:
                return
            yield lines[index]

    while done < len(lines):
        first = done
        reader = csv.reader(rest(), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                done = first + reader.line_num
                yield cells
        except csv.Error:
            # A stray quotation mark spoils its own line and must not swallow those below.
            yield [cell.strip().strip('"') for cell in lines[done].split(delimiter)]
            done += 1


def _workbook(data: bytes) -> Iterator[list[list[str]]]:
    program = Path(__file__).with_name("workbook.py")
    try:
        if data.startswith(_ZIP):
            _check_size(zipfile.ZipFile(io.BytesIO(data)))
        sheets = subprocess.run(
            [sys.executable, "-P", program, str(_WORKBOOK_MEMORY), str(_MAX_CHARACTERS)],
            input=data,
            capture_output=True,
            check=True,
            timeout=_WORKBOOK_SECONDS,
        ).stdout
    except UnreadableFile:
        raise
    except (
        subprocess.SubprocessError,
        zipfile.BadZipFile,
        zlib.error,
        LZMAError,
        EOFError,
        RuntimeError,
        ValueError,
        OSError,
    ) as error:
        raise UnreadableFile(
            "is not a workbook, or is damaged, too large or locked by a password"
        ) from error
    if sheets.isdigit():
        raise UnreadableFile(
            f"holds {int(sheets):,} characters, and the limit is {_MAX_CHARACTERS:,}"
        )
    return map(json.loads, sheets.splitlines())


def _check_size(archive: zipfile.ZipFile) -> None:
    """Name the usual reasons for a workbook to be too large, such as one stray cell far away."""
    if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_MEGABYTES * 2**20:
        raise UnreadableFile(f"unpacks to over the limit of {_MAX_UNPACKED_MEGABYTES} MB")
    for name in (name for name in archive.namelist() if "sheet" in name):
        columns, rows = set(), 0
        for cell in _FILLED_CELL.finditer(archive.read(name)):
            columns.add(cell[1])
            rows = max(rows, int(cell[2]))
        last = max(columns, key=lambda letters: (len(letters), letters), default=b"")
        if rows * reduce(lambda number, letter: number * 26 + letter - 64, last, 0) > _MAX_CELLS:
            raise UnreadableFile(
                f"reaches to {last.decode()}{rows}, which is over the limit of {_MAX_CELLS:,} cells"
            )
