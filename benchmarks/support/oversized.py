"""Files that are too large, or that are small and grow when they are read."""

import io
import json
import zipfile
from collections.abc import Iterable

import av
import numpy as np

_SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_TALK = [
    "Agent,Thank you for contacting Acme. How can I help you with your order today?",
    "Customer,I was charged twice this month and nobody has answered my messages about it.",
]


def lines(header: str, rows: Iterable[str]) -> bytes:
    return "\n".join([header, *rows]).encode()


def chats(count: int, id_column: str = "Ticket") -> bytes:
    rows = (f"T{chat},{_TALK[turn % 2]}" for chat in range(count) for turn in range(20))
    return lines(f"{id_column},Speaker,Text", rows)


def json_of(document: object) -> bytes:
    return json.dumps(document).encode()


def workbook(rows: Iterable[Iterable[int]], strings: Iterable[str]) -> bytes:
    """Each cell is the number of one of the shared strings."""
    cells = ("".join(f'<c t="s"><v>{cell}</v></c>' for cell in row) for row in rows)
    parts = {
        "_rels/.rels": _link("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{_SHEETS}" xmlns:r="{_LINKS}"><sheets>'
        '<sheet name="A" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _link("worksheet", "worksheets/sheet1.xml"),
        "xl/sharedStrings.xml": f"<sst>{''.join(f'<si><t>{s}</t></si>' for s in strings)}</sst>",
        "xl/worksheets/sheet1.xml": "<worksheet><sheetData>"
        + "".join(f"<row>{row}</row>" for row in cells)
        + "</sheetData></worksheet>",
    }
    return archive(parts)


def _link(kind: str, target: str) -> str:
    link = f'<Relationship Id="a" Type="{_LINKS}/{kind}" Target="{target}"/>'
    return f"<Relationships>{link}</Relationships>"


def shared_string(rows: int, characters: int) -> bytes:
    strings = ["Speaker", "Text", "Agent", "a word " * (characters // 7)]
    return workbook([(0, 1), *[(2, 3)] * rows], strings)


def archive(parts: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in parts.items():
            file.writestr(name, text)
    return packed.getvalue()


def silence(hours: int) -> bytes:
    packed = io.BytesIO()
    with av.open(packed, "w", "flac") as file:
        stream = file.add_stream("flac", rate=8000, layout="mono")
        minute = av.AudioFrame.from_ndarray(np.zeros((1, 480_000), np.int16), "s16", "mono")
        minute.sample_rate = 8000
        for _ in range(60 * hours):
            file.mux(stream.encode(minute))
        file.mux(stream.encode(None))
    return packed.getvalue()


def yaml_aliases() -> bytes:
    levels = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12))
    return lines("a0: &a0 [x]", levels)
