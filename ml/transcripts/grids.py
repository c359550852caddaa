"""Whether a text is a table. Read as speech, a table's secrets would not be masked."""

import csv
import re
from collections.abc import Sequence
from itertools import dropwhile, islice, zip_longest

from ml.tables import call_records, past_scores, people
from ml.tables.columns import Table
from ml.transcripts import utterance_table

Grid = Sequence[Sequence[str]]

_LINES, _LONGEST_LINE = 100, 5000
_KINDS = (call_records.COLUMNS, utterance_table.COLUMNS, people.COLUMNS, past_scores.COLUMNS)
_LABELLED = re.compile(r"[^\t|,;]{1,80}: ")
_TIME_OR_COUNT = re.compile(
    r"[\[(]?(?:[\d\s./T-]*\d:\d[\d\s:.,>+Z–apm-]*|\d{1,3}(?:\.\d*)?)[\])]?", re.I
)


def is_table(text: str) -> bool:
    written = (
        line[1][:_LONGEST_LINE] for line in re.finditer(r"(?:^|(?<=[\r\n]))([^\r\n]+)", text)
    )
    lines = list(islice(filter(str.strip, written), _LINES))
    aligned = [re.sub(r" {2,}", "\t", line) for line in lines]
    if any(_has_header(_grid(lines, mark)) for mark in "\t|,;") or _has_header(
        _grid(aligned, "\t")
    ):
        return True
    if 2 * sum(bool(_LABELLED.match(line)) for line in lines) > len(lines):
        return False
    # In a sentence, a space follows a comma or a semicolon.
    tight = [re.sub(r"[,;] |(?<=:\d\d),(?=\d{1,3}\b(?!,))", " ", line) for line in lines]
    return any((grid := _grid(tight, mark)) and not _holds_turns(grid) for mark in "\t|,;")


def _grid(lines: Sequence[str], delimiter: str) -> Grid:
    """The rows below any title, or none unless nearly all of them have several cells."""
    rows = ([cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter))
    try:
        body = list(dropwhile(lambda row: len(row) < 2, rows))
    except csv.Error:
        return []
    grid = [row for row in body if len(row) > 1]
    is_long = len(grid) > 1 or (len(lines) == 1 and len(lines[0].split(delimiter)) > 4)
    # A footer may have a row to itself.
    return grid if is_long and len(grid) >= max(0.8 * (len(body) - 1), len(lines) / 4) else []


def _has_header(grid: Grid) -> bool:
    return any(
        len(Table.of(row, (), kind).positions) > 1
        and not any(": " in cell or cell[-1:] == ":" for cell in row)
        for row in grid[:3]
        for kind in _KINDS
    )


def _holds_turns(grid: Grid) -> bool:
    """Whether, apart from times and line numbers, each row is just what was said and by whom."""
    filled = (list(filter(None, column)) for column in zip_longest(*grid, fillvalue=""))
    columns = [
        cells
        for cells in filled
        if 2 * sum(not _TIME_OR_COUNT.fullmatch(cell) for cell in cells) > len(grid)
    ]
    if len(columns) == 1:
        return 2 * sum(" " in cell for cell in columns[0]) >= len(grid)
    if len(columns) != 2:
        return False
    voices = {re.sub(r"[\d\W]*\d:\d[\d\W]*", "", cell) for cell in columns[0]}
    return len(voices) <= max(3, len(grid) / 2) and any(map(str.isalpha, "".join(voices)))
