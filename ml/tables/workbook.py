"""A program that turns a workbook on its input into a line of JSON for each sheet.

It runs apart from its caller because a few kilobytes can make calamine ask for gigabytes, by a
far cell, a repeated row or a long shared string, and Rust ends the process when it gets none.
If the cells hold more text than allowed, it writes only the number of characters.
"""

import json
import sys
from datetime import timedelta
from io import BytesIO

from python_calamine import CalamineWorkbook


def main(most_bytes: int, most_characters: int) -> None:
    if sys.platform == "linux":  # Other systems do not enforce it.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    workbook = CalamineWorkbook.from_filelike(BytesIO(sys.stdin.buffer.read()))
    sheets = [
        workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        for name in workbook.sheet_names
    ]
    cells = (cell for rows in sheets for row in rows for cell in row)
    if (characters := sum(len(cell) for cell in cells if isinstance(cell, str))) > most_characters:
        sys.stdout.write(str(characters))
        return
    for rows in sheets:
        print(json.dumps([[_as_text(cell) for cell in row] for row in rows]))


def _as_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    return str(cell).replace("\0", "")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
