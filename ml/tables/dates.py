"""Dates and times in their usual spellings. What could be two dates is never taken for one."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from enum import StrEnum

from dateutil import parser

from ml.errors import UnreadableFile
from ml.tables.columns import BadCell, Table, quoted
from ml.tables.zones import zone_named, zone_of_column


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"
    YEAR_FIRST = "ymd"


_NUMERIC = re.compile(r"(?<![\d:.])(\d{4}|\d\d?)([./ -]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])")
YEARS = range(1990, 2100)
_EXCEL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_FILLERS = [datetime(2000, 1, 1), datetime(2004, 3, 2)]  # noqa: DTZ001


def shown_order(cells: Iterable[str]) -> DateOrder | None:
    """The order that a column proves, as "25/03/2026" does, if nothing in it contradicts that."""
    readings = (_readings(match) for cell in cells if (match := _NUMERIC.search(cell)))
    proven = {next(iter(found)) for found in readings if len(found) == 1} - {DateOrder.YEAR_FIRST}
    return proven.pop() if len(proven) == 1 else None


def stated_zone(table: Table, fields: Iterable[str], own: tzinfo) -> tzinfo:
    """The zone that the names of these columns state, as "Start (UTC)" does, or else `own`."""
    for heading in filter(None, map(table.heading, fields)):
        if (zone := zone_of_column(heading, own)) is None:
            raise UnreadableFile(
                f"names an unclear time zone in the column {quoted(heading)}."
                ' Write it like "(UTC+01:00)" or "(Europe/Paris)"'
            )
        if zone is not own:
            return zone
    return own


def parse_moment(text: str, zone: tzinfo, order: DateOrder | None = None) -> datetime:
    """Parse a date and time, or raise `BadCell`.

    A time that names no zone is in `zone`, and a date alone is its midnight.
    """
    try:
        moment = _parse(text, zone, order)
        moment.utcoffset()  # Raises if the offset is a day or more.
    except BadCell:
        raise
    except (ValueError, ArithmeticError) as error:
        raise BadCell(f"{quoted(text)} is not a date. Write it like 2026-03-25 14:30.") from error
    if moment.year not in YEARS:
        raise BadCell(f"{quoted(text)} would be in the year {moment.year}.")
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _parse(text: str, zone: tzinfo, order: DateOrder | None) -> datetime:
    if len(text) > 80:
        raise ValueError(text)
    if re.fullmatch(r"\d{10}(?:\.\d+)?|\d{13}", text):
        return datetime.fromtimestamp(float(text) / (1000 if text[10:].isdecimal() else 1), UTC)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):
        days = float(text.replace(",", "."))
        return _EXCEL_EPOCH + timedelta(seconds=round(days * 86400))
    if re.match(r"\d{4}-\d\d-\d\d", text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if match := _NUMERIC.search(text):
        rest = f"{text[: match.start()]} {text[match.end() :].removeprefix('T')}"
        rest = re.sub(r"^[\s,_-]*(\d\d?)[.-](\d\d)(?:[.-](\d\d))?\b", _with_colons, rest)
        spelled = f"{_one_date(match, order)} {rest.lstrip(' ,-')}"
    elif not re.search(r"[^\W\d]{3}|^(?:19|20)\d{6}", text):
        raise ValueError(text)
    else:
        spelled = re.sub(r"(?<= )(\d\d?)\.(\d\d)(?:\.(\d\d))?(?![\d.])", _with_colons, text)
    # dateutil reads "GMT+2" as POSIX does, two hours west.
    spelled = re.sub(r"(?:UTC|GMT) ?(?=[+-]\d)", " ", spelled)

    def named_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        found = zone_named(name, zone) if name else None
        if name and not found:
            raise BadCell(f"{quoted(text)} names an unclear time zone. Write it like +01:00.")
        return found

    # dateutil fills in whatever is missing, which shows when it is given two different fillers.
    first, second = (parser.parse(spelled, default=f, tzinfos=named_zone) for f in _FILLERS)
    if first != second:
        raise BadCell(f"{quoted(text)} lacks the day, the month or the year.")
    return first


def _with_colons(clock: re.Match[str]) -> str:
    return ":".join(filter(None, clock.groups()))


def _one_date(match: re.Match[str], order: DateOrder | None) -> date:
    readings = _readings(match, two_digit_year_first=order == DateOrder.YEAR_FIRST)
    if order in readings:
        return readings[order]
    if not readings:
        raise ValueError(match[0])
    one, *others = sorted(set(readings.values()), key=list(readings.values()).index)
    if others:
        raise BadCell(
            f"{quoted(match[0])} could be {one.day} {one:%B} or {others[0].day} {others[0]:%B}."
            " Set the date order, or write the year first."
        )
    if order and DateOrder.YEAR_FIRST not in readings and order != DateOrder.YEAR_FIRST:
        part = "day" if order == DateOrder.DAY_FIRST else "month"
        raise BadCell(f"{quoted(match[0])} is not a date with the {part} first.")
    return one


def _readings(match: re.Match[str], *, two_digit_year_first: bool = False) -> dict[DateOrder, date]:
    a, b, c = int(match[1]), int(match[3]), int(match[4])
    orders = {DateOrder.DAY_FIRST: (c, b, a), DateOrder.MONTH_FIRST: (c, a, b)}
    if len(match[1]) == 4 or (two_digit_year_first and len(match[4]) < 4):
        orders = {DateOrder.YEAR_FIRST: (a, b, c)}
    readings = {}
    for order, (year, month, day) in orders.items():
        with suppress(ValueError):
            readings[order] = date(year + 2000 if year < 100 else year, month, day)
    return readings
