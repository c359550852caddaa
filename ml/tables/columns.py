"""Find a table's header, and give its cells by what they mean."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Generic, Self, TypeVar
from unicodedata import normalize

from ml.errors import UnreadableFile
from ml.redaction.redact import redact_text
from ml.tables.breaks import with_breaks
from ml.tables.rows import Row, read_sheets
from ml.tables.zones import ZONE_IN_HEADING

T = TypeVar("T")
# For each field, the names that its column goes by, best first and separated by commas.
Synonyms = Mapping[str, str]

_TITLE_ROWS = 25
# A column's name is read again with each of its cells.
_LONGEST_NAME = 200
# A bad row costs far more than a good one, because its message is redacted.
_MOST_BAD_ROWS = 5_000
_FOOTERS = {"total", "totals", "grandtotal", "average"}


class BadCell(ValueError):
    """Why one row cannot be used, as a whole sentence."""


@dataclass(frozen=True, slots=True)
class Records(Generic[T]):
    """What a file gave, and for each row that gave nothing, the reason.

    `doubts` are whole sentences about what was read but may be wrong or incomplete. They hold
    nothing unredacted, so they may be stored and shown.
    """

    records: tuple[T, ...]
    problems: tuple[UnreadableFile, ...]
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Table:
    header: Sequence[str]
    positions: Mapping[str, int]
    rows: Sequence[Row]

    @classmethod
    def of(cls, header: Sequence[str], rows: Sequence[Row], synonyms: Synonyms) -> Self:
        return cls(header, _positions(header, _names(synonyms), {}), rows)

    def heading(self, field: str) -> str:
        return self.header[self.positions[field]] if field in self.positions else ""

    def cell(self, row: Row, field: str) -> str:
        position = self.positions.get(field, len(row.cells))
        return row.cells[position] if position < len(row.cells) else ""

    def identifier(self, row: Row, field: str) -> str:
        text = self.cell(row, field)
        # A spreadsheet may have grouped the digits, as in 6,001 or 6.001.
        if re.fullmatch(r"\d{1,3}(?:,\d{3})+|[1-9]\d{0,2}(?:[.'’\s]\d{3})+|\d+", text):
            return re.sub(r"\D", "", normalize("NFKC", text))
        if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
            raise BadCell(
                f"A spreadsheet has rounded {self.heading(field)} to {quoted(text)}."
                " Export the file again with that column as text."
            )
        # pandas writes 101 as 101.0, but Asterisk's unique id may really end that way.
        is_whole = re.fullmatch(r"(?!1\d{9}\.)\d+\.0", text)
        return text.removesuffix(".0") if is_whole else text.removeprefix("'")

    def column(self, field: str) -> list[str]:
        return [self.cell(row, field) for row in self.rows]

    def other_cells(self, row: Row) -> dict[str, str]:
        known = set(self.positions.values())
        cells = enumerate(zip(self.header, row.cells, strict=False))
        return {name: cell for at, (name, cell) in cells if name and cell and at not in known}

    def read(self, read_row: Callable[[Row], T], *, to_first_problem: bool = False) -> Records[T]:
        records: list[T] = []
        problems = []
        for row in with_breaks(self.rows):
            try:
                if any(row.cells[len(self.header) :]):
                    raise BadCell(
                        "There are more cells than columns. Put quotation marks around any cell"
                        " that holds the separator."
                    )
                records.append(read_row(row))
            except BadCell as error:
                problems.append(UnreadableFile(str(error), location=f"row {row.number}"))
                if to_first_problem:
                    break
                if len(problems) == _MOST_BAD_ROWS and not records:
                    cause = f"{problems[0]} None of the first {_MOST_BAD_ROWS:,} rows can be used."
                    raise UnreadableFile(cause, location=problems[0].location) from None
        return Records(tuple(records), tuple(problems))


def read_table(
    path: Path,
    synonyms: Synonyms,
    *,
    needs: Sequence[Sequence[str]],
    columns: Mapping[str, str] | None = None,
    implied_header: Callable[[Row], Sequence[str] | None] = lambda row: None,
    most_rows: int | None = None,
) -> Table:
    """The first sheet with a column for one field of each group in `needs`.

    `columns` overrules the synonyms: it maps a field to a column's name, or to its number from 1.
    `implied_header` recognises a known export that has no header by one of its rows.
    With `most_rows`, the rest of the sheet is not read.
    """
    chosen = {field: name.strip() for field, name in (columns or {}).items() if name.strip()}
    if unknown := chosen.keys() - synonyms.keys():
        raise UnreadableFile(f"has no field {min(unknown)!r} to map. Use: {', '.join(synonyms)}")
    names = _names(synonyms)
    lacking: list[UnreadableFile] = []
    for rows in read_sheets(path):
        top = list(islice(rows, _TITLE_ROWS))
        if not top:
            continue
        best = max(top, key=lambda row: _resemblance(row.cells, names, chosen))
        header: Sequence[str]
        implied = next(filter(None, map(implied_header, top)), None)
        # A cell of data may chance to read "Agent" or "Office", so one match beats only a guess.
        if sum(_resemblance(best.cells, names, chosen)) > bool(implied) and not implied_header(
            best
        ):
            header, body = best.cells, top[top.index(best) + 1 :]
        elif implied:
            header, body = implied, top
        else:
            header, body = [f"Column {n + 1}" for n in range(max(len(r.cells) for r in top))], top
        positions = _positions(header, names, chosen)
        if problem := _lacking(positions, synonyms, needs, chosen):
            lacking.append(problem)
            continue
        # Exports that were pasted one below another repeat the header.
        body = list(islice((row for row in chain(body, rows) if row.cells != header), most_rows))
        if body and len(body) != most_rows and _key(body[-1].cells[0]) in _FOOTERS:
            body.pop()
        return Table([name[:_LONGEST_NAME] for name in header], positions, body)
    raise lacking[0] if lacking else UnreadableFile("holds no rows")


def quoted(cell: str) -> str:
    """A cell for a message. Messages are stored, and a wrong column may hold anything."""
    return f'"{redact_text(cell[:200])[:50]}"'


def _key(name: str) -> str:
    """What all spellings of a column's name share."""
    return re.sub(r"[\W_]", "", normalize("NFKC", name[:_LONGEST_NAME]).casefold())


