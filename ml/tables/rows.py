"""The rows of a CSV file or a workbook, as text, numbered as a spreadsheet shows them."""

import csv
import io
import json
import re
import subprocess
import sys
import zipfile
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import reduce
from itertools import chain, pairwise
from lzma import LZMAError
from pathlib import Path

from ml.errors import UnreadableFile
from ml.tables.breaks import with_breaks
from ml.tables.text import MAX_CELLS, MAX_MEGABYTES, decode, read_bytes

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".xlsx"})
_WORKBOOK_MEMORY = 2 * 2**30  # The largest that may be unpacked needs about three quarters.
_WORKBOOK_SECONDS = 300
_ZIP = b"PK\x03\x04"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_MAX_UNPACKED_MEGABYTES = 4 * MAX_MEGABYTES
_MAX_COLUMNS = 16_384  # As many as a spreadsheet has.
_MAX_CHARACTERS = MAX_MEGABYTES * 1_000_000
_LONGEST_ROW = 1_000_000  # A whole call may be in one cell.
_SHARED_STRINGS = "xl/sharedStrings.xml"
_SHARED_CELL = re.compile(rb' t="s"[^<>]{0,200}><v>(\d{1,9})<')
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^<>]{0,200}(?<!/)>')
_NO_DATA = re.compile(r"[-=_:]*|```\w*")  # Empty, ruled off, or a fence from a pasted document.
_MOST_LINES_IN_A_ROW = 500
_DIALECT_SAMPLE = 8_000

# The cells of each row. It can be gone through more than once.
_Sheet = Iterable[list[str]]
_opened: ContextVar[dict[Path, list[_Sheet]]] = ContextVar("opened")


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    cells: tuple[str, ...]


@contextmanager
def opening_once() -> Iterator[None]:
    """Within the block, a file is decoded or unpacked only the first time that it is read.

    Telling what a table holds takes half a dozen readings of it.
    """
    token = _opened.set({})
    try:
        yield
    finally:
        _opened.reset(token)


def read_sheets(path: Path) -> Iterator[Iterator[Row]]:
    """The rows that are not empty, sheet by sheet. The content decides, not the suffix."""
    opened = _opened.get({})
    if path not in opened:
        opened[path] = _sheets(read_bytes(path))
    for sheet in opened[path]:
        numbered = enumerate(with_breaks(sheet), 1)
        yield filter(None, (_row(number, cells) for number, cells in numbered))


def _sheets(data: bytes) -> list[_Sheet]:
    return _workbook(data) if data.startswith((_ZIP, _OLD_EXCEL)) else [_Separated(decode(data))]


def _row(number: int, cells: list[str]) -> Row | None:
    if len(cells) > _MAX_COLUMNS:
        raise UnreadableFile(
            f"There are {len(cells):,} cells, and the limit is {_MAX_COLUMNS:,}."
            " The file may have lost its line breaks.",
            location=f"row {number}",
        )
    cleaned = tuple([cell.replace("\xa0", " ").strip() for cell in cells])
    if len(text := "".join(cleaned)) > _LONGEST_ROW:
        raise UnreadableFile(
            f"There are {len(text):,} characters, and the limit is {_LONGEST_ROW:,}.",
            location=f"row {number}",
        )
    return None if _NO_DATA.fullmatch(text) else Row(number, cleaned)


class _Separated:
    """A text whose cells are separated by commas, semicolons, tabs or bars."""

    def __init__(self, text: str) -> None:
        import clevercsv  # It builds Unicode tables on import, which most processes never need.

        dialect = clevercsv.Detector().detect(text[:_DIALECT_SAMPLE], delimiters=list(",;\t|"))
        self.delimiter = dialect.delimiter if dialect and dialect.delimiter else ","
        if text.count(self.delimiter) > MAX_CELLS:
            raise UnreadableFile(f"is over the limit of {MAX_CELLS:,} cells")
        self.lines = io.StringIO(text, newline=None).readlines()

    def __iter__(self) -> Iterator[list[str]]:
        lines, delimiter, done = self.lines, self.delimiter, 0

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


def _workbook(data: bytes) -> list[_Sheet]:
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
    return list(map(json.loads, sheets.splitlines()))


def _check_size(archive: zipfile.ZipFile) -> None:
    """Name the usual reasons for a workbook to be too large, such as one stray cell far away."""
    _check_unpacked(sum(part.file_size for part in archive.infolist()))
    lengths, repeated = _shared_lengths(archive), 0
    for name in (name for name in archive.namelist() if "sheet" in name):
        sheet = archive.read(name)
        used = (int(cell[1]) for cell in _SHARED_CELL.finditer(sheet))
        repeated += sum(lengths[index] for index in used if index < len(lengths))
        _check_unpacked(repeated)
        columns, rows = set(), 0
        for cell in _FILLED_CELL.finditer(sheet):
            columns.add(cell[1])
            rows = max(rows, int(cell[2]))
        last = max(columns, key=lambda letters: (len(letters), letters), default=b"")
        if rows * reduce(lambda number, letter: number * 26 + letter - 64, last, 0) > MAX_CELLS:
            raise UnreadableFile(
                f"reaches to {last.decode()}{rows}, which is over the limit of {MAX_CELLS:,} cells"
            )


def _check_unpacked(size: int) -> None:
    if size > _MAX_UNPACKED_MEGABYTES * 2**20:
        raise UnreadableFile(f"unpacks to over the limit of {_MAX_UNPACKED_MEGABYTES} MB")


def _shared_lengths(archive: zipfile.ZipFile) -> Sequence[int]:
    """About how long each of the strings is that the workbook stores once for many cells."""
    if _SHARED_STRINGS not in archive.namelist():
        return ()
    strings = archive.read(_SHARED_STRINGS)
    ends = (end.start() for end in re.finditer(b"</si>", strings))
    return array("L", (b - a for a, b in pairwise(chain([strings.find(b"<si>")], ends))))
