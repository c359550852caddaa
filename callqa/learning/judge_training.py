"""Distilling: the local judge learns a teacher's and reviewers' answers, and meets the gate.

Asking the teacher and reading calls can take hours, so it gives way to other work in between.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from django.db.models import Max

from callqa.accounts.models import User
from callqa.calls.dialogues import dialogue_of
from callqa.judge.backends import ORIGIN_FILE, Local, current_judge, local_judge, teacher
from callqa.judge.backlog import should_give_way
from callqa.judge.distilling import Example, ask_teacher, examples, go_on_later
from callqa.judge.models import Opinion
from callqa.judge.opinions import ask, with_features
from callqa.learning.gate import Candidate, Figure, Progress, TooLittle, folds_against, is_held_out
from callqa.learning.runs import attempt
from callqa.trained.forgetting import withdrawals_from
from callqa.trained.models import ModelKind, ModelVersion
from ml.judge.checks import WithOffsets
from ml.judge.decision import chances_of
from ml.judge.judgement import question_digest
from ml.judge.precedents import Precedent, Precedents, learn
from ml.judge.trust import macro_f1
from ml.reader.lines import readable_lines

FEWEST_ANSWERS = 20
FEWEST_CALLS_TO_TEST = 5
# With fewer calls held out, the gate cross-validates.
ENOUGH_HELD_OUT = 30
FOLDS = 5
TURN_SECONDS = 300
REVIEWER_WEIGHT = 3.0

# One call's answers, and a candidate that did not learn from them.
Test = tuple[list[Precedent], Precedents]


class _TurnIsOver(Exception):
    pass


def distil(progress: Progress, until: datetime, by: User | None = None) -> None:
    """Learn from what was there at `until`, so that each turn finds the same answers."""
    end, judge = time.monotonic() + TURN_SECONDS, local_judge()
    newest = Opinion.objects.aggregate(newest=Max("pk", default=0))["newest"]

    def step(share: float, doing: str) -> None:
        progress(share, doing)
        # Each turn goes over what is stored already. One that ended there would never get further.
        has_advanced = Opinion.objects.filter(pk__gt=newest).exists()
        if has_advanced and (time.monotonic() > end or should_give_way()):
            raise _TurnIsOver

    taught: dict[int, list[Precedent]] = {}
    try:
        ask_teacher(until, lambda share: step(0.4 * share, "Asking the teacher"))
        withdrawals, found = withdrawals_from(ModelKind.JUDGE), examples(until)
        for done, example in enumerate(found, 1):
            taught[example.call.pk] = _precedents(example, judge)
            step(0.4 + 0.55 * done / len(found), f"Reading call {done:,} of {len(found):,}")
    except _TurnIsOver:
        go_on_later(until, by)
        return
    progress(0.95, "Comparing it with the judge in use")
    attempt(
        ModelKind.JUDGE, lambda _: _candidate(taught, judge), progress, by, withdrawals=withdrawals
    )


def _precedents(example: Example, judge: Local) -> list[Precedent]:
    """A call's answers with the local model's features, which are stored once they are read."""
    call, answers = example.call, {question_digest(a.criterion): a for a in example.answers}
    # The local judge's answers are the ones that reviewers see, unless a server is in use.
    is_lesson = judge != current_judge()
    ask(judge, call, {digest: a.criterion for digest, a in answers.items()}, is_lesson)
    lines = readable_lines(dialogue_of(call, list(call.utterances.all())))
    stored = with_features(judge).filter(call=call, question__in=answers)
    features = {
        o.question: o.feature_rows
        for o in stored
        if o.has_features_for(answers[o.question].criterion)
    }
    return [
        Precedent(
            a.criterion, lines, features[d], a.value, REVIEWER_WEIGHT if a.is_reviewers else 1
        )
        for d, a in answers.items()
        if d in features
    ]


def _candidate(taught: dict[int, list[Precedent]], judge: Local) -> Candidate:
    calls = [call for call in taught if not is_held_out(call)]
    learning = [each for call in calls for each in taught[call]]
    if len(learning) < FEWEST_ANSWERS:
        raise TooLittle(
            f"The judge needs {FEWEST_ANSWERS} answers to its questions from reviewers or a"
            f" teacher, besides those held out. It has {len(learning)}."
        )
    learned, server = learn(learning), teacher()
    held_out = [own for call, own in taught.items() if is_held_out(call)]
    reviewers = sum(each.weight == REVIEWER_WEIGHT for each in learning)
    data = {
        "reviewers' answers": reviewers,
        "teacher's answers": len(learning) - reviewers,
        "calls held out": len(held_out),
    }
    settings = {"model": judge.model, "teacher": server.name if server else "none"}

    def save(folder: Path) -> None:
        learned.save(folder)
        origin = {"basis": judge.basis, "calls": calls, "questions": [*learned.weights]}
        (folder / ORIGIN_FILE).write_text(json.dumps(origin), encoding="utf-8")

    def compare(rival: ModelVersion | None) -> list[Figure]:
        folds = folds_against(rival, calls, FOLDS) if len(held_out) < ENOUGH_HELD_OUT else []
        candidate = WithOffsets(learned.weights, judge.offsets())
        tests: list[Test] = [(own, candidate) for own in held_out]
        for fold in folds:
            rest = learn([each for call in calls if call not in fold for each in taught[call]])
            stand_in = WithOffsets(rest.weights, judge.offsets())
            tests += [(taught[call], stand_in) for call in fold]
        return _figures(tests, replace(judge, version=rival).precedents(), bool(folds))

    return Candidate(data, settings, compare, save, calls)


def _figures(tests: Sequence[Test], old: Precedents, in_turn: bool) -> list[Figure]:
    """Compare on reviewers' answers or, while there are too few of those, the teacher's too."""
    reviewed = [([a for a in own if a.weight == REVIEWER_WEIGHT], new) for own, new in tests]
    others = "reviewers and the teacher" if any(own for own, _ in reviewed) else "the teacher"
    for chosen, whose in ((reviewed, "reviewers"), (tests, others)):
        if (calls := sum(bool(own) for own, _ in chosen)) >= FEWEST_CALLS_TO_TEST:
            before, after = _agreement([(own, old) for own, _ in chosen]), _agreement(chosen)
            return [Figure(f"Macro-F1 against {whose}", before, after, calls, in_turn)]
    return []


def _agreement(tests: Sequence[Test]) -> float:
    right, given = [], []
    for answers, precedents in tests:
        for each in answers:
            chances = chances_of(each.criterion, each.features, each.lines, precedents)
            right.append((each.criterion.key, each.value))
            given.append((each.criterion.key, each.criterion.options[int(chances.argmax())].key))
    return macro_f1(right, given)
