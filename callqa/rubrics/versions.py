from functools import cache

from django.conf import settings
from django.db import transaction

from callqa.accounts import audit
from callqa.accounts.models import User
from callqa.jobs.queue import enqueue
from callqa.refusal import Refusal
from callqa.rubrics.models import RubricVersion, Series
from ml.rubric.file import read_rubric
from ml.rubric.form import Rubric

SHIPPED_RUBRICS = settings.FIXTURES / "rubrics"
STARTER_RUBRIC = SHIPPED_RUBRICS / "support.yaml"


@cache
def shipped_rubrics() -> list[Rubric]:
    """The starter rubric, and then the other templates."""
    paths = sorted(SHIPPED_RUBRICS.glob("*.yaml"), key=lambda path: (path != STARTER_RUBRIC, path))
    return [read_rubric(path.read_text(encoding="utf-8")) for path in paths]


def current_version() -> RubricVersion:
    """The main rubric's newest version. A fresh installation begins with the starter rubric."""
    if newest := RubricVersion.objects.filter(series__is_main=True).first():
        return newest
    text = STARTER_RUBRIC.read_text(encoding="utf-8")
    return RubricVersion.objects.get_or_create(number=1, defaults={"text": text})[0]


@transaction.atomic
def publish(text: str, by: User, series: Series | None = None) -> RubricVersion:
    """Make a file the newest version of a rubric, by default the main one."""
    main = current_version().series
    # Numbers run through all rubrics, so publishers take turns on one row.
    main.lock()
    series, rubric = series or main, read_rubric(text)
    if (newest := series.newest) and newest.rubric == rubric:
        raise Refusal(f"This says the same as version {newest.number}.")
    enqueue("scoring.reassess")
    number = RubricVersion.objects.all()[0].number + 1
    audit.record(by, audit.Action.RUBRIC, f"Published {rubric.title}, version {number}")
    return series.versions.create(number=number, text=text, published_by=by)
