"""Bringing in a source's new files. A file is not opened again until it or the source changes."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from time import monotonic, time

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.keys import keyed
from callqa.calls.models import Call, Source
from callqa.calls.removed import NAME_OF_REMOVED_FILE
from callqa.intake.arrival import Arrival
from callqa.intake.copies import describe_again
from callqa.intake.details import Details
from callqa.intake.files import account_for, time_to_read
from callqa.intake.formats import is_table, reading_order
from callqa.intake.long_files import GUESTS, is_long, must_wait
from callqa.intake.models import Import, ImportedFile, Outcome, TableKind
from callqa.intake.results import Progress, in_chunks, unwatched
from callqa.intake.retrying import retry, stuck_recordings
from callqa.intake.sources.locations import (
    Bucket,
    Entry,
    Folder,
    Unavailable,
    Unreachable,
    open_location,
)
from callqa.intake.tables.kinds import kind_of
from callqa.jobs.deadlines import time_limit
from callqa.jobs.giving_way import TURN_SECONDS, Host
from callqa.jobs.models import Job, JobQuerySet
from callqa.jobs.queue import enqueue, job_key
from callqa.locks import Check, Locked, exclusive
from callqa.notices.inbox import notify
from ml.errors import UnreadableFile
from ml.tables.breaks import breaks_for
from ml.transcripts.read import holds_table

# A phone system writes in bursts, which for a low bit rate can be half a minute apart.
SETTLE = timedelta(seconds=60)
# A busy system's call records are added to all day, and would never settle.
TABLE_PATIENCE = timedelta(minutes=10)
# The time limit for listing a source.
TO_LIST = timedelta(hours=1)
STILL_WRITTEN = "It is still being written."
BEING_READ = "It is being read."
BEHIND_ANOTHER = "It waits for another long file to be read."
CRASHES = "stopped the worker that was reading it, and was set aside"


@dataclass(frozen=True, slots=True)
class _Unread:
    entry: Entry
    path_key: str
    # Its row from an earlier scan, which says that it waits or was read with other settings.
    row: int | None


class Collection:
    """One scan of a source. `find` lists what is new, and `take` brings it in."""

    def __init__(self, source: Source, attempt: int = 1) -> None:
        self.source = source
        # After a crash each file is marked before it is opened, so that a second finds the culprit.
        self._marks_files, self._sets_aside = attempt > 1, attempt > 2
        # Made with the first new file, so that an empty scan leaves nothing behind.
        self.batch: Import | None = None
        self.known = 0
        self.has_unsettled = False
        self.unread: list[_Unread] = []
        # The path key of the file that is being read, if it is a long one.
        self.long_file = ""
        # Whether another scan has run within that file, so that `unread` is out of date.
        self.was_overtaken = False
        self._location: Folder | Bucket

    def find(self, beside: str = "") -> None:
        """List the new files. `beside` is the long file that an earlier scan is still reading."""
        try:
            self._location = open_location(self.source.location)
            for entries in in_chunks(self._location.entries()):
                self._sort_out(entries)
        except Unreachable as error:
            self._note(str(error))
            raise
        others = (file for file in self.unread if file.path_key != beside)
        self.unread = sorted(others, key=lambda file: reading_order(file.entry.name))
        listed, rest = self._location.problems[:5], self._location.problems[5:]
        self._note(" ".join(listed) + (f" And {len(rest):,} more." if rest else ""))
        if not (self._location.problems or beside):
            self._forget_vanished()

    def _sort_out(self, entries: list[Entry]) -> None:
        by_key = {keyed("path", self.source.pk, entry.name): entry for entry in entries}
        rows = ImportedFile.objects.filter(path_key__in=by_key).order_by()
        columns = ("pk", "path_key", "stamp", "outcome", "source_revision")
        read, waiting, outdated = set(), {}, {}
        for pk, key, stamp, outcome, revision in rows.values_list(*columns):
            if outcome == Outcome.WAITING:
                waiting[key] = pk
            elif stamp == by_key[key].stamp and revision < self.source.revision:
                outdated[key] = pk
            elif stamp == by_key[key].stamp:
                read.add(key)
        self.known += len(read)
        earlier = outdated | waiting
        self.unread += [_Unread(e, k, earlier.get(k)) for k, e in by_key.items() if k not in read]

    def _forget_vanished(self) -> None:
        """Delete the rows of waiting files that are gone, and any import that this leaves empty.

        Such a file was renamed, and is counted under its new name.
        """
        rows = ImportedFile.objects.filter(outcome=Outcome.WAITING, batch__source=self.source)
        rows = rows.exclude(path_key="")  # Those are uploads, read with the source's settings.
        gone = set(rows.values_list("pk", flat=True)) - {file.row for file in self.unread}
        for chunk in in_chunks(gone):
            vanished = ImportedFile.objects.filter(pk__in=chunk)
            batches = set(vanished.values_list("batch", flat=True))
            vanished.delete()
            Import.objects.filter(pk__in=batches, files=None).delete()

    def _note(self, problem: str) -> None:
        stored = Source.objects.filter(pk=self.source.pk)
        if problem and stored.filter(problem="").exists():
            text = f'The source "{self.source}" cannot be read in full'
            notify(User.objects.filter(is_admin=True), text, self.source.get_absolute_url())
        stored.update(problem=problem, collected_at=timezone.now())

    def take(self, progress: Progress = unwatched) -> Iterator[ImportedFile]:
        for file in self.unread:
            try:
                row = self._take(file, progress)
            except Unreachable as error:
                self._note(str(error))
                raise
            yield row

    def _take(self, file: _Unread, progress: Progress) -> ImportedFile:
        rows = ImportedFile.objects.select_related("batch__source")
        earlier = rows.filter(pk=file.row).first() if file.row else None
        batch = earlier.batch if earlier else self._batch()
        arrival = Arrival.of(batch, file.entry.name, Details(agent_channel=None))
        row = ImportedFile(batch=batch, name=arrival.masked_name, outcome=Outcome.WAITING)
        outdated = earlier if earlier and earlier.outcome != Outcome.WAITING else None
        if outdated and (
            outdated.name == NAME_OF_REMOVED_FILE or describe_again(arrival, outdated)
        ):
            return _save(outdated, file)
        if not (outdated or _has_settled(file.entry, earlier)):
            row.reason, self.has_unsettled = STILL_WRITTEN, True
            return _save(row, file)
        try:
            if self._sets_aside and earlier and earlier.reason == BEING_READ:
                raise UnreadableFile(CRASHES)
            if self._marks_files:
                file = _mark(row, file)
            with self._location.fetch(file.entry) as path, time_limit(time_to_read(path)):
                if must_wait(path):
                    row.reason, self.has_unsettled = BEHIND_ANOTHER, True
                    return outdated or _save(row, file)
                self.long_file = file.path_key if is_long(path) else ""
                if self.long_file and not outdated:
                    file = _mark(row, file)
                if outdated:
                    row = _read_anew(arrival, path, outdated, progress)
                else:
                    row = account_for(arrival, path, progress)
        except UnreadableFile as error:
            row.outcome, row.reason = Outcome.FAILED, error.naming(row.name)
        except Unavailable as error:
            if outdated:
                return outdated
            row.reason = str(error)
            # Soon at first, and then with the source's own schedule.
            self.has_unsettled |= earlier is None
        return _save(row, file)

    def _batch(self) -> Import:
        if self.batch is None:
            self.batch = Import.objects.create(title=self.source.name, source=self.source)
        return self.batch


def _read_anew(
    arrival: Arrival, path: Path, earlier: ImportedFile, progress: Progress
) -> ImportedFile:
    """Read a file again with the source's new settings."""
    # Those settings say nothing of people or scores, and an old table would undo later changes.
    if holds_table(path) and kind_of(arrival.batch, path) in (TableKind.PEOPLE, TableKind.SCORES):
        return earlier
    row = account_for(arrival, path, progress)
    if (earlier.outcome, row.outcome) == (Outcome.IMPORTED, Outcome.DUPLICATE):
        row.outcome = Outcome.IMPORTED
    return row


