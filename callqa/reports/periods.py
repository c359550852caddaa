"""The days, weeks or months of a report, in the viewer's time zone."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from django.utils.dateformat import format as written

from callqa.reports.models import quarter_of
from callqa.reviews.queue import dawn

LONGEST_IN_DAYS = 45
LONGEST_IN_WEEKS = 190


def first_quarter(day: date) -> int:
    return quarter_of(dawn(day))


@dataclass(frozen=True)
class Period:
    first: date
    last: date

    @property
    def label(self) -> str:
        return " – ".join(written(day, "j M") for day in sorted({self.first, self.last}))

    @property
    def quarters(self) -> range:
        return range(first_quarter(self.first), first_quarter(self.last + timedelta(days=1)))


def periods_of(first: date, last: date) -> list[Period]:
    days = [first + timedelta(days=n) for n in range((last - first).days + 1)]
    unit = "%j" if len(days) <= LONGEST_IN_DAYS else "%V" if len(days) <= LONGEST_IN_WEEKS else "%m"
    runs = (list(run) for _, run in groupby(days, lambda day: day.strftime(unit)))
    return [Period(run[0], run[-1]) for run in runs]
