"""What oversized input costs to refuse, and how long a save waits beside a long import.

Each case goes through its page, the API or its command, and then through its job. It runs in a
process of its own with a cap on memory and CPU time, so this needs Linux. The files are composed
here, so `data` is not read. Peak memory includes the sender's copies of the request.
"""

import io
import multiprocessing
import re
import resource
import signal
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.support import oversized as files
from benchmarks.support.installation import in_fresh_installation
from benchmarks.support.table import print_table

MOST_BYTES, MOST_SECONDS = 2 * 2**30, 60
WATCHED_SECONDS = 60
FORK = multiprocessing.get_context("fork")

# By title: the way in, the file's name, and what makes its content.
Case = tuple[str, str, Callable[[], bytes]]
CASES: dict[str, Case] = {
    "10,000 rows share a 31 KB string": (
        "page",
        "a.xlsx",
        lambda: files.shared_string(10_000, 31_000),
    ),
    "25,000 chats, id column unknown": ("page", "a.csv", lambda: files.chats(25_000, "Ref")),
    "A row of 5 million cells": ("page", "a.csv", lambda: b"Speaker,Text\n" + b"a," * 5_000_000),
    "501 files": ("501 files", "a.txt", lambda: b"Agent: Hello."),
    "A 30 MB JSON body": ("body", "a.json", lambda: files.json_of({"text": "a" * 30_000_000})),
    "One turn of 40 MB": ("api", "a.txt", lambda: b"Agent: " + b"a word " * 5_700_000),
    "A million tiny turns": ("ingest", "a.csv", lambda: b"Speaker,Text\n" + b"Agent,Hi\n" * 10**6),
    "JSON nested 100,000 deep": ("score", "a.json", lambda: b"[" * 100_000),
    "16 million empty JSON objects": ("api", "a.json", lambda: b"[" + b"{}," * 16 * 10**6 + b"{}]"),
    "Five hours of silence": ("api", "a.flac", lambda: files.silence(5)),
    "A rubric with YAML aliases": ("rubric", "a.yaml", files.yaml_aliases),
    "Two million labels": ("labels", "a.csv", lambda: b"text,tags\n" + b"Hi,none\n" * 1_999_000),
}


def run(data: Path) -> dict[str, Any]:
    figures: dict[str, Any] = in_fresh_installation(f"{__name__}:_measure")
    headers = ["case", "way", "MB", "reply s", "total s", "CPU s", "peak MB", "what it said"]
    print_table(headers, [[title, *case.values()] for title, case in figures["cases"].items()])
    print_table(["beside 25,000 chats", "figure"], figures["beside"].items())
    return figures


def _measure() -> dict[str, Any]:
    prepare()
    cases = {title: try_case(*case) for title, case in CASES.items()}
    return {"cases": cases, "beside": saves_beside(lambda: files.chats(25_000))}


def prepare() -> None:
    """Make an admin, and load the code once, so that no case pays for that."""
    from callqa.accounts.models import User

    User.objects.create(name="Admin", username="admin", is_admin=True)
    with TemporaryDirectory() as folder:
        (path := Path(folder, "first.csv")).write_bytes(files.chats(2, "Chat id"))
        _send("page", path)


def try_case(way: str, name: str, content: Callable[[], bytes]) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        path = _written(Path(folder, name), content)
        size = {"way": way, "megabytes": round(path.stat().st_size / 1e6, 2)}
        figures: dict[str, Any] = _start(lambda: _capped(way, path))()
    return size | figures


def saves_beside(content: Callable[[], bytes]) -> dict[str, float]:
    """Save a person every 50 ms, from another process, during the start of a table's import."""
    from django.db import transaction

    from callqa.accounts.models import User
    from callqa.calls.models import Call

    with TemporaryDirectory() as folder:
        path = _written(Path(folder, "long.csv"), content)
        result = _start(lambda: _capped("page", path, WATCHED_SECONDS))
        calls, person, waits = Call.objects.count(), User.objects.get(username="admin"), []
        while FORK.active_children():
            began = time.perf_counter()
            with transaction.atomic():
                person.save()
            waits.append(1000 * (time.perf_counter() - began))
            time.sleep(0.05)
    importer = result()
    return {
        "reply_seconds": importer["reply_seconds"],
        "peak_mb": importer["peak_mb"],
        f"calls_after_{WATCHED_SECONDS}_cpu_seconds": Call.objects.count() - calls,
        "saves": len(waits),
        "median_save_ms": round(statistics.median(waits), 1),
        "slowest_save_ms": round(max(waits)),
    }


