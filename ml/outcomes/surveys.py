"""A survey tool's table of customers' answers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from functools import partial
from pathlib import Path

from ml.errors import UnreadableFile
from ml.outcomes.scales import TEN, Answer, Kind, Scale, is_blank, read_answer, scale_of
from ml.tables.call_records import CALL_ID, FILE_NAME, base_name
from ml.tables.columns import BadCell, Records, Table, quoted, read_table
from ml.tables.dates import DateOrder, parse_moment, shown_order, stated_zone
from ml.tables.rows import Row

COLUMNS = {
    "call_id": CALL_ID,
    "file_name": FILE_NAME,
    "csat": "CSAT,csat score,csat rating,overall satisfaction,customer satisfaction,satisfaction,"
    "satisfaction score,satisfaction rating,customer rating,osat",
    "nps": "NPS,nps score,nps rating,net promoter score,likelihood to recommend",
    # One answer a row, perhaps beside a column that says to which question.
    "score": "Survey score,survey rating,score,rating,stars,answer,response,value",
    "question": "Survey type,metric,question,question text,question type,survey name,survey,type",
    "out_of": "Out of,max score,maximum score,maximum,max,scale",
    "answered_at": "Answered at,survey date,response date,responded at,submitted at,submitted,"
    "date submitted,completed at,recorded date,created at,timestamp,date",
}
# Many tools name a column after its question.
_ASKS_FOR = {
    Kind.NPS: re.compile(
        r"(?<![a-z])t?nps|net.?promoter|(?:likel|would).*recommend", re.IGNORECASE
    ),
    Kind.CSAT: re.compile(
        r"(?<![a-z])c.?sat|(?<!dis)satisf|would you rate|how happy", re.IGNORECASE
    ),
}
_NOT_AN_ANSWER = re.compile(
    r"comment|verbatim|feedback|reason|why|group|categor|predicted|(?<![a-z])(?:id|date|at|sent|text|offered|eligible)$",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"comment|verbatim|feedback|message|remark|^why|^text$", re.IGNORECASE)
_SAYS_SURVEY = re.compile(r"survey|respondent|response.?(?:id|date)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Response:
    """One answer about a call, which has a `call_id`, a `file_name` or both."""

    row: int
    call_id: str
    file_name: str
    answer: Answer
    answered_at: datetime | None


@dataclass(frozen=True, slots=True)
class _Question:
    # The key of `COLUMNS` under which its answers are.
    field: str
    heading: str
    kind: Kind
    scale: Scale | None


@dataclass(frozen=True, slots=True)
class SurveyColumns:
    """What a table's header shows of a survey."""

    # A column is named for CSAT or NPS.
    is_asked: bool
    # It has such a column, or else a survey's plain scores.
    has_answers: bool
    # It speaks of a survey or its respondents, as a survey tool's export does.
    names_survey: bool
    # The headings that are no part of a survey, such as "Queue".
    others: tuple[str, ...]


def survey_columns(path: Path) -> SurveyColumns:
    table = read_table(path, COLUMNS, needs=[])
    names_survey = any(map(_SAYS_SURVEY.search, table.header)) or any(
        map(_kind_in, set(table.column("question")))
    )
    is_asked = any(_candidates(table, kind) for kind in Kind)
    has_answers = is_asked or ("score" in table.positions and names_survey)
    others = (name for at, name in enumerate(table.header) if at not in table.positions.values())
    return SurveyColumns(
        is_asked,
        has_answers,
        names_survey,
        tuple(name for name in others if name and not (is_answer(name) or is_comment(name))),
    )


def is_answer(heading: str) -> bool:
    """Whether a column's name says that it holds CSAT or NPS."""
    return bool(_kind_in(heading)) and not _NOT_AN_ANSWER.search(heading)


def is_comment(heading: str) -> bool:
    """Whether a survey's column of this name holds what the customer wrote."""
    return bool(_COMMENT.search(heading))


def read_surveys(
    path: Path, *, zone: tzinfo = UTC, date_order: DateOrder | None = None
) -> Records[Response]:
    """Every answer in the table. A row without one gives nothing, and is no problem."""
    table = _with_questions(read_table(path, COLUMNS, needs=[("call_id", "file_name")]))
    questions = list(_questions(table))
    order = date_order or shown_order(table.column("answered_at"))
    zone = stated_zone(table, ["answered_at"], zone)

    def response(question: _Question, row: Row) -> Response:
        call_id, file_name = table.identifier(row, "call_id"), table.cell(row, "file_name")
        if not call_id and not file_name:
            raise BadCell("There is neither a call id nor a file name.")
        scale = _own_scale(table, row, question.kind) or question.scale
        answer = read_answer(question.kind, table.cell(row, question.field), scale)
        answered_at = None
        # The date only settles which of several answers or calls is meant, so it may be missing.
        with suppress(BadCell):
            answered_at = parse_moment(table.cell(row, "answered_at"), zone, order)
        return Response(row.number, call_id, base_name(file_name), answer, answered_at)

    read = [
        replace(table, rows=rows).read(partial(response, question)) for question, rows in questions
    ]
    responses = sorted((each for part in read for each in part.records), key=lambda each: each.row)
    problems = tuple(problem for part in read for problem in part.problems)
    if not (responses or problems):
        raise UnreadableFile("holds no answers to a survey")
    return Records(tuple(responses), problems, tuple(_doubts([each for each, _ in questions])))


