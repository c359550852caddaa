"""An admin erases one call, or all of a customer's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.defaultfilters import pluralize

from callqa.accounts.audit import record
from callqa.accounts.models import Action, User
from callqa.calls.keys import name_key, phone_key, phone_search_keys
from callqa.calls.models import Call, Key
from callqa.calls.removed import Tombstone
from callqa.editor.models import Trial
from callqa.erasure.removal import AT_ONCE, locked, remove_calls, remove_records
from callqa.erasure.unlearning import unlearn
from callqa.intake import uploads
from callqa.intake.models import CallRecord
from callqa.intake.sources.collecting import being_read
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.live.logs import log_key
from callqa.live.models import Log
from callqa.notices.models import Notice
from callqa.outcomes.models import Survey
from callqa.refusal import Refusal
from callqa.reports.saved_filters import forget_erased_words
from callqa.trained.forgetting import withdraw
from callqa.trained.models import ModelKind


@dataclass(frozen=True, repr=False)
class Subject:
    """Whose calls are meant, by one of the three. It is never stored or logged."""

    call: int | None = None
    external_id: str = ""
    phone: str = ""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.call, self.external_id, self.phone))) != 1:
            raise Refusal("Give one of the three: a phone number, a call id or a call's number.")
        if self.phone and not phone_key(self.phone):
            raise Refusal("That is too short for a phone number. Give it with its area code.")

    @property
    def calls(self) -> QuerySet[Call]:
        if self.phone:
            return Call.objects.with_phone(self.phone)
        if self.external_id:
            return Call.objects.with_id(self.external_id)
        return Call.objects.filter(pk=self.call or 0)

    @property
    def records(self) -> QuerySet[CallRecord]:
        """A customer's rows from the phone system, even of calls that were never recorded."""
        if self.phone:
            keys = (Q(phone_keys__contains=key) for key in phone_search_keys(self.phone))
            return CallRecord.objects.filter(reduce(or_, keys))
        return CallRecord.objects.none()


def require_imports_ended() -> None:
    """Refuse to count or erase calls while an upload or a long table may still bring more of them.

    Tombstones would not do: only a file's own rows may show that a call is this customer's.
    """
    jobs = Job.objects.unfinished()
    uploaded = jobs.filter(name__in=[uploads.JOB, "live.import_logs"]).values("key").distinct()
    collected = being_read([job.arguments["source"] for job in jobs.filter(name="intake.collect")])
    if count := uploaded.count() + collected.count():
        files = f"{count:,} file{pluralize(count, ' is,s are')}"
        raise Refusal(
            f"{files} still being imported and may hold more of these calls, so nothing can be"
            " erased yet. Try again when the import has ended. The System page can stop it."
        )


@transaction.atomic
def erase(subject: Subject, confirmed: int, by: User) -> None:
    """Erase the subject's calls and call records, queueing the calls beyond the first batch.

    `confirmed` is the number of calls that the admin was shown. Nothing is erased if it differs
    from the number now.
    """
    require_imports_ended()
    ids = list(subject.calls.order_by("pk").values_list("pk", flat=True))
    if len(ids) != confirmed:
        found = f"{len(ids):,} call{pluralize(len(ids))}"
        raise Refusal(f"This would erase {found}, not {confirmed:,}. Nothing was erased.")
    if count := subject.records.count():
        record(by, Action.ERASED, f"{count:,} call record{pluralize(count)} of a customer")
        remove_records(subject.records)
    Survey.objects.waiting().known_by([name_key(subject.external_id)]).delete()
    if subject.phone:
        # First, so that it gets no tombstone: nothing may show that this number ever called.
        for hashes in (Key.objects, Tombstone.objects):
            hashes.filter(digest__in=phone_search_keys(subject.phone)).delete()
    erase_calls(ids[:AT_ONCE], by)
    for first in range(AT_ONCE, len(ids), AT_ONCE):
        enqueue("erasure.erase", calls=ids[first : first + AT_ONCE], by=by.pk, priority=3)


@transaction.atomic
def erase_calls(ids: Sequence[int], by: User) -> None:
    if not (calls := locked(ids)):
        return
    unlearn(calls)
    _erase_imported_logs(calls)
    for call in calls:
        record(by, Action.ERASED, "The call and all that came of it", call.pk)
    forget_erased_words([call.pk for call in calls])
    # A digest that has yet to be mailed may name a reason in these calls' words.
    Notice.objects.filter(awaits_mail=True).update(mail_body="")
    remove_calls(calls)
    # They ran on the latest calls, and take seconds to run again.
    Trial.objects.update(result=None, tried="")
    enqueue("reports.purge_index")
    enqueue("reports.forget_values")


def _erase_imported_logs(calls: Sequence[Call]) -> None:
    """Delete the imported bot logs of these calls, and withdraw them from the bot warning model.

    A bot's own log of the same dialogue has only its id in common with the call.
    """
    logs = Log.objects.filter(call=None, key__in=[log_key(call.external_id) for call in calls])
    if logs.delete()[0]:
        withdraw([], {ModelKind.BOT_WARNING})
