"""Whether a text is a table. Read as speech, a table's secrets would not be masked."""

import csv
import re
from collections.abc import Sequence
from itertools import dropwhile, groupby, islice, zip_longest
from statistics import mode

from ml.tables import call_records, past_scores, people
from ml.tables.columns import Table
from ml.transcripts import utterance_table
from ml.transcripts.labels import is_plainly_a_speaker

Grid = Sequence[Sequence[str]]

_LINES, _LONGEST_LINE = 100, 5000
_DELIMITERS = "\t|;,~^│"
_KINDS = (call_records.COLUMNS, utterance_table.COLUMNS, people.COLUMNS, past_scores.COLUMNS)
_SENTENCE_ENDS = tuple(".?!…。？！")
_LABELLED = re.compile(r"[^\t|,;]{1,80}:\s")
_FIELD = re.compile(r"<?([^\W\d][\w .-]{0,60}?) *(?::(?!\S)|[=>])\s*(.*)")
_PADDING = re.compile(r"(?<![.?! ]) {2,}")
# Commas and semicolons that part no cells: those in a sentence, and those before a time's fraction.
_PUNCTUATION = re.compile(r"[,;] |(?<=:\d\d),(?=\d{1,3}\b(?![,:]))|(?<=:\d\d);(?=\d\d\s)")
_TIME_OR_COUNT = re.compile(
    r"[\[(]?(?:[\d\s./T-]*\d:\d[\d\s:.,>+Z–apm-]*|\d{1,3}(?:\.\d*)?)[\])]?", re.I
)


def is_table(text: str) -> bool:
    lines = _top(text)
    grids = [_grid(lines, mark) for mark in _DELIMITERS] + [_aligned(lines)]
    if any(map(_has_header, grids)) or _are_records(lines):
        return True
    return not all(map(_holds_turns, [*_unlabelled_grids(lines).values(), *_even_grids(lines)]))


def with_tabs(text: str) -> str:
    """Turns that a spreadsheet saved with commas or semicolons, with tabs between their cells."""
    mark, grid = next(iter(_unlabelled_grids(_top(text)).items()), ("", ()))
    if mark not in {",", ";"}:
        return text
    last = mode(map(len, grid)) - 1
    rows = (next(csv.reader([line], delimiter=mark), []) for line in text.splitlines())
    return "\n".join("\t".join([*row[:last], mark.join(row[last:])]) for row in rows)


def _top(text: str) -> list[str]:
    """The first lines, without empty ones and rules."""
    lines = (line[0][:_LONGEST_LINE].strip(" ") for line in re.finditer(r"[^\r\n]+", text))
    return list(islice((line for line in lines if any(map(str.isalnum, line))), _LINES))


def _unlabelled_grids(lines: Sequence[str]) -> dict[str, Grid]:
    """The grid that each separator makes of the lines, unless most start like "Dana: "."""
    if 2 * sum(bool(_LABELLED.match(line)) for line in lines) > len(lines):
        return {}
    tight = [_PUNCTUATION.sub(" ", line) for line in lines]
    grids = {mark: _grid(tight, mark) for mark in _DELIMITERS} | {"  ": _aligned(lines)}
    return {mark: grid for mark, grid in grids.items() if grid}


def _even_grids(lines: Sequence[str]) -> list[Grid]:
    """Marks that speech also has part cells only if every line has as many, and no sentence."""
    if any(line.endswith(_SENTENCE_ENDS) or ": " in line for line in lines):
        return []
    untimed = [re.sub(r"\b\d\d?(?::\d\d){1,2}\b", "0", line) for line in lines]
    grids = (_grid(untimed, mark) for mark in ",;: ")
    return [g for g in grids if len(g) > 2 and len(g[0]) > 2 and len(set(map(len, g))) == 1]


def _aligned(lines: Sequence[str]) -> Grid:
    return _grid([_PADDING.sub("\t", line) for line in lines], "\t")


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
    """Whether a top row has known columns or ends in a database's name, like "pass_phrase"."""
    if grid and re.fullmatch(r"[A-Za-z]+(?:_[A-Za-z]{2,})+", grid[0][-1]):
        return True
    return any(
        len(Table.of(row, (), kind).positions) > 1
        and not any(": " in cell or cell[-1:] == ":" for cell in row)
        for row in grid[:3]
        for kind in _KINDS
    )


def _are_records(lines: Sequence[str]) -> bool:
    """Whether each field has a line, as in "pin: 1234", and no two labels talk to each other."""
    matches = [_FIELD.match(line) for line in lines]
    fields = [(found[1], found[2]) for found in matches if found]
    labels = [label for label, _ in groupby(label for label, _ in fields)]
    take_turns = any(a == b for a, b in zip(labels, labels[2:], strict=False))
    if take_turns or len(labels) < 3 or 2 * sum(bool(value) for _, value in fields) <= len(lines):
        return False
    talkers = {label for label, said in fields if is_sentence(said) or is_plainly_a_speaker(label)}
    talkers.update(
        line for line, found in zip(lines, matches, strict=True) if not found and is_sentence(line)
    )
    # Where the fields repeat, a few of them may be comments or be called "agent".
    repeat = len(labels) >= 1.5 * len(set(labels))
    return len(talkers) < (len(set(labels)) / 2 if repeat else 2)


def is_sentence(text: str) -> bool:
    return text.endswith(_SENTENCE_ENDS) or sum(word.isalpha() for word in text.split()) > 3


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
    labels, said = columns
    voices = {re.sub(r"[\d\W]*\d:\d[\d\W]*", "", label[:100]) for label in labels}
    if len(voices) > max(3, len(grid) / 2) or not any(map(str.isalpha, "".join(voices))):
        return False
    return (
        all(map(is_plainly_a_speaker, voices))
        or any(map(is_sentence, said))
        or (len(voices) < len(labels) and any(" " in cell for cell in said))
    )