def _names(synonyms: Synonyms) -> dict[str, Sequence[str]]:
    return {field: _keys(known) for field, known in synonyms.items()}


@cache
def _keys(names: str) -> Sequence[str]:
    return [_key(name) for name in names.split(",")]


def _resemblance(
    cells: Sequence[str], names: Mapping[str, Sequence[str]], chosen: Mapping[str, str]
) -> tuple[int, int]:
    """How like a header a row is: the chosen names in it, then the known ones."""
    named = {field: name for field, name in chosen.items() if not name.isdecimal()}
    return len(_positions(cells, {}, named)), len(_positions(cells, names, {}))


def _positions(
    header: Sequence[str], names: Mapping[str, Sequence[str]], chosen: Mapping[str, str]
) -> dict[str, int]:
    by_name: dict[str, int] = {}
    # "Score (%)" also goes by "Score", and "Start UTC" by "Start", unless another column does.
    bare = [re.split(r"[(\[]", cell[:_LONGEST_NAME])[0] for cell in header]
    for spelling in (header, bare, [ZONE_IN_HEADING.sub("", cell) for cell in bare]):
        for at, cell in enumerate(spelling):
            by_name.setdefault(_key(cell), at)
    by_name.pop("", None)
    numbered = {str(position + 1): position for position in range(len(header))}
    positions = {
        field: position
        for field, name in chosen.items()
        if (position := by_name.get(_key(name), numbered.get(name))) is not None
    }
    for field in (field for field in names if field not in chosen):
        found = (by_name[name] for name in names[field] if name in by_name)
        if (position := next((p for p in found if p not in positions.values()), None)) is not None:
            positions[field] = position
    return positions


def _lacking(
    positions: Mapping[str, int],
    synonyms: Synonyms,
    needs: Iterable[Sequence[str]],
    chosen: Mapping[str, str],
) -> UnreadableFile | None:
    for field, name in chosen.items():
        if field not in positions:
            return UnreadableFile(f'has no column "{name}", which the column mapping names')
    for group in needs:
        if not any(field in positions for field in group):
            wanted = " or ".join(f'"{synonyms[field].split(",")[0]}"' for field in group)
            return UnreadableFile(f"has no column named {wanted}")
    return None
