"""What an admin does in a check of a question: start a round, answer its calls, and end it.

The judge is asked about recent calls, the admin answers some of them unseen, and the two are
compared. `check_jobs.py` holds the workers' part.
"""

from datetime import timedelta
from itertools import islice

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.fields.scopes import calls_taken_by
from callqa.jobs.queue import enqueue
from callqa.judge.backends import Local, current_judge, plain_name
from callqa.judge.backlog import JOB_PRIORITY
from callqa.judge.models import CheckedCall, QuestionCheck
from callqa.judge.trust import checks_of
from callqa.refusal import Refusal
from callqa.reviews.models import Prefill, blind_calls_of
from callqa.rubrics.models import Series
from callqa.rubrics.scopes import OUT_OF_SCOPE, versions_in_use
from ml.assessment import NOT_APPLICABLE
from ml.judge.judgement import question_digest, questions_in
from ml.rubric.form import Criterion, Rubric

Stage = QuestionCheck.Stage

READ_JOB = "judge.read_for_check"
# A later round also chooses among the calls that earlier rounds left.
CALLS_AT_FIRST, CALLS_A_LATER_ROUND = 60, 40
ANSWERS_A_ROUND = 20
# How far back calls are looked for when the scope is narrow.
SEARCHED_CALLS = 20_000
# A check outlives its question for this long, in case the edit is undone.
KEPT_UNASKED = timedelta(days=30)

OUTDATED = "The question or the model has changed since this check, so it needs a new one."


def calls_open_to(user: User) -> QuerySet[Call]:
    """Being an admin shows nobody a call, and nobody is shown one that they must score blind."""
    return Call.objects.reviewable_by(user).exclude(pk__in=blind_calls_of(user))


def questions_asked() -> dict[str, Criterion]:
    """The questions in every rubric's newest version and draft, by their digests."""
    rubrics: list[Rubric] = []
    for series in Series.objects.all():
        rubrics += [newest.rubric] if (newest := series.newest) else []
        rubrics += [series.working] if series.draft else []
    return {digest: each for rubric in rubrics for digest, each in questions_in(rubric).items()}


def is_current(check: QuestionCheck) -> bool:
    """Whether a rubric still asks its question, of the judge that it checks."""
    holds = checks_of(current_judge()).get(check.question) == check
    return holds and check.question in questions_asked()


@transaction.atomic
def start(series: Series, criterion: Criterion, by: User) -> QuestionCheck:
    """Begin a question's check or its next round. A round that is under way goes on."""
    backend, digest, asked = current_judge(), question_digest(criterion), questions_asked()
    if digest not in asked:
        raise Refusal(OUTDATED)
    old = QuestionCheck.objects.filter(started_at__lt=timezone.now() - KEPT_UNASKED)
    old.exclude(question__in=asked).delete()
    judge, learned = plain_name(backend), set[int]()
    if isinstance(backend, Local) and backend.was_taught(digest):
        judge, learned = backend.name, backend.calls_learned_from()
    fields = {"series": series, "definition": criterion.model_dump(mode="json"), "started_by": by}
    check, is_new = QuestionCheck.objects.select_for_update().get_or_create(
        question=digest, judge=judge, defaults=fields
    )
    if is_new or check.stage == Stage.DONE:
        known = learned.union(check.calls.values_list("call", flat=True))
        calls = _recent_calls(series, by, known, CALLS_AT_FIRST if is_new else CALLS_A_LATER_ROUND)
        if not (calls or spare(check).filter(call__in=calls_open_to(by)).exists()):
            raise Refusal(_why_no_calls(by))
        CheckedCall.objects.bulk_create(CheckedCall(question_check=check, call=c) for c in calls)
        QuestionCheck.objects.filter(pk=check.pk).update(
            stage=Stage.READING, started_at=timezone.now(), **fields
        )
        check.refresh_from_db()
    if check.stage == Stage.READING:
        enqueue(READ_JOB, priority=JOB_PRIORITY, check=check.pk)
    elif check.stage == Stage.MEASURING:
        _end_round(check)
    return check