def _kind_in(text: str) -> Kind | None:
    return next((kind for kind, asks in _ASKS_FOR.items() if asks.search(text[:200])), None)


def _candidates(table: Table, kind: Kind) -> list[int]:
    """The positions of the columns that may hold the answers of a kind."""
    if kind in table.positions:
        return [table.positions[kind]]
    asking = {at: name for at, name in enumerate(table.header) if _kind_in(name) is kind}
    return [
        at
        for at, name in asking.items()
        if at not in table.positions.values() and not _NOT_AN_ANSWER.search(name)
    ]


def _the_overall(names: Sequence[str], kind: Kind) -> str:
    """The one question of a kind, or among several the one about the call as a whole."""
    overall = [name for name in names if "overall" in name.casefold() or name.casefold() == kind]
    if len(chosen := overall or names) > 1:
        raise UnreadableFile(
            f"has both {quoted(chosen[0])} and {quoted(chosen[1])}."
            f' Rename the one to import "{kind.name}"'
        )
    return chosen[0]


def _with_questions(table: Table) -> Table:
    positions = dict(table.positions)
    for kind in Kind:
        if found := _candidates(table, kind):
            positions[kind] = table.header.index(
                _the_overall([table.header[at] for at in found], kind)
            )
    if not positions.keys() & {*Kind, "score"}:
        raise UnreadableFile('has no column named "CSAT" or "NPS"')
    return replace(table, positions=positions)


def _questions(table: Table) -> Iterator[tuple[_Question, list[Row]]]:
    """Each question, with the rows that answer it."""
    for field, heading, kind, rows in _asked(table):
        answered = [row for row in rows if not is_blank(table.cell(row, field))]
        cells = [table.cell(row, field) for row in answered if not _own_scale(table, row, kind)]
        yield _Question(field, heading, kind, scale_of(kind, heading, cells)), answered


def _asked(table: Table) -> Iterator[tuple[str, str, Kind, Sequence[Row]]]:
    if kinds := [kind for kind in Kind if kind in table.positions]:
        yield from ((kind, table.heading(kind), kind, table.rows) for kind in kinds)
        return
    heading = table.heading("score")
    rows_of: dict[str, list[Row]] = defaultdict(list)
    for row in table.rows:
        rows_of[table.cell(row, "question").casefold()].append(row)
    named = {kind: [name for name in rows_of if _kind_in(name) is kind] for kind in Kind}
    for kind, names in named.items():
        if names:
            name = _the_overall(names, kind)
            yield "score", f"{heading}: {name}", kind, rows_of[name]
    if any(named.values()):
        return
    # Ten points may be either, and the two are counted differently.
    scales = [_own_scale(table, row, Kind.CSAT) for row in table.rows]
    scales = scales if any(scales) else [scale_of(Kind.CSAT, heading, table.column("score"))]
    is_of_ten = any(scale and scale.best == TEN.best for scale in scales) or any(
        re.search("(?:/|of) ?10$", cell) for cell in table.column("score")
    )
    if is_of_ten or len(rows_of.keys() - {""}) > 1:
        raise UnreadableFile(
            f'does not say what the column {quoted(heading)} asked. Name it "CSAT" or "NPS"'
        )
    yield "score", heading, Kind.CSAT, table.rows


def _own_scale(table: Table, row: Row, kind: Kind) -> Scale | None:
    """The scale that a row states, as "5" or "1-5". Beside a column for CSAT it is not NPS's."""
    if kind is Kind.NPS and Kind.CSAT in table.positions:
        return None
    if ends := re.fullmatch(
        r"(?:([01]) ?(?:-|–|to) ?)?(\d{1,3})(?:[.,]0+)?", table.cell(row, "out_of")
    ):
        return Scale(int(ends[1]), int(ends[2])) if ends[1] else Scale.up_to(int(ends[2]))
    return None


def _doubts(questions: Sequence[_Question]) -> Iterator[str]:
    for question in questions:
        if (
            question.kind is Kind.CSAT
            and (scale := question.scale)
            and not re.search(r"\d.*\d|%|out of", question.heading)
        ):
            yield (
                f"{quoted(question.heading)} was read as from {scale.worst:g}, the worst, to"
                f' {scale.best:g}. If that is wrong, name it like "CSAT (1-7)" or'
                ' "CSAT (1 = best, 5 = worst)" and import it again.'
            )