def _save(row: ImportedFile, file: _Unread) -> ImportedFile:
    assert row.batch.source
    row.pk, row.path_key, row.stamp = file.row, file.path_key, file.entry.stamp
    row.source_revision = row.batch.source.revision
    row.save()
    return row


def _mark(row: ImportedFile, file: _Unread) -> _Unread:
    row.reason = BEING_READ
    return replace(file, row=_save(row, file).pk)


def being_read(sources: Iterable[int]) -> QuerySet[ImportedFile]:
    """The files that these sources' scans have marked: long ones, and any after a crash."""
    marked = ImportedFile.objects.filter(outcome=Outcome.WAITING, reason=BEING_READ)
    return marked.filter(batch__source__in=sources)


def _has_settled(entry: Entry, earlier: ImportedFile | None) -> bool:
    if entry.modified is None or time() - entry.modified >= SETTLE.total_seconds():
        return True
    if earlier is None:
        return False
    waited = timezone.now() - earlier.batch.started_at
    # The file server's clock may be ahead of this one, and then only watching the file tells.
    is_unchanged = earlier.stamp == entry.stamp and entry.modified > time()
    return (is_unchanged and waited > SETTLE) or (is_table(entry.name) and waited > TABLE_PATIENCE)


def collect_for_a_turn(source: Source, job: Job) -> None:
    """A backlog is taken in turns, between which other sources and uploads are read."""
    collection = Collection(source, job.attempts)
    # The source's page says why it is unreachable, and whoever holds the lock is collecting it.
    with suppress(Unreachable, Locked), source_lock(source, wait=False), ExitStack() as held:
        ends = _begin_turn(collection)
        collection.batch = Import.objects.filter(source=source, is_unfinished=True).first()
        host = Host(job, GUESTS, partial(_take_short_files, collection, job))

        def report(done: int, total: int) -> None:
            if collection.long_file:
                job.report(done / total, f"{done:,} of {total:,}")
            host.give_way()

        held.enter_context(breaks_for(host.give_way))
        for done, _ in enumerate(collection.take(report), 1):
            job.report(done / len(collection.unread), f"{len(collection.unread) - done:,} to go")
            if (monotonic() > ends or collection.was_overtaken) and done < len(collection.unread):
                if collection.batch:
                    collection.batch.is_unfinished = True
                    collection.batch.save(update_fields=["is_unfinished"])
                ask_to_collect(source)
                return
        source.imports.filter(is_unfinished=True).update(is_unfinished=False)
        if collection.has_unsettled:
            ask_to_collect(source, SETTLE)


