"""Removing a few calls, or only their audio, in the caller's transaction.

Whatever has a foreign key to a call goes by cascade. This deals with all that has none.
"""

import uuid
from collections.abc import Collection, Sequence
from functools import reduce
from operator import or_

from django.db.models import Q, QuerySet

from callqa.calibration.models import Item, Round
from callqa.calibration.rounds import close_if_scored
from callqa.calls import lifecycle
from callqa.calls.files import folder_of
from callqa.calls.models import Call, Key
from callqa.calls.removed import NAME_OF_REMOVED_FILE, bury
from callqa.intake.copies import is_in_use
from callqa.intake.models import CallRecord, ImportedFile, Statement
from callqa.notices.models import Delivery, Notice
from callqa.reasons.following import check_names_from
from callqa.storage.discarding import discard

# Few enough for a transaction that keeps nobody waiting.
AT_ONCE = 50


def locked(calls: Collection[int]) -> list[Call]:
    return list(Call.objects.select_for_update().filter(pk__in=calls).order_by("pk"))


def remove_calls(calls: Sequence[Call]) -> None:
    if not calls:
        return
    ids = [call.pk for call in calls]
    for source in {call.source_id for call in calls}:
        _bury_with_records([call for call in calls if call.source_id == source], source)
    blank(ImportedFile.objects.filter(call__in=ids))
    links = reduce(or_, (Q(path__startswith=call.get_absolute_url()) for call in calls))
    Notice.objects.filter(links).delete()
    Delivery.objects.filter(body__data__call__in=ids).delete()
    discard(map(folder_of, calls), ids)
    check_names_from(ids)
    in_rounds = Item.objects.filter(call__in=ids).values("round")
    rounds = list(Round.objects.select_for_update().filter(pk__in=in_rounds, closed_at=None))
    Call.objects.filter(pk__in=ids).delete()
    for held in rounds:
        close_if_scored(held)


def _bury_with_records(calls: Sequence[Call], source: int | None) -> None:
    """Bury the keys of one source's calls, and remove the records of all their legs."""
    keys = _keys_of(calls)
    matched = [said.digest for said in Statement.objects.filter(call__in=calls) if said.is_record]
    bury([*keys, *matched])
    # Two phone systems can both count from 1.
    in_reach = Q(source=source) | Q(source=None) if source else Q()
    # A file's name may be other calls' too, so it counts only for a record that has no id.
    named = Q(id_key__in=keys) | Q(file_key__in=keys, id_key="")
    own = Q(fingerprint__in=matched) | (named & in_reach)
    links = set(CallRecord.objects.filter(own).values_list("linked_key", flat=True)) - {""}
    remove_records(CallRecord.objects.filter(own | (Q(linked_key__in=links) & in_reach)))


def drop_stray(pk: int) -> None:
    """Remove a call whose only file has joined its true call, unless someone has taken it up."""
    remove_calls([call for call in locked([pk]) if not is_in_use(call)])


def remove_audio(calls: Sequence[Call]) -> None:
    bury(_keys_of(calls))
    discard(map(folder_of, calls), [call.pk for call in calls])
    for call in calls:
        # A new folder, so that deleting the old one cannot touch a recording that comes later.
        Call.objects.filter(pk=call.pk).update(
            storage_key=uuid.uuid4(), keeps_original=False, awaiting_mute=[]
        )
        lifecycle.recording_removed(call)


def remove_records(records: QuerySet[CallRecord]) -> None:
    bury(digest for record in records for digest in (record.fingerprint, record.tombstone))
    records.delete()


def blank(files: QuerySet[ImportedFile]) -> None:
    """Clear the names, reasons and problems of imported files.

    The rows stay, because a source would read again any file that has no row.
    """
    files.update(name=NAME_OF_REMOVED_FILE, reason="", problems=[], doubts=[])


def _keys_of(calls: Sequence[Call]) -> list[str]:
    """The keys of the calls' files and ids. Nothing may show that a number ever called."""
    said = Statement.objects.filter(call__in=calls).values_list("phone_keys", flat=True)
    keys = Key.objects.filter(call__in=calls).values_list("digest", flat=True)
    return list(set(keys).difference(*said))
