"""Customers' answers to surveys, tied to their calls whichever comes first."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from enum import Enum, auto

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.keys import name_key
from callqa.calls.models import Call, Key
from callqa.calls.removed import buried_among
from callqa.calls.signals import details_changed
from callqa.jobs.queue import enqueue
from callqa.outcomes.models import CustomerOutcome, Survey
from callqa.pacing import with_pauses
from ml.outcomes.scales import Answer

WAIT_FOR = timedelta(days=90)
IMPORTERS = "an admin, or a supervisor of every team who takes no calls,"
SEVERAL_CALLS = (
    "Several calls have this id, and the date of the answer does not show which is meant."
)
_ANSWER = ["score", "answer", "answered_at"]


class Stored(Enum):
    """What became of an answer."""

    NEW = auto()
    # It was there already, or a later answer is.
    KNOWN = auto()
    AMBIGUOUS = auto()
    OF_REMOVED_CALL = auto()


def may_import_surveys(user: User) -> bool:
    """An answer may be about anyone's call, and nobody gives their own calls a score."""
    return user.is_admin or (user.is_supervisor and user.supervises_all and not user.is_agent)


def survey_of(
    answer: Answer, answered_at: datetime | None, call_id: str, file_stem: str = ""
) -> Survey:
    return Survey(
        id_key=name_key(call_id or file_stem),
        file_key=name_key(file_stem or call_id),
        kind=answer.kind,
        score=answer.score,
        answer=answer.text,
        answered_at=answered_at,
    )


@transaction.atomic
def store_surveys(surveys: Sequence[Survey]) -> list[Stored]:
    """Store a few hundred answers, and give each its call if that has come in."""
    keys = {key for survey in surveys for key in (survey.id_key, survey.file_key)}
    calls = defaultdict(list)
    locked = Call.objects.known_by(keys).select_for_update().order_by("pk").in_bulk()
    for digest, call in Key.objects.filter(digest__in=keys, call__in=locked).values_list(
        "digest", "call"
    ):
        calls[digest].append(locked[call])
    buried, refused = buried_among(keys), {}
    for at, survey in enumerate(surveys):
        if named := calls[survey.id_key] or calls[survey.file_key]:
            survey.call = _call_meant(named, survey.answered_at)
            if survey.call is None:
                refused[at] = Stored.AMBIGUOUS
        elif survey.id_key in buried:
            refused[at] = Stored.OF_REMOVED_CALL
    wanted = [survey for at, survey in enumerate(surveys) if at not in refused]
    results = iter(_keep_latest(wanted))
    if any(survey.call_id is None for survey in wanted):
        # For a call that is being stored at this moment, and cannot see its answer either.
        enqueue("outcomes.match_surveys", delay=timedelta(minutes=1))
    return [refused.get(at) or next(results) for at in range(len(surveys))]


def _call_meant(calls: Sequence[Call], answered_at: datetime | None) -> Call | None:
    """Of the calls with one id, the last before the answer. Some systems use an id again."""
    if len(calls) == 1:
        return calls[0]
    if answered_at is None:
        return None
    # A date without a time is that day's midnight.
    before = sorted(
        (call for call in calls if call.date <= answered_at + timedelta(days=1)),
        key=lambda call: call.date,
    )
    if len(before) > 1 and before[-1].date - before[-2].date < timedelta(days=1):
        return None
    return before[-1] if before else None


def _keep_latest(surveys: Sequence[Survey]) -> list[Stored]:
    """Save each answer, in place of an earlier one of its kind about the same call."""

    def slot(survey: Survey) -> tuple[int | str, str]:
        return survey.call_id or survey.id_key, survey.kind

    of_calls = Survey.objects.filter(call__in=[each.call_id for each in surveys if each.call_id])
    of_keys = Survey.objects.filter(
        id_key__in=[each.id_key for each in surveys if not each.call_id]
    )
    stored = {slot(each): each for each in (*of_calls, *of_keys)}
    latest = dict(stored)
    for survey in surveys:
        if _replaces(survey, latest.get(slot(survey))):
            latest[slot(survey)] = survey
    new = {key: survey for key, survey in latest.items() if _differ(survey, stored.get(key))}
    Survey.objects.filter(pk__in=[stored[key].pk for key in new if key in stored]).delete()
    # Two copies of a waiting answer may be sent at once, and there is no call to lock.
    Survey.objects.bulk_create(new.values(), ignore_conflicts=True)
    _refresh_outcomes({survey.call_id for survey in new.values() if survey.call_id})
    return [Stored.NEW if new.get(slot(each)) is each else Stored.KNOWN for each in surveys]


def _replaces(survey: Survey, other: Survey | None) -> bool:
    return not (
        other
        and other.answered_at
        and survey.answered_at
        and survey.answered_at < other.answered_at
    )


def _differ(survey: Survey, other: Survey | None) -> bool:
    return other is None or any(getattr(survey, name) != getattr(other, name) for name in _ANSWER)


def _refresh_outcomes(calls: Collection[int]) -> None:
    if not calls:
        return
    rows = Survey.objects.filter(call__in=calls).values_list("call", "kind", "score")
    scores = {(call, kind): score for call, kind, score in rows}
    outcomes = [
        CustomerOutcome(
            call_id=call,
            satisfaction=scores.get((call, Survey.Kind.CSAT)),
            recommendation=scores.get((call, Survey.Kind.NPS)),
        )
        for call in calls
    ]
    CustomerOutcome.objects.bulk_create(
        outcomes,
        update_conflicts=True,
        unique_fields=["call"],
        update_fields=["satisfaction", "recommendation"],
    )
    details_changed.send(CustomerOutcome, call_ids=list(calls))


def attach_surveys(call: Call, keys: Collection[str]) -> None:
    """Give a locked call the answers that wait under any of these keys."""
    # Asked by key alone: with `call=None` in the query, it would walk every answer that waits.
    give_surveys(call, [each for each in Survey.objects.known_by(keys) if each.call_id is None])


def give_surveys(call: Call, surveys: Iterable[Survey]) -> None:
    if moved := sorted(surveys, key=lambda survey: survey.pk):
        Survey.objects.filter(pk__in=[survey.pk for survey in moved]).delete()
        for survey in moved:
            survey.call = call
        _keep_latest(moved)


def match_waiting() -> None:
    """Attach the answers whose calls have come in, and delete those that have waited too long."""
    waiting = Survey.objects.waiting()
    waiting.filter(received_at__lt=timezone.now() - WAIT_FOR).delete()
    for name in ("id_key", "file_key"):
        has_call = Exists(Key.objects.filter(digest=OuterRef(name)))
        for key in with_pauses(list(waiting.filter(has_call).values_list(name, flat=True))):
            with transaction.atomic():
                if call := Call.objects.known_by([key]).select_for_update().order_by("pk").first():
                    attach_surveys(call, [key])
