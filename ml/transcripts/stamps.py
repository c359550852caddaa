"""Time stamps as they are typed beside a turn: "0:03", "[3.5]", "(2:30:05 PM)" or "1m 5s"."""

import re
from dataclasses import dataclass
from typing import Self

_CLOCK = r"\d{1,3}:(?:\d\d:\d\d[:;]\d\d|\d\d?:\d\d?|\d\d)(?:[.,]\d{1,6})?(?![\d:]\d)"
_MINUTES = r"\d{1,3} ?m(?:in(?:ute)?s?)?"
_SECONDS = r"\d{1,5}(?:\.\d{1,3})? ?s(?:ec(?:ond)?s?)?"
_WORDED = rf"(?:\d\d? ?h(?:ours?|rs?)?,? ?)?(?:{_MINUTES}(?:,? ?{_SECONDS})?|{_SECONDS})(?![^\W\d])"
_DECIMAL = r"\d{1,5}\.\d{1,6}s?"
_UNTIL = r" {0,3}(?:-{1,2}>|[-–—→|\t ]) {0,3}"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}, )?"
    rf"(?:\d{{1,4}}[-./]\d\d?[-./]\d{{1,4}}|(?:{_MONTH} \d\d?|\d\d? {_MONTH}),? \d{{4}})"
    r",?(?: at |[ T])"
)
# For use with re.IGNORECASE. A screen reader's wording may be followed by the same time in figures.
STAMP = (
    rf"(?P<bracket>[\[(] ?)?(?P<date>{_DATE})?(?P<start>{_CLOCK}|(?P<worded>{_WORDED})"
    rf"|(?(bracket){_DECIMAL}|{_DECIMAL}(?={_UNTIL}\d+\.\d)))(?(worded)(?:{_CLOCK})?)"
    r"(?P<half> ?[ap]\.?m\b\.?)?(?(date)(?:Z|[+-]\d\d:\d\d)?)"
    r"(?: (?:UTC|GMT|[A-Z]{1,2}[SDE]T|\w+/\w+)(?=[\])]|$))?"
    rf"(?:(?:{_UNTIL}|,)(?P<end>{_CLOCK}|{_DECIMAL}))?(?(bracket) ?[\])]?)"
)


@dataclass(frozen=True, slots=True)
class Stamp:
    start: str
    end: str = ""
    is_worded: bool = False
    # Nobody would say it this way, as they might "10:30" or "5 minutes".
    is_certain: bool = True

    @classmethod
    def of(cls, match: re.Match[str]) -> Self:
        is_certain = match["bracket"] or match["date"] or match["start"].count(":") > 1
        start = match["start"] + (match["half"] or "")
        return cls(start, match["end"] or "", bool(match["worded"]), bool(is_certain))
