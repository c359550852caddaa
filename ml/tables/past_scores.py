"""Scores that reviewers gave before CallQA."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from ml.errors import UnreadableFile
from ml.tables.call_records import CALL_ID, FILE_NAME, base_name
from ml.tables.columns import BadCell, Records, Table, quoted, read_table
from ml.tables.dates import DateOrder, parse_moment, shown_order, stated_zone
from ml.tables.numbers import as_number, parse_number
from ml.tables.rows import Row

COLUMNS = {
    "call_id": CALL_ID,
    "file_name": FILE_NAME,
    "score": "Score,qa score,quality score,total score,overall score,final score,evaluation score,"
    "percent,percentage,total,result,rating,points,grade",
    "out_of": "Out of,max score,maximum score,maximum,max,max points,possible,possible points",
    "reviewer": "Reviewer,reviewer email,evaluator,reviewed by,evaluated by,scored by,assessor,"
    "analyst,grader,supervisor",
    "reviewed_at": "Date,reviewed at,review date,reviewed on,evaluation date,evaluated at,"
    "scored at,scored on,date reviewed,timestamp",
}


@dataclass(frozen=True, slots=True)
class PastScore:
    """One row of a table of earlier scores.

    `score` is from 0 to 100. A call has a `call_id`, a `file_name` or both.
    """

    row: int
    call_id: str
    file_name: str
    score: float
    reviewer: str
    reviewed_at: datetime | None


def read_past_scores(
    path: Path,
    *,
    zone: tzinfo = UTC,
    date_order: DateOrder | None = None,
    columns: Mapping[str, str] | None = None,
) -> Records[PastScore]:
    table = read_table(path, COLUMNS, needs=[("call_id", "file_name"), ("score",)], columns=columns)
    order = date_order or shown_order(table.column("reviewed_at"))
    scale, zone = _scale(table), stated_zone(table, ["reviewed_at"], zone)

    def past_score(row: Row) -> PastScore:
        call_id, file_name = table.identifier(row, "call_id"), table.cell(row, "file_name")
        if not call_id and not file_name:
            raise BadCell("There is neither a call id nor a file name.")
        when = table.cell(row, "reviewed_at")
        return PastScore(
            row=row.number,
            call_id=call_id,
            file_name=base_name(file_name),
            score=_percentage(table.cell(row, "score"), table.cell(row, "out_of"), scale),
            reviewer=table.cell(row, "reviewer"),
            reviewed_at=parse_moment(when, zone, order) if when else None,
        )

    return table.read(past_score)


def _scale(table: Table) -> float:
    """What a bare number is out of."""
    heading = table.heading("score")
    if stated := re.search(r"(?:out of|/|\b[01] ?[-–]) ?([1-9]\d{0,3})\b", heading, re.IGNORECASE):
        return float(stated[1])
    bare = (table.cell(row, "score") for row in table.rows if not table.cell(row, "out_of"))
    highest = max(filter(None, map(as_number, bare)), default=0)
    # A spreadsheet stores 85% as 0.85.
    if highest <= 1:
        return 1
    if highest <= 10:
        raise UnreadableFile(
            'has no score above 10, so its scale is unclear. Name the column "Score (out of 10)",'
            ' or whatever the best score is. If customers gave the scores, name it "CSAT" or "NPS"'
        )
    return 100


def _percentage(score: str, out_of: str, scale: float) -> float:
    if score.startswith("#") or not any(map(str.isdigit, score)):
        raise BadCell(f"{quoted(score)} is not a score." if score else "There is no score.")
    points, _, stated = score.replace("out of", "/").partition("/")
    if points.endswith("%"):
        points, stated = points.removesuffix("%"), "100"
    best = parse_number(stated or out_of) if stated or out_of else scale
    value = parse_number(points)
    if best <= 0 or not 0 <= value <= best:
        raise BadCell(f"The score {quoted(score)} is not between 0 and {best:g}.")
    return round(100 * value / best, 6)
