"""The local judge on STAR, in the four set-ups of Ingle et al. 2024, table 2.

The participants' answers stand in for the teacher. "Unseen" is the judge as it ships, which has
met none of these questions. For "seen", each question's dialogues are dealt into folds, and each
fold is judged with precedents from the others. `unsure` counts as wrong.

CALLQA_JUDGE_PAIRS says how many dialogues of each answer are read for each question. States stay
in the temporary folder, so a run can be taken up again.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.support.read_calls import cached_reader
from benchmarks.support.star import balanced_pairs
from benchmarks.support.table import print_table
from ml.assessment import YES
from ml.judge.decision import chances_of
from ml.judge.precedents import NO_PRECEDENTS, Precedent, Precedents, learn
from ml.judge.trust import macro_f1
from ml.reader.lines import readable_lines
from ml.reader.reading import DEFAULT_MODEL

MOST_OF_AN_ANSWER = int(os.environ.get("CALLQA_JUDGE_PAIRS", "20"))
FOLDS = 10

# A question's key, the right answer, the given one, and the probability of yes.
Outcome = tuple[str, str, str, float]


def run(data: Path) -> dict[str, Any]:
    reader, planned = cached_reader(), []
    for own in balanced_pairs(data, MOST_OF_AN_ANSWER).values():
        for pair in own if len(own) >= MOST_OF_AN_ANSWER else ():
            _, (judgement,) = reader.read(pair.dialogue, [pair.criterion], with_turns=False)
            if judgement.features is not None:
                lines = readable_lines(pair.dialogue)
                planned.append(Precedent(pair.criterion, lines, judgement.features, pair.value))
    results = {}
    for name, cases in (("no plan", [*map(_without_plan, planned)]), ("plan", planned)):
        results[f"unseen, {name}"] = _outcomes(cases, NO_PRECEDENTS)
        results[f"seen, {name}"] = _cross_validated(cases)
    results["always yes"] = [(c.criterion.key, c.value, YES, 1.0) for c in planned]
    rows = {name: _figures(outcomes) for name, outcomes in results.items()}
    print(f"{DEFAULT_MODEL} on STAR (Mosig, Mehri and Kober), answered by its participants.\n")
    print_table(["", *rows["seen, plan"]], ([name, *row.values()] for name, row in rows.items()))
    by_question = (
        [key, *(_macro_f1([o for o in each if o[0] == key]) for each in results.values())]
        for key in dict.fromkeys(case.criterion.key for case in planned)
    )
    print_table(["", *rows], by_question)
    return {
        "macro_f1_unseen": rows["unseen, plan"]["macro_f1"],
        "macro_f1_seen": rows["seen, plan"]["macro_f1"],
        "model": DEFAULT_MODEL,
        "set_ups": rows,
    }


def _without_plan(case: Precedent) -> Precedent:
    criterion = case.criterion.model_copy(update={"plan": ()})
    return replace(case, criterion=criterion, features=case.features[:1])


def _cross_validated(cases: Sequence[Precedent]) -> list[Outcome]:
    # A question's pairs alternate between yes and no, so taking two at a time keeps folds balanced.
    folds = defaultdict(list)
    for at, case in enumerate(cases):
        folds[at // 2 % FOLDS].append(case)
    return [
        outcome
        for fold, tested in folds.items()
        for outcome in _outcomes(tested, learn(c for f in folds if f != fold for c in folds[f]))
    ]


def _outcomes(cases: Sequence[Precedent], precedents: Precedents) -> list[Outcome]:
    outcomes = []
    for case in cases:
        chances = chances_of(case.criterion, case.features, case.lines, precedents)
        given = case.criterion.options[int(chances.argmax())].key
        outcomes.append((case.criterion.key, case.value, given, float(chances[0])))
    return outcomes


def _macro_f1(outcomes: Sequence[Outcome]) -> float:
    return macro_f1([o[1] for o in outcomes], [o[2] for o in outcomes])


def _figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    draws = np.random.default_rng(0).integers(len(outcomes), size=(300, len(outcomes)))
    low, high = np.quantile([_macro_f1([outcomes[at] for at in d]) for d in draws], [0.025, 0.975])
    auc = roc_auc_score([o[1] == YES for o in outcomes], [o[3] for o in outcomes])
    figures = {"macro_f1": _macro_f1(outcomes), "low": low, "high": high, "auc": auc}
    return {"pairs": len(outcomes)} | {name: float(value) for name, value in figures.items()}
