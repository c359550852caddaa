"""Customers' answers to surveys, from a table of their own or from a column of another."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from django.template.defaultfilters import pluralize

from callqa.intake.formats import without_suffixes
from callqa.intake.models import Import
from callqa.intake.results import ImportResult, Progress, in_chunks, with_progress
from callqa.outcomes.surveys import SEVERAL_CALLS, WAIT_FOR, Stored, store_surveys, survey_of
from callqa.pacing import with_pauses
from ml.errors import UnreadableFile
from ml.outcomes.surveys import read_surveys

# Each answer may change its call's row in the lists and the reports, and even its rubric.
AT_ONCE = 100


def import_surveys(batch: Import, path: Path, progress: Progress) -> ImportResult:
    read = read_surveys(path, zone=batch.zone, date_order=batch.order_of_dates)
    problems, waiting = list(read.problems), 0
    counts: Counter[Stored] = Counter()
    for chunk in with_pauses(in_chunks(with_progress(read.records, progress), AT_ONCE)):
        surveys = [
            survey_of(each.answer, each.answered_at, each.call_id, without_suffixes(each.file_name))
            for each in chunk
        ]
        for response, survey, stored in zip(chunk, surveys, store_surveys(surveys), strict=True):
            counts[stored] += 1
            waiting += stored is Stored.NEW and survey.call_id is None
            if stored is Stored.AMBIGUOUS:
                problems.append(UnreadableFile(SEVERAL_CALLS, location=f"row {response.row}"))
    doubts = list(read.doubts)
    if waiting:
        doubts.append(
            f"No call was found for {waiting:,} answer{pluralize(waiting)}. An answer waits"
            f" {WAIT_FOR.days} days for its call. If the calls are here, check that the table has"
            " the same ids as CallQA."
        )
    count = counts.total() - counts[Stored.AMBIGUOUS]
    return ImportResult("survey answer", count, counts[Stored.NEW], problems, doubts=doubts)


def with_surveys(gave: ImportResult, batch: Import, path: Path, progress: Progress) -> ImportResult:
    """Import the survey columns of a table of another kind, and add that to what it gave."""
    try:
        surveys = import_surveys(batch, path, progress)
    except UnreadableFile as error:
        return replace(
            gave, doubts=[*gave.doubts, f"No survey was read. {error.naming('The table')}"]
        )
    notes = [f"It also gave {surveys.summary()}", *surveys.doubts]
    notes += [problem.naming("A survey answer") for problem in surveys.problems[:1]]
    return replace(gave, doubts=[*gave.doubts, *notes])
