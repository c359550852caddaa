import os
import threading
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection
from django.db.models import Q
from django.utils import timezone
from tqdm import tqdm

from callqa.accounts.models import User
from callqa.calls.models import Call, Source
from callqa.intake.agents import agent_known_as
from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.formats import are_several_calls, is_clutter, reading_order
from callqa.intake.models import Import, ImportedFile, Outcome, TableKind
from callqa.intake.results import in_chunks
from callqa.intake.sources.collecting import SETTLE, Collection, ask_to_collect, source_lock
from callqa.intake.sources.locations import Unreachable
from callqa.jobs import deadlines
from callqa.jobs.errors import outage_of
from callqa.jobs.models import Job, Lane, Worker
from callqa.jobs.scheduler import recover_expired
from callqa.jobs.worker import run_pending
from ml.tables.dates import DateOrder

LANES = [Lane.QUICK, Lane.IMPORTING, Lane.SPEECH]
# Long enough for a job's last retry, and for a file that is being written to settle.
SOON = timedelta(seconds=90)
NO_WORKER = "No worker is running. Start `callqa serve`, or run this again with --wait."
HUNG = "A job made no progress for too long, or an admin stopped it. Run this again to go on."
_IN_WORK = Q(recording_state=Call.RecordingState.QUEUED) | (
    Q(state__in=[Call.State.TRANSCRIBING, Call.State.ASSESSING])
    & ~Q(recording_state=Call.RecordingState.HALF)
)


class Command(BaseCommand):
    help = "Bring in recordings, transcripts and tables, from files, folders or a source."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("paths", nargs="*", type=Path, metavar="PATH", help="files or folders")
        add("--source", metavar="NAME", help="read the paths as this source, or else collect it")
        add("--wait", action="store_true", help="transcribe and score here, with no server")
        add("--agent", help="name, sign-in name or phone-system id")
        add("--agent-channel", choices=["left", "right", "auto"], help="left, without a source")
        add("--site", default="")
        add("--direction", choices=Call.Direction.values, default="")
        add("--language", default="", help="a code such as de, or auto")
        add("--call-id", default="", help="for one call; otherwise its name")
        add("--time", type=datetime.fromisoformat, help="such as 2027-01-31T09:14")
        add("--table", choices=TableKind.values, default="", help="if its columns do not tell")
        add("--date-order", choices=[order.value for order in DateOrder], default="")
        add("--id-column", default="", metavar="NAME", help="what tells a table's chats apart")

    def handle(self, *args: Any, paths: list[Path], **options: Any) -> None:
        call_command("migrate", verbosity=0)
        source = _source(options["source"]) if options["source"] else None
        try:
            if paths:
                batches = [self._take_paths(paths, source, options)]
            elif source:
                batches = self._collect(source)
            else:
                raise CommandError("Name some files or folders, or a source with --source.")
        except Exception as error:
            if outage := outage_of(error):
                raise CommandError(f"{outage} Files that came in will not come twice.") from None
            raise
        # Also those that an earlier run took in and was stopped before it could finish.
        calls = _unfinished_calls(batches, None if paths else source) if options["wait"] else []
        if options["wait"]:
            with deadlines.enforced(last_words=HUNG):
                _work_through(calls)
        problems = [*_failures(batches), *_left_undone(calls)]
        for line in [*dict.fromkeys(problems), *_remarks(batches)]:
            self.stderr.write(line)
        tally = ImportedFile.objects.filter(batch__in=batches).tally()
        self.stdout.write(", ".join(f"{count} {state}" for state, count in tally.items()))
        if not options["wait"] and _work_left() and not Worker.objects.alive().exists():
            self.stderr.write(NO_WORKER)
        if problems:
            raise SystemExit(1)

    def _take_paths(self, paths: list[Path], source: Source | None, options: Any) -> Import:
        details = _details(options, source)
        files = sorted(_files_in(paths), key=lambda file: reading_order(file[1]))
        if options["call_id"] and are_several_calls(name for _, name in files):
            raise CommandError("One --call-id cannot name several calls.")
        if not files:
            raise CommandError("There are no files there.")
        batch = Import.objects.create(
            title="From the command line",
            source=source,
            table_kind=options["table"],
            date_order=options["date_order"],
            id_column=options["id_column"][:200],
        )
        with tqdm(files, "Reading", unit="file", disable=None) as bar:

            def show(done: int, total: int) -> None:
                bar.set_postfix_str(f"{done:,} of {total:,} in this file", refresh=done % 100 == 0)

            for path, name in bar:
                bar.set_postfix_str("", refresh=False)
                take_in(batch, Path(path), details, name=name, progress=show)
        return batch

    def _collect(self, source: Source) -> list[Import]:
        collection = Collection(source)
        try:
            with source_lock(source, wait=True):
                collection.find()
                taken = tqdm(collection.take(), "Reading", len(collection.unread), disable=None)
                batches = {file.batch for file in taken}
        except Unreachable as error:
            raise CommandError(str(error)) from None
        if collection.has_unsettled:
            ask_to_collect(source, SETTLE)
        source.refresh_from_db()
        if source.problem:
            self.stderr.write(source.problem)
        self.stdout.write(f"{len(collection.unread)} new, {collection.known} seen before")
        return list(batches)


