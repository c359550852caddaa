"""Exports as CSV or as a workbook, in memory that does not grow with their size."""

import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial

from defusedcsv import csv
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from callqa.accounts import audit
from callqa.accounts.models import User
from callqa.storage.scratch import scratch_folder

# Waitress spools to disk once this much is unsent. Until then, it keeps even what it has sent.
BLOCK_BYTES = 2**20
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
LONGEST_CELL = 32_767

Cell = str | float | datetime | None


def send_export(
    to: User, name: str, suffix: str, media_type: str, parts: Iterable[str | bytes]
) -> StreamingHttpResponse:
    file_name = f"{name}-{timezone.localdate()}.{suffix}"
    audit.record(to, audit.Action.EXPORTED, file_name)
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return StreamingHttpResponse(_in_blocks(parts), media_type, headers=headers)


def send_csv(to: User, name: str, rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    return send_export(to, name, "csv", "text/csv; charset=utf-8", as_csv(rows))


def as_csv(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    # The byte-order mark tells Excel that this is UTF-8.
    yield "\ufeff"
    for row in rows:
        line = io.StringIO()
        # Quoted, or a spreadsheet that splits at semicolons would find a formula after one.
        csv.writer(line, quoting=csv.QUOTE_ALL).writerow(row)
        yield line.getvalue()


def send_xlsx(to: User, name: str, rows: Iterable[Sequence[Cell]]) -> StreamingHttpResponse:
    return send_export(to, name, "xlsx", XLSX_TYPE, as_xlsx(rows))


def as_xlsx(rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    with scratch_folder() as scratch:
        path = scratch / "export.xlsx"
        options = {
            "constant_memory": True,
            "tmpdir": scratch,
            "default_date_format": "yyyy-mm-dd hh:mm",
        }
        with Workbook(path, options) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, _write_text)
            sheet.freeze_panes(1, 0)
            for number, row in enumerate(rows):
                if number == 0:
                    sheet.set_column(0, len(row) - 1, 18)
                sheet.write_row(number, 0, row)
        with path.open("rb") as file:
            yield from iter(partial(file.read, BLOCK_BYTES), b"")


def _write_text(sheet: Worksheet, row: int, column: int, text: str, *_: object) -> object:
    """Write text as text, where XlsxWriter would take some for a formula, a link or markup."""
    text = text[:LONGEST_CELL]
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text) if text else 0


def _in_blocks(parts: Iterable[str | bytes]) -> Iterator[bytes]:
    block = bytearray()
    for part in parts:
        block += part.encode() if isinstance(part, str) else part
        if len(block) >= BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)
