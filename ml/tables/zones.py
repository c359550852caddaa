"""Time zones as a cell or a column's name gives them."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, available_timezones

_NAMES_BY_HOURS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "MDT",
    -5: "EST CDT",
    -4: "EDT",
    -3: "ADT BRT",
    0: "UTC GMT WET",
    1: "CET WEST WAT",
    2: "CEST EET SAST CAT",
    3: "EEST EAT MSK",
    5: "PKT",
    7: "ICT WIB",
    8: "AWST HKT SGT PHT MYT",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_HOURS = {name: hours for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}
# These name several zones, but only one on the source's own continent.
_HOURS_NEARBY = {("America", "CST"): -6, ("America", "AST"): -4, ("Europe", "BST"): 1}
_UNCLEAR = ("CST", "AST", "BST", "IST", "ET", "CT", "MT", "PT")
ZONE_IN_HEADING = re.compile(
    r"(?i:utc|gmt) ?(?P<sign>[-+−])(?P<hours>0?\d|1[0-4]):?(?P<minutes>[0-5]\d)?(?!\d)"
    r"|(?P<place>(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|US)"
    r"(?:/[A-Z][\w-]+){1,2})"
    rf"|(?<![A-Z])(?P<name>(?i:utc|gmt)|{'|'.join([*_HOURS, *_UNCLEAR])})(?![^\W_])"
)


def zone_named(name: str, own: tzinfo) -> tzinfo | None:
    """The offset that an abbreviation stands for at a source in the zone `own`, if it is clear."""
    if (offset := _offsets_of(own).get(name)) is not None:
        return timezone(offset)
    hours = _HOURS_NEARBY.get((str(own).partition("/")[0], name), _HOURS.get(name))
    return None if hours is None else timezone(timedelta(hours=hours))


def zone_of_column(heading: str, own: tzinfo) -> tzinfo | None:
    """The zone of a column such as "Start (UTC)": `own` if it names none, None if it is unclear."""
    if not (named := ZONE_IN_HEADING.search(heading)):
        return own
    if named["sign"]:
        offset = timedelta(hours=int(named["hours"]), minutes=int(named["minutes"] or 0))
        return timezone(offset if named["sign"] == "+" else -offset)
    if named["place"]:
        return ZoneInfo(named["place"]) if named["place"] in _places() else None
    name = named["name"].upper()
    # A report headed "EST" or "ET" keeps that heading in summer.
    is_own = name not in {"UTC", "GMT"} and any(
        name in {known, known[0] + known[-1]} for known in _offsets_of(own)
    )
    return own if is_own else zone_named(name, own)


@lru_cache(maxsize=64)
def _offsets_of(zone: tzinfo) -> dict[str, timedelta]:
    seasons = [datetime(2026, month, 1, tzinfo=zone) for month in (1, 7)]
    return {day.tzname() or "UTC": day.utcoffset() or timedelta() for day in seasons}


_places = lru_cache(available_timezones)
