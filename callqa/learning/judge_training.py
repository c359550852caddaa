"""Distilling: the local judge learns a teacher's and reviewers' answers, and meets the gate.

It takes hours on a processor, so it gives way to other work and then goes on where it was.
"""

import json
import time
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from callqa.accounts.models import User
from callqa.calls.dialogues import dialogue_of
from callqa.judge.backends import ORIGIN_FILE, base_model, local_judge, teacher
from callqa.judge.backlog import is_other_work_waiting
from callqa.judge.distilling import UNFINISHED, Example, ask_teacher, examples, go_on_later
from callqa.learning.gate import Candidate, Figure, Progress, TooLittle, is_held_out
from callqa.learning.runs import attempt
from callqa.trained.forgetting import withdrawals_from
from callqa.trained.models import ModelKind
from ml.judge import tuning
from ml.judge.adapter import RANK
from ml.judge.judgement import question_digest
from ml.judge.local import Learned, chances_of
from ml.judge.reader import Reader, reader_named
from ml.judge.trust import macro_f1
from ml.judge.tuning import Lesson
from ml.reader.lines import readable_lines

FEWEST_ANSWERS = 20
FEWEST_CALLS_TO_TEST = 5
TURN_SECONDS = 300
REVIEWER_WEIGHT = 3.0
# For each question. Reading takes most of a run's time, so further calls teach by their wording.
MOST_CALLS_READ = 500


class _TurnIsOver(Exception):
    pass


def distil(progress: Progress, until: datetime, by: User | None = None) -> None:
    """Train the local judge for one turn, then queue the next turn or test the result.

    It learns from what was there at `until`, so that each turn finds the same examples.
    """
    end = time.monotonic() + TURN_SECONDS

    def step(share: float, doing: str) -> None:
        progress(share, doing)
        if time.monotonic() > end or is_other_work_waiting():
            raise _TurnIsOver

    with UNFINISHED.workspace() as folder:
        try:
            ask_teacher(until, lambda share: step(0.3 * share, "Asking the teacher"))
            withdrawals = withdrawals_from(ModelKind.JUDGE)
            found = examples(until)
            learned = _tuned(found, folder, step)
        except _TurnIsOver:
            go_on_later(until, by)
            return
        progress(0.98, "Comparing it with the judge in use")
        attempt(
            ModelKind.JUDGE,
            lambda _: _candidate(found, learned, folder),
            progress,
            by,
            withdrawals=withdrawals,
        )
    UNFINISHED.delete_folder()


def _tuned(found: Sequence[Example], folder: Path, step: Progress) -> Learned | None:
    learning = [example for example in found if not is_held_out(example.call.pk)]
    if sum(len(example.answers) for example in learning) < FEWEST_ANSWERS:
        return None
    reader, lessons, met = reader_named(base_model()), list[Lesson](), Counter[str]()
    first = sorted(found, key=lambda e: (not any(a.is_reviewers for a in e.answers), -e.call.pk))
    for done, example in enumerate(first, 1):
        if is_held_out(example.call.pk):
            # Read now, while the run can still give way, for the gate to find later.
            _lessons(example, reader, folder)
        else:
            asked = [question_digest(answer.criterion) for answer in example.answers]
            met.update(asked)
            is_read = any(met[digest] <= MOST_CALLS_READ for digest in asked)
            lessons += _lessons(example, reader if is_read else None, folder)
        step(0.3 + 0.4 * done / len(found), f"Reading call {done:,} of {len(found):,}")
    return tuning.tune(reader, lessons, folder, lambda s: step(0.7 + 0.28 * s, "Tuning"))


def _lessons(example: Example, reader: Reader | None, folder: Path) -> list[Lesson]:
    lines = readable_lines(dialogue_of(example.call, list(example.call.utterances.all())))
    criteria = [answer.criterion for answer in example.answers]
    reading = tuning.stored_reading(reader, lines, criteria, folder) if reader else None
    return [
        Lesson(
            lines, reading, a.criterion, a.value, a.met, REVIEWER_WEIGHT if a.is_reviewers else 1
        )
        for a in example.answers
    ]


def _candidate(found: Sequence[Example], learned: Learned | None, folder: Path) -> Candidate:
    learning = [example for example in found if not is_held_out(example.call.pk)]
    answers = [answer for example in learning for answer in example.answers]
    if learned is None:
        raise TooLittle(
            f"The judge needs {FEWEST_ANSWERS} answers to its questions from reviewers or a"
            f" teacher, besides those held out. It has {len(answers)}."
        )
    held_out = [example for example in found if is_held_out(example.call.pk)]
    data = {
        "reviewers' answers": sum(answer.is_reviewers for answer in answers),
        "teacher's answers": sum(not answer.is_reviewers for answer in answers),
        "calls held out": len(held_out),
    }
    server = teacher()
    settings = {
        "model": base_model(),
        "teacher": server.name if server else "none",
        "LoRA rank": RANK,
        "learning rate": tuning.LEARNING_RATE,
    }

    def save(target: Path) -> None:
        learned.save(target)
        origin = {"model": base_model(), "calls": [example.call.pk for example in learning]}
        (target / ORIGIN_FILE).write_text(json.dumps(origin), encoding="utf-8")

    calls = [example.call.pk for example in learning]
    return Candidate(data, settings, _figures(held_out, learned, folder), save, calls)


def _figures(held_out: Sequence[Example], learned: Learned, folder: Path) -> list[Figure]:
    """Measure the current and the new judge on held-out calls. Empty if there are too few.

    They are measured against reviewers. The teacher stands in only while too few of the reviewers'
    calls are held out.
    """
    rivals = (local_judge().parts(), (reader_named(base_model()), learned))
    for by_reviewers, whose in ((True, "reviewers"), (False, "the teacher")):
        tested = [e for e in held_out if any(a.is_reviewers == by_reviewers for a in e.answers)]
        if len(tested) >= FEWEST_CALLS_TO_TEST:
            old, new = (_agreement(*rival, tested, by_reviewers, folder) for rival in rivals)
            return [Figure(f"Macro-F1 against {whose}", old, new, len(tested))]
    return []


def _agreement(
    reader: Reader,
    learned: Learned,
    tested: Sequence[Example],
    by_reviewers: bool,
    folder: Path,
) -> float:
    lessons = [
        lesson
        for example in tested
        for lesson, answer in zip(_lessons(example, reader, folder), example.answers, strict=True)
        if answer.is_reviewers == by_reviewers
    ]
    given = []
    found = tuning.log_odds_of(reader, lessons, learned.adapter)
    for lesson, odds in zip(lessons, found, strict=True):
        leaning = learned.precedents.leaning(lesson.criterion, lesson.lines)
        option = lesson.criterion.options[int(chances_of(lesson.criterion, odds, leaning).argmax())]
        given.append((lesson.criterion.key, option.key))
    return macro_f1([(lesson.criterion.key, lesson.value) for lesson in lessons], given)
