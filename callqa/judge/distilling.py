"""What the local judge learns from, and asking for it to. `learning.judge_training` trains it."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.jobs.models import Job, JobQuerySet, Lane
from callqa.jobs.queue import enqueue
from callqa.judge.backends import teacher
from callqa.judge.backlog import JOB_PRIORITY
from callqa.judge.models import CheckedCall
from callqa.judge.opinions import ask, valid_opinions
from callqa.judge.questions import judged_versions, reviews_under
from callqa.refusal import Refusal
from callqa.reviews.models import Prefill
from callqa.rubrics.models import RubricVersion
from ml.judge.chat import Unfinished
from ml.judge.judgement import questions_in
from ml.rubric.form import Criterion

JOB = "judge.distil"
# The newest of each, for each rubric. They bound a run's time and what a teacher costs.
MOST_TEACHER_CALLS = 500
MOST_REVIEWS = 1000


@dataclass(frozen=True)
class Taught:
    criterion: Criterion
    value: str
    # A person gave it, in a review or a check.
    is_reviewers: bool


@dataclass(frozen=True)
class Example:
    call: Call
    answers: list[Taught]


def unfinished() -> JobQuerySet:
    return Job.objects.unfinished().filter(lane=Lane.READING, name=JOB)


@transaction.atomic
def start(by: User) -> None:
    if not judged_versions():
        raise Refusal("No published rubric has a question for the judge, so it has none to learn.")
    if unfinished().exists():
        raise Refusal("The judge is being distilled already.")
    go_on_later(timezone.now(), by)


def go_on_later(until: datetime, by: User | None) -> None:
    enqueue(JOB, priority=JOB_PRIORITY, until=until.isoformat(), by=by.pk if by else None)


def ask_teacher(until: datetime, progress: Callable[[float], None]) -> None:
    """Its answers are stored as they come, so none is asked for twice."""
    if server := teacher():
        asked = [(call, v) for v in judged_versions() for call in _teacher_calls(v, until)]
        for done, (pk, version) in enumerate(asked, 1):
            if call := Call.objects.filter(pk=pk).first():
                with suppress(Unfinished):
                    ask(server, call, questions_in(version.rubric), is_lesson=True)
            progress(done / len(asked))


def _teacher_calls(version: RubricVersion, until: datetime) -> list[int]:
    forms = Prefill.objects.filter(is_current=True, version__series=version.series_id)
    scorable = forms.filter(unscorable="", call__not_scorable="", call__received_at__lte=until)
    return list(scorable.order_by("-call_id").values_list("call", flat=True)[:MOST_TEACHER_CALLS])


def examples(until: datetime) -> list[Example]:
    taught: dict[int, dict[str, Taught]] = defaultdict(dict)
    for version in judged_versions():
        questions = questions_in(version.rubric)
        if server := teacher():
            opinions = valid_opinions(server.name).filter(question__in=questions)
            for opinion in opinions.filter(call__in=_teacher_calls(version, until)).order_by("pk"):
                criterion = questions[opinion.question]
                answer = Taught(criterion, opinion.value, is_reviewers=False)
                taught[opinion.call_id][criterion.key] = answer
        checked = CheckedCall.objects.filter(
            question_check__question__in=questions, answered_at__lte=until
        )
        for row in checked.exclude(value=CheckedCall.SKIPPED).select_related("question_check"):
            criterion = questions[row.question_check.question]
            taught[row.call_id][criterion.key] = Taught(criterion, row.value, is_reviewers=True)
        criteria = {criterion.key: criterion for criterion in questions.values()}
        for review in reviews_under(version).filter(submitted_at__lte=until)[:MOST_REVIEWS]:
            own = taught[review.call_id]
            # An answer that was left standing may be the judge's own.
            for given in review.answers.all():
                if given.is_touched and (key := given.criterion) in criteria:
                    own[key] = Taught(criteria[key], given.value, is_reviewers=True)
    found = []
    for pk, call in sorted(Call.objects.in_bulk(taught).items()):
        answers = [a for _, a in sorted(taught[pk].items()) if a.criterion.option(a.value)]
        found += [Example(call, answers)] if answers else []
    return found
