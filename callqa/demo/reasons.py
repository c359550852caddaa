"""The reasons are discovered as in any centre. A recent outage makes one of them rise."""

from dataclasses import replace

from callqa.demo.cast import Cast
from callqa.demo.script_book import ScriptBook
from callqa.jobs.queue import enqueue

OUTAGE_DAYS = 5
OUTAGE = "No internet"


def during_outage(book: ScriptBook) -> ScriptBook:
    """The scripts of days on which one line of business hears of nothing else."""
    scenarios = {
        line: tuple(each for each in scripts if each.topic == OUTAGE) or scripts
        for line, scripts in book.scenarios.items()
    }
    return replace(book, scenarios=scenarios)


def seed(cast: Cast) -> None:
    # It takes seconds, so it goes ahead of the training.
    enqueue("reasons.discover", priority=3)
