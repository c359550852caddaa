"""The local judge on STAR, in the four set-ups of Ingle et al. 2024, table 2, and what it costs.

The participants' answers stand in for the teacher. Questions and tested dialogues are each dealt
into folds, and a fold's judge learns from neither of its own. It is tested on its own questions
(unseen), and on its own dialogues with the other questions (seen). `unsure` counts as wrong.
Spare dialogues, which are never tested, fill each fold's lessons up to 2,000; settings were chosen
on those.

CALLQA_JUDGE_MODEL names the model, and CALLQA_JUDGE_PAIRS how many of each question's spare pairs
it reads. The rest teach by their wording alone. Readings and checkpoints stay in the temporary
folder, so a run can be taken up again.
"""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from ml.judge.reader import Reader
from ml.judge.tuning import Lesson, log_odds_of, stored_reading, tune
from sklearn.metrics import roc_auc_score

from benchmarks.support.speech_runs import MODEL as SPEECH_MODEL
from benchmarks.support.speech_runs import THREADS
from benchmarks.support.star import Pair, balanced_pairs
from benchmarks.support.table import print_table
from ml.assessment import YES
from ml.dialogue import Dialogue
from ml.judge.local import UNTUNED, Learned, LocalJudge, chances_of, evidence_for, judgement_from
from ml.judge.trust import macro_f1
from ml.reader.lines import readable_lines
from ml.reader.reading import DEFAULT_MODEL
from ml.rubric.form import Criterion
from ml.speech.recording import Recording
from ml.speech.transcriber import default_cache, load_transcriber

MODEL = os.environ.get("CALLQA_JUDGE_MODEL") or DEFAULT_MODEL
SPARE_PAIRS_READ = int(os.environ.get("CALLQA_JUDGE_PAIRS", "30"))
MOST_OF_AN_ANSWER = 20
FEWEST_PAIRS_TO_TEST = 20
MOST_LESSONS = 2000
FOLDS = 3
FOLDER = Path(tempfile.gettempdir(), "callqa-judge-benchmark")


@dataclass(frozen=True)
class Case:
    pair: Pair
    lesson: Lesson
    evidence: list[tuple[int, ...]]
    # None for a question that is never tested.
    question_fold: int | None


@dataclass(frozen=True)
class Outcome:
    question: str
    right: str
    given: str
    chance_of_yes: float


def run(data: Path) -> dict[str, Any]:
    reader = Reader(MODEL)
    pairs, spare = balanced_pairs(data, MOST_OF_AN_ANSWER)
    planned, bare = _cases(reader, pairs)
    more = _spare_lessons(reader, spare)
    results = {}
    for name, cases in (("no plan", bare), ("plan", planned)):
        tested = [case for case in cases if case.question_fold is not None]
        results[name] = _outcomes(reader, tested, UNTUNED)
    for name, cases, lessons in (
        ("tuned with plan", planned, more),
        ("tuned without", bare, [*map(_without_plan, more)]),
    ):
        results[f"{name}, unseen"], results[f"{name}, seen"] = _tuned(reader, cases, lessons)

    rows = {name: _figures(outcomes) for name, outcomes in results.items()}
    print(f"{MODEL} on STAR (Mosig, Mehri and Kober), answered by its participants.\n")
    print_table(["", *rows["plan"]], ([name, *row.values()] for name, row in rows.items()))
    by_question = {
        key: [_macro_f1([o for o in each if o.question == key]) for each in results.values()]
        for key in dict.fromkeys(outcome.question for outcome in results["plan"])
    }
    print_table(["", "pairs", *rows], ([k, len(pairs[k]), *f] for k, f in by_question.items()))
    five = [own[0].criterion for own in pairs.values() if own][:5]
    summary = {
        "macro_f1_unseen": rows["tuned with plan, unseen"]["macro_f1"],
        "macro_f1_seen": rows["tuned with plan, seen"]["macro_f1"],
    } | _cost(data, LocalJudge(reader), five)
    print_table(["", "value"], summary.items())
    return {**summary, "model": MODEL, "set_ups": rows}


def _cases(reader: Reader, pairs: dict[str, list[Pair]]) -> tuple[list[Case], list[Case]]:
    """Each pair with its plan and without. One reading serves both."""
    FOLDER.mkdir(exist_ok=True)
    tested = [key for key, own in pairs.items() if len(own) >= FEWEST_PAIRS_TO_TEST]
    folds = {key: at % FOLDS for at, key in enumerate(sorted(tested, key=lambda k: -len(pairs[k])))}
    planned, bare = [], []
    for key, own in pairs.items():
        for pair in own:
            lesson = _lesson(pair, reader)
            alone = _without_plan(lesson)
            for_plan, for_question = evidence_for([pair.criterion, alone.criterion], lesson.lines)
            planned.append(Case(pair, lesson, for_plan, folds.get(key)))
            bare.append(Case(pair, alone, for_question, folds.get(key)))
    return planned, bare