def _failures(batches: list[Import]) -> Iterator[str]:
    files = ImportedFile.objects.filter(batch__in=batches).select_related("call")
    for file in files.in_state(Outcome.FAILED).iterator():
        yield file.call.error if file.call and file.call.error else file.reason


def _remarks(batches: list[Import]) -> Iterator[str]:
    files = ImportedFile.objects.filter(batch__in=batches)
    for file in files.exclude(problems=[], doubts=[]).iterator():
        yield from file.problems
        yield from (f"{file.name}: {doubt}" for doubt in file.doubts)
    for file in files.filter(call__recording_state=Call.RecordingState.HALF):
        yield f"{file.name} waits for the other party's file."


def _files_in(paths: list[Path]) -> Iterator[tuple[str, str]]:
    """Each file's path, and its name inside the folder that was given."""
    for path in paths:
        if not path.is_dir():
            yield str(path), path.name
            continue
        unlisted: list[OSError] = []
        for folder, folders, files in os.walk(path, onerror=unlisted.append):
            if Path(folder).resolve().is_relative_to(settings.HOME):
                folders.clear()
                continue
            folders[:] = [name for name in folders if not is_clutter(name)]
            for file in (Path(folder, name) for name in files if not is_clutter(name)):
                yield str(file), file.relative_to(path).as_posix()
        # Counted as failed files, so that their calls do not go missing unnoticed.
        yield from ((error.filename, Path(error.filename).name) for error in unlisted)


def _details(options: Any, source: Source | None) -> Details:
    time, channel = options["time"], options["agent_channel"] or ("auto" if source else "left")
    if time and timezone.is_naive(time):
        time = timezone.make_aware(time, source.zone if source else None)
    return Details(
        agent=_agent(options["agent"], time) if options["agent"] else None,
        agent_channel=None if channel == "auto" else channel,  # type: ignore[arg-type]
        site=options["site"][:100],
        external_id=options["call_id"],
        started_at=time,
        direction=options["direction"],
        language=options["language"].lower()[:10],
    )


def _source(name: str) -> Source:
    if source := Source.objects.filter(name__iexact=name).first():
        return source
    known = ", ".join(Source.objects.values_list("name", flat=True)) or "none yet"
    raise CommandError(f'There is no source "{name}". Those on the Sources page: {known}.')


def _agent(label: str, at: datetime | None) -> User:
    if agent := agent_known_as(label, at):
        return agent
    match list(User.objects.filter(is_agent=True).known_as(label)[:2]):
        case [agent]:
            return agent
        case []:
            raise CommandError(f'No agent is known as "{label}". Add them on the People page.')
        case _:
            raise CommandError(f'Several agents are known as "{label}". Use a sign-in name or id.')


def _work_left() -> bool:
    soon = timezone.now() + SOON
    return Job.objects.unfinished().filter(lane__in=LANES, run_at__lt=soon).exists()


def _unfinished_calls(batches: list[Import], source: Source | None) -> list[int]:
    files = ImportedFile.objects.filter(Q(batch__source=source) if source else Q(batch__in=batches))
    calls = Call.objects.filter(_IN_WORK, pk__in=files.values("call"))
    return list(calls.values_list("pk", flat=True))


def _among(calls: list[int], condition: Q) -> Iterator[Call]:
    return (call for ids in in_chunks(calls) for call in Call.objects.filter(condition, pk__in=ids))


def _left_undone(calls: list[int]) -> Iterator[str]:
    for call in _among(calls, _IN_WORK | Q(state=Call.State.FAILED)):
        yield call.error or f"{call.file_name} is not finished. The System page says why."


def _work_through(calls: list[int]) -> None:
    finished = threading.Event()
    with tqdm(total=len(calls), desc="Scoring", unit="call", disable=None) as bar:

        def show_progress() -> None:
            while not bar.disable and not finished.wait(1):
                bar.update(len(calls) - sum(1 for _ in _among(calls, _IN_WORK)) - bar.n)
            connection.close()

        watcher = threading.Thread(target=show_progress, daemon=True)
        watcher.start()
        try:
            run_pending(LANES)
            while any(_among(calls, _IN_WORK)) and _work_left():
                time.sleep(0.5)
                # Without a server, nobody else takes back the jobs of a process that was killed.
                recover_expired()
                run_pending(LANES)
        finally:
            finished.set()
            watcher.join()