def _recent_calls(series: Series, user: User, known: set[int], count: int) -> list[Call]:
    """The newest calls that the rubric would score and the person may see, other than `known`."""
    forms = Prefill.objects.filter(call=OuterRef("pk"), is_current=True)
    has_talk = Exists(forms.filter(unscorable__in=["", OUT_OF_SCOPE]))
    calls = calls_open_to(user).filter(has_talk, state=Call.State.READY, not_scorable="")
    newest = calls.order_by("-pk").only(*series.CALL_FIELDS)[:SEARCHED_CALLS]
    own = calls_taken_by(series, versions_in_use(), newest.iterator())
    return list(islice((call for call in own if call.pk not in known), count))


def _why_no_calls(user: User) -> str:
    if not user.is_supervisor:
        return "A check shows whole calls, so it needs an admin who is also a supervisor."
    return "Your teams have no call in this rubric's scope that is left to check. Import some."


def spare(check: QuestionCheck) -> QuerySet[CheckedCall]:
    """The calls that the judge answered and that have not been chosen."""
    return check.calls.filter(position=None, expected__isnull=False)


def pending(check: QuestionCheck) -> QuerySet[CheckedCall]:
    return check.calls.filter(position__isnull=False, value="").order_by("position")


def compared(check: QuestionCheck) -> QuerySet[CheckedCall]:
    """The person's answers that the judge's are measured against."""
    criterion = check.criterion
    values = [option.key for option in criterion.options]
    # Where a rule says when the question applies, that is not for the judge to get right.
    values += [] if criterion.na_when or criterion.condition else [NOT_APPLICABLE]
    return check.calls.filter(value__in=values).order_by("position")


def answered_this_round(check: QuestionCheck) -> int:
    return compared(check).filter(answered_at__gte=check.started_at).count()


def next_position(check: QuestionCheck) -> int:
    last: int = check.calls.aggregate(last=Max("position", default=0))["last"]
    return last + 1


@transaction.atomic
def answer(check: QuestionCheck, call: int, value: str, by: User) -> None:
    """Record an option, `na` or a skip. A call that tells nothing is replaced by one like it."""
    _lock_while_answering(check)
    if value != CheckedCall.SKIPPED and value not in check.criterion.answer_titles:
        raise Refusal("That is not one of this question's answers.")
    row = pending(check).filter(call=call, call__in=calls_open_to(by)).first()
    if row is None:
        raise Refusal("That call has been answered already, or has left the check.")
    row.value, row.answered_by, row.answered_at = value, by, timezone.now()
    row.save()
    if answered_this_round(check) + pending(check).count() < ANSWERS_A_ROUND:
        _choose_one_like(row, check, by)
    if not pending(check).exists():
        _end_round(check)


def _choose_one_like(row: CheckedCall, check: QuestionCheck, by: User) -> None:
    others = spare(check).filter(call__in=calls_open_to(by)).values_list("expected", "pk")
    if distances := [(abs((own or 0) - (row.expected or 0)), pk) for own, pk in others]:
        check.calls.filter(pk=min(distances)[1]).update(position=next_position(check))


def last_answer(check: QuestionCheck, by: User) -> CheckedCall | None:
    """The answer that a person can take back. Those of earlier rounds have met the judge's."""
    own = check.calls.filter(answered_by=by, answered_at__gte=check.started_at)
    return own.order_by("answered_at").last()


@transaction.atomic
def undo(check: QuestionCheck, by: User) -> Call | None:
    """Take back the person's last answer, and give the call that it was about."""
    _lock_while_answering(check)
    if row := last_answer(check, by):
        row.value, row.answered_by, row.answered_at = "", None, None
        row.save()
    return row.call if row else None


@transaction.atomic
def finish(check: QuestionCheck) -> None:
    """End the round with the answers given so far."""
    _lock_while_answering(check)
    pending(check).update(position=None)
    _end_round(check)


def _lock_while_answering(check: QuestionCheck) -> None:
    check.refresh_from_db(from_queryset=QuestionCheck.objects.select_for_update())
    if check.stage != Stage.ANSWERING:
        raise Refusal("This check is not waiting for answers.")


def _end_round(check: QuestionCheck) -> None:
    check.stage = Stage.MEASURING
    check.save(update_fields=["stage"])
    enqueue("judge.measure_check", priority=3, check=check.pk)
