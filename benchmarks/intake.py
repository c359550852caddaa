"""How the cost of `callqa ingest` grows, and what it takes to rescan a large source.

Each run is a process of its own with a fresh data folder. The transcripts are composed here, so
`data` is not read. The baseline only reads and redacts the same files, and stores nothing.
"""

import io
import random
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.support.installation import in_fresh_installation
from benchmarks.support.table import print_table

SMALL, LARGE, KNOWN = 1_000, 10_000, 100_000
LINES = """\
Agent: Good morning, thank you for calling Acme, my name is Dana. How can I help you today?
Customer: I was charged {price} dollars twice this month, and I am upset about it.
Agent: I am so sorry about that. Could you confirm your account number for me?
Customer: Yes, it is {account}.
Agent: Thank you. I can see both charges, and I will refund the second one now.
Customer: How long will that take? I have waited {days} days already.
Agent: It will reach you within three days. Is there anything else I can help you with?
Customer: No, that is all. My order was the one with {items} items.
Agent: Thank you for calling, have a nice day."""


def run(data: Path) -> dict[str, Any]:
    runs = {
        "read_and_redact_1000": _in_own_process("baseline", SMALL),
        "ingest_1000": _in_own_process("ingest", SMALL),
        "ingest_10000": _in_own_process("ingest", LARGE),
        "rescan_100000": _in_own_process("rescan", KNOWN),
    }
    headers = ["run", "seconds", "CPU seconds", "peak MB", "files opened"]
    print_table(headers, [[name, *figures.values()] for name, figures in runs.items()])
    small, large = runs["ingest_1000"], runs["ingest_10000"]
    ratios = {f"{key}_ratio": round(large[key] / small[key], 2) for key in large if key != "opened"}
    print(*(f"{name}: {ratio}" for name, ratio in ratios.items()), sep="\n")
    return runs | ratios


def _in_own_process(task: str, count: int) -> Any:
    with TemporaryDirectory() as scratch:
        calls = Path(scratch, "calls")
        return in_fresh_installation(
            f"{__name__}:_task", task, count, calls, CALLQA_SOURCE_ROOTS=scratch
        )


def _write_files(folder: Path, count: int, *, empty: bool) -> None:
    rng = random.Random(0)
    for number in range(count):
        day = folder / f"{number // 1000:03}"
        day.mkdir(parents=True, exist_ok=True)
        values = {"price": number, "account": rng.randrange(10**7, 10**8)}
        text = LINES.format(days=rng.randrange(2, 30), items=rng.randrange(2, 9), **values)
        name = f"20270102-091400_{2025550000 + number}_sales_201.txt"
        (day / name).write_text("" if empty else text)


def _measure(work: Callable[[], object], folder: Path) -> dict[str, float]:
    opened = 0

    def count_opens(event: str, arguments: tuple[Any, ...]) -> None:
        nonlocal opened
        opened += event == "open" and str(arguments[0]).startswith(str(folder))

    sys.addaudithook(count_opens)
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return {
        "seconds": round(time.perf_counter() - wall, 2),
        "cpu_seconds": round(time.process_time() - cpu, 2),
        "peak_mb": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024),
        "opened": opened,
    }


def _task(task: str, count: int, folder: Path) -> dict[str, float]:
    from django.core.management import call_command

    from callqa.calls.models import Call
    from callqa.intake.details import Details
    from callqa.scoring.files import dialogues_in

    _write_files(folder, count, empty=task == "rescan")
    if task == "rescan":
        return _rescan(folder)
    if task == "baseline":
        return _measure(lambda: all(dialogues_in([*folder.glob("*/*")], Details())), folder)
    quiet = io.StringIO()
    figures = _measure(lambda: call_command("ingest", folder, stdout=quiet, stderr=quiet), folder)
    assert Call.objects.count() == count
    return figures


def _rescan(folder: Path) -> dict[str, float]:
    from callqa.calls.models import Source
    from callqa.intake.models import Import, ImportedFile, Outcome
    from callqa.intake.results import in_chunks
    from callqa.intake.sources.collecting import Collection

    source = Source.objects.create(name="Benchmark", location=str(folder), pattern="vicidial")
    first = Collection(source)
    first.find()
    # The rows that a first collection leaves, without the hours that its calls would take.
    batch = Import.objects.create(title="Earlier", source=source)
    for files in in_chunks(first.unread):
        ImportedFile.objects.bulk_create(
            ImportedFile(
                batch=batch, outcome=Outcome.IMPORTED, path_key=f.path_key, stamp=f.entry.stamp
            )
            for f in files
        )
    again = Collection(source)
    figures = _measure(lambda: (again.find(), list(again.take())), folder)  # type: ignore[func-returns-value]
    assert (again.known, again.unread) == (len(first.unread), [])
    return figures