def _written(path: Path, content: Callable[[], bytes]) -> Path:
    # In a process of its own, or its memory would count towards every later case.
    _start(lambda: path.write_bytes(content()))()
    return path


def _start(work: Callable[[], Any]) -> Callable[[], Any]:
    """Start the work in a copy of this process, and give a function that waits for its result."""
    from django.db import connections

    def send(pipe: Connection) -> None:
        pipe.send(work())

    connections.close_all()
    reader, writer = FORK.Pipe(duplex=False)
    process = FORK.Process(target=send, args=[writer])
    process.start()
    writer.close()
    return lambda: (reader.recv(), process.join())[0]  # type: ignore[func-returns-value]


def _capped(way: str, path: Path, seconds: int = 0) -> dict[str, Any]:
    from callqa.jobs.models import Job, Lane
    from callqa.jobs.worker import run_pending

    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_PROF, seconds or MOST_SECONDS)
    began, replied, said = time.perf_counter(), None, "It ran out of time."
    with suppress(KeyboardInterrupt):
        outcome = _send(way, path)
        replied = round(time.perf_counter() - began, 1)
        run_pending([Lane.SLOW if way in ("labels", "logs") else Lane.IMPORTING])
        said = outcome()
    signal.setitimer(signal.ITIMER_PROF, 0)
    Job.objects.all().delete()
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return {
        "reply_seconds": replied,
        "seconds": round(time.perf_counter() - began, 1),
        "cpu_seconds": round(sum(each.ru_utime + each.ru_stime for each in used), 1),
        "peak_mb": round(max(each.ru_maxrss for each in used) / 1024),
        "said": said[:150],
    }


def _send(way: str, path: Path) -> Callable[[], str]:
    """Send the file in, and give a function that tells what its sender learns in the end."""
    from django.core.management import call_command
    from django.test import Client
    from django.urls import reverse
    from knox.models import AuthToken

    from callqa.accounts.models import User
    from callqa.intake.models import ImportedFile
    from callqa.live.models import LogImport
    from callqa.rubrics.versions import current_version
    from callqa.tags.models import LabelFile

    if way in ("ingest", "score"):
        output = io.StringIO()
        with suppress(SystemExit):
            call_command(way, path, stdout=output, stderr=output)
        return lambda: " ".join(output.getvalue().split())
    admin = User.objects.get(username="admin")
    token = {"Authorization": f"Token {AuthToken.objects.create(admin)[1]}"}
    client = Client(SERVER_NAME="localhost")
    client.force_login(admin)
    with path.open("rb") as file:
        match way:
            case "page":
                client.post(reverse("intake:upload"), {"files": file})
            case "api":
                client.post("/api/v1/submissions/", {"file": file}, headers=token)
            case "501 files":
                reply = client.post(reverse("intake:upload"), {"files": [file] * 501})
                return lambda: reply["Reason"]
            case "body":
                reply = client.post(
                    "/api/v1/surveys/", file.read(), "application/json", headers=token
                )
                return lambda: reply.text
            case "rubric":
                address = reverse("editor:versions", args=[current_version().series_id])
                error = re.search(
                    r"errorlist.*?<li>(.*?)</li>", client.post(address, {"file": file}).text
                )
                return lambda: error[1] if error else "It was accepted."
            case "labels":
                client.post(reverse("tags:files"), {"file": file})
                return lambda: " ".join(LabelFile.objects.latest("pk").problems[:1])
            case "logs":
                client.post(reverse("live:logs"), {"file": file})
                return lambda: " ".join(LogImport.objects.latest("pk").problems[:1])
    return lambda: ImportedFile.objects.latest("pk").reason or "It was imported."