def _begin_turn(collection: Collection, beside: str = "") -> float:
    """List the source, and say when the turn ends."""
    began = monotonic()
    with time_limit(TO_LIST):
        collection.find(beside)
    # A turn outlasts its listing, or a very large source would get nowhere.
    return monotonic() + max(TURN_SECONDS, 3 * (monotonic() - began))


def _take_short_files(host: Collection, job: Job) -> None:
    """Scan a source in the middle of its own long file, since its next job cannot start."""
    # After a crash files are read one at a time, to find the one that caused it.
    if not host.long_file or job.attempts > 1:
        return
    was_asked_for = collections_of(host.source).due().delete()[0]
    source = Source.objects.filter(pk=host.source.pk).first()
    if source is None or (host.was_overtaken and not was_asked_for):
        return
    host.was_overtaken, scan = True, Collection(source)
    with suppress(Unreachable):
        ends = _begin_turn(scan, beside=host.long_file)
        for done, _ in enumerate(scan.take(), 1):
            if monotonic() > ends and done < len(scan.unread):
                ask_to_collect(source)
                return
        if scan.has_unsettled:
            ask_to_collect(source, SETTLE)


def source_lock(source: Source, *, wait: bool) -> AbstractContextManager[Check]:
    """Keeps the command line and a worker from listing the same files twice."""
    return exclusive(f"source-{source.pk}", wait=wait)


def ask_to_collect(source: Source, delay: timedelta | None = None) -> None:
    # Behind uploads, which someone is watching.
    enqueue("intake.collect", source=source.pk, priority=-1, delay=delay)


def collections_of(source: Source) -> JobQuerySet:
    return Job.objects.filter(key=job_key("intake.collect", {"source": source.pk}))


def ask_for_due_sources() -> None:
    now = timezone.now()
    for source in Source.objects.filter(minutes_between__gt=0):
        # Due sources are looked for once a minute, so half of one is allowed for.
        pause = timedelta(minutes=source.minutes_between - 0.5)
        if source.collected_at is None or now - source.collected_at >= pause:
            ask_to_collect(source)


@transaction.atomic
def read_again(files: QuerySet[ImportedFile], source: Source) -> int:
    """Have the next scan open these files again."""
    count = files.exclude(path_key="").update(
        outcome=Outcome.WAITING, reason="It will be read again.", problems=[], call=None
    )
    if count:
        ask_to_collect(source)
    return count


def retry_failed(batch: Import, files: QuerySet[ImportedFile]) -> int:
    """Retry the failures among these files, and return how many files must be sent again.

    Those are the ones of which CallQA keeps no copy.
    """
    failed_calls = Call.objects.filter(pk__in=files.values("call"), state=Call.State.FAILED)
    stuck = Call.objects.filter(pk__in=stuck_recordings().filter(pk__in=files).values("call"))
    for call in [*failed_calls, *stuck]:
        retry(call)
    is_lost = Q(outcome=Outcome.FAILED) | Q(outcome=Outcome.IMPORTED, call__in=failed_calls.all())
    if batch.source:
        read_again(files.filter(is_lost | ~Q(problems=[])), batch.source)
    return files.filter(is_lost).count()