def _spare_lessons(reader: Reader, spare: dict[str, list[Pair]]) -> list[Lesson]:
    """A "yes" and a "no" from each question in turn, so that any first part is balanced."""
    placed = [(at, pair) for own in spare.values() for at, pair in enumerate(own[:MOST_LESSONS])]
    placed.sort(key=lambda each: each[0] // 2)
    return [_lesson(pair, reader if at < SPARE_PAIRS_READ else None) for at, pair in placed]


def _lesson(pair: Pair, reader: Reader | None) -> Lesson:
    lines = readable_lines(pair.dialogue)
    reading = stored_reading(reader, lines, [pair.criterion], FOLDER) if reader else None
    return Lesson(lines, reading, pair.criterion, pair.value)


def _without_plan(lesson: Lesson) -> Lesson:
    return replace(lesson, criterion=lesson.criterion.model_copy(update={"plan": ()}))


def _tuned(
    reader: Reader, cases: Sequence[Case], spare: Sequence[Lesson]
) -> tuple[list[Outcome], list[Outcome]]:
    unseen, seen = [], []
    for fold in range(FOLDS):
        hidden = {case.pair.criterion.key for case in cases if case.question_fold == fold}
        learning = [c for c in cases if c.question_fold != fold and c.pair.id % FOLDS != fold]
        lessons = [case.lesson for case in learning]
        lessons += (lesson for lesson in spare if lesson.criterion.key not in hidden)
        del lessons[MOST_LESSONS:]
        read = sum(lesson.reading is not None for lesson in lessons)
        print(f"Tuning on {len(lessons):,} pairs, of which the model reads {read:,}.", flush=True)
        learned = tune(reader, lessons, FOLDER)
        met = {case.pair.id for case in learning}
        new = [c for c in cases if c.question_fold is not None and c.pair.id not in met]
        unseen += _outcomes(reader, [c for c in new if c.question_fold == fold], learned)
        seen += _outcomes(reader, [c for c in new if c.question_fold != fold], learned)
    return unseen, seen


def _outcomes(reader: Reader, cases: Sequence[Case], learned: Learned) -> list[Outcome]:
    outcomes = []
    found = log_odds_of(reader, [case.lesson for case in cases], learned.adapter)
    for case, odds in zip(cases, found, strict=True):
        criterion = case.lesson.criterion
        leaning = learned.precedents.leaning(criterion, case.lesson.lines)
        given = judgement_from(criterion, odds, leaning, case.evidence).value
        chance = float(chances_of(criterion, odds, leaning)[0])
        outcomes.append(Outcome(criterion.key, case.pair.value, given, chance))
    return outcomes


def _macro_f1(outcomes: Sequence[Outcome]) -> float:
    return macro_f1([o.right for o in outcomes], [o.given for o in outcomes])


def _figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    draws = np.random.default_rng(0).integers(len(outcomes), size=(300, len(outcomes)))
    low, high = np.quantile([_macro_f1([outcomes[at] for at in d]) for d in draws], [0.025, 0.975])
    auc = roc_auc_score([o.right == YES for o in outcomes], [o.chance_of_yes for o in outcomes])
    figures = {"macro_f1": _macro_f1(outcomes), "low": low, "high": high, "auc": auc}
    return {"pairs": len(outcomes)} | {name: float(value) for name, value in figures.items()}


def _cost(data: Path, judge: LocalJudge, five: Sequence[Criterion]) -> dict[str, float]:
    """Processor time with both models already loaded, where there are recordings to time."""
    recordings = [Recording((path,)) for path in sorted(data.glob("harper-valley/*.stereo.wav"))]
    if not recordings:
        return {}
    transcriber = load_transcriber(SPEECH_MODEL, default_cache(), THREADS)
    list(transcriber.transcribe(recordings[:1]))
    heard: list[object] = []
    speech = _seconds(lambda: heard.extend(each for _, each in transcriber.transcribe(recordings)))
    dialogues = [each for each in heard if isinstance(each, Dialogue)]
    judging = _seconds(lambda: [judge.judge(dialogue, five) for dialogue in dialogues])
    minutes = sum(dialogue.duration or 0 for dialogue in dialogues) / 60
    return {
        "five_questions_cpu_seconds_a_minute": judging / minutes,
        "transcribing_cpu_seconds_a_minute": speech / minutes,
        "five_questions_over_transcribing": judging / speech,
    }


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
