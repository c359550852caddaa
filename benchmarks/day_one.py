"""The starter rubric with no reviews, on whole calls that nothing was trained or tuned on.

It runs on the calls in `benchmarks/calls`, and on every other folder of transcripts with a
`labels.json` in the data folder. The keys are over all of those together. Beside the product it
runs the same rubric with no reader, where phrases and sentence models answer alone, and the trivial
baseline that answers yes to everything. `stc3`, `maia` and `long-call` are used if they are there.
"""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import Any

import django
from sklearn.metrics import roc_auc_score

from benchmarks.support import read_calls, speech_runs
from benchmarks.support.read_calls import TestCall
from benchmarks.support.summaries import summary_figures
from benchmarks.support.table import print_table
from ml.assess import Models, assess
from ml.assessment import NO, UNSURE, YES, Answer, Assessment, Findings, Method, Risk
from ml.dialogue import Dialogue
from ml.judge.local import LocalReader
from ml.patterns.heads import UNSOLVED
from ml.reader.alerts import SELF_HARM
from ml.reader.detection import SIGNAL_PREFIX
from ml.reader.heads import Heads
from ml.reader.reading import DEFAULT_MODEL
from ml.reader.states import states_of_call
from ml.rubric.file import read_rubric
from ml.rubric.form import AutoFail, Rubric
from ml.speech.recording import Recording
from ml.speech.transcriber import default_cache, load_transcriber

RUBRIC = read_rubric((read_calls.FIXTURES / "rubrics" / "support.yaml").read_text(encoding="utf-8"))
RESOLVED_RANK = {NO: 0, YES: 2}

System = Callable[[Dialogue], Assessment]


def run(data: Path) -> dict[str, Any]:
    figures: dict[str, Any] = _cost(data)
    systems = _systems()
    paths = [Path(__file__).with_name("calls") / "labels.json"]
    paths += [p for pattern in ("", "*/", "*/*/") for p in data.glob(f"{pattern}labels.json")]
    sets = {str(path.parent): read_calls.calls_in(path) for path in paths}
    every = [call for calls in sets.values() for call in calls]
    found = {name: {id(c): system(c.dialogue) for c in every} for name, system in systems.items()}
    for title, calls in ({"All calls": every} | (sets if len(sets) > 1 else {})).items():
        rows = {name: _figures(calls, [own[id(c)] for c in calls]) for name, own in found.items()}
        _print(f"{title}: {len(calls)}", rows)
        figures = figures | rows["CallQA"] if calls is every else figures | {title: rows["CallQA"]}
    if with_mood := [call for call in every if call.mood]:
        rows = summary_figures(with_mood, read_calls.cached_reader())
        _print(f"Mood and reason: {len(with_mood)}", rows)
        figures |= rows["CallQA"]
    if (stc3 := data / "stc3" / "dialogues.jsonl").exists():
        chats = read_calls.stc3_chats(stc3)
        rows = {name: _solved(system, chats) for name, system in systems.items()}
        _print(f"STC-3 (Zeng et al.): {len(chats)}", rows)
        figures |= rows["CallQA"]
    if polite := [
        c for path in data.glob("maia/*.csv") for c in read_calls.polite_maia_chats(path)
    ]:
        rows = {name: _false_alarms(system, polite) for name, system in systems.items()}
        _print(f"MAIA (Mendonça et al.): {len(polite)}", rows)
        figures |= rows["CallQA"]
    return figures


def _systems() -> dict[str, System]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "callqa.settings")
    django.setup()
    from callqa.scoring.files import starter_models

    models: Models = starter_models(RUBRIC, lambda share: None)
    reader, bare = read_calls.cached_reader(), _without_reader(RUBRIC)

    def product(dialogue: Dialogue) -> Assessment:
        return assess(dialogue, RUBRIC, models, reading=reader.read(dialogue, [])[0])

    answers = {criterion.key: Answer(YES, Method.RULE) for criterion in RUBRIC.criteria}
    all_yes = Assessment(Findings(answers, (), {}, 100), 100, 1, (), Risk(0))
    return {
        "CallQA": product,
        "Without the reader": lambda dialogue: _with_auto_fails(assess(dialogue, bare, models)),
        "Always yes": lambda dialogue: all_yes,
    }


def _without_reader(rubric: Rubric) -> Rubric:
    """The rubric with nothing that waits for a reading, so that finding nothing is a pass."""
    nothing = {"regexes": ("never said",), "head": None}
    tags = [
        tag.model_copy(update={"head": None} if tag.phrases or not tag.head else nothing)
        for tag in rubric.tags
    ]
    sections = [
        section.model_copy(
            update={
                "children": tuple(
                    child.model_copy(update={"auto_fail": AutoFail.NONE})
                    for child in getattr(section, "children", ())
                )
            }
        )
        for section in rubric.children
    ]
    text = rubric.model_copy(update={"tags": tuple(tags), "children": tuple(sections)})
    # Without a reader, the customer's last words are all that tell how a call ended.
    rule = "(unresolved and not satisfied after unresolved)"
    return Rubric.model_validate_json(
        text.model_dump_json()
        .replace(f" {UNSOLVED})", f" {rule})")
        .replace(f'not {UNSOLVED}"', f'not {rule}"')
    )


def _with_auto_fails(found: Assessment) -> Assessment:
    failed = (
        c.key
        for c in RUBRIC.criteria
        if c.auto_fail != AutoFail.NONE and found.findings.answers[c.key].value == NO
    )
    return replace(found, suspected_auto_fails=tuple(failed))


def _figures(calls: Sequence[TestCall], found: Sequence[Assessment]) -> dict[str, float | None]:
    pairs = list(zip(calls, found, strict=True))
    answers = [
        (right, each.findings.answers[key].value)
        for call, each in pairs
        for key, right in call.answers.items()
        if key in each.findings.answers
    ]
    failures = [given for right, given in answers if right == NO]
    others = [given for right, given in answers if right != NO]
    alerts = [({*c.alerts}, {h.tag for h in a.alerts}) for c, a in pairs if c.alerts is not None]
    is_bad = [call.is_bad for call in calls]
    return {
        "auc": _auc(is_bad, [each.risk.value or 0 for each in found]),
        "caught": _share([given == NO for given in failures]),
        "not_passed": _share([given in (NO, UNSURE) for given in failures]),
        "false_fails": _share([given == NO for given in others]),
        "unsure": _share([given == UNSURE for given in others]),
        "accused": _share([bool(a.suspected_auto_fails) for c, a in pairs if not c.is_bad]),
        "alert_recall": _share([key in given for right, given in alerts for key in right]),
        "self_harm_missed": sum(SELF_HARM in right - given for right, given in alerts),
        "false_alerts_a_call": _share([len(given - right) for right, given in alerts]),
        "answers_right": _share([given == right for right, given in answers]),
        "bad_calls_passed": _share([_passes(a) for c, a in pairs if c.is_bad]),
        "good_calls_failed": _share([not _passes(a) for c, a in pairs if not c.is_bad]),
    }


def _passes(found: Assessment) -> bool:
    return found.score is not None and found.score >= RUBRIC.pass_mark


def _solved(system: System, chats: Sequence[tuple[Dialogue, bool]]) -> dict[str, float | None]:
    """The AUC of the probability behind `resolved` and, more coarsely, of its answer."""
    found, truth = [system(chat).findings for chat, _ in chats], [solved for _, solved in chats]
    answers = [each.answers["resolved"].value for each in found]
    ranks = [RESOLVED_RANK.get(answer, 1) for answer in answers]
    key = SIGNAL_PREFIX + UNSOLVED
    chances = [-each.signals.get(key, -rank) for each, rank in zip(found, ranks, strict=True)]
    failed = [answer for answer, solved in zip(answers, truth, strict=True) if not solved]
    return {
        "solved_auc": _auc(truth, chances),
        "solved_answer_auc": _auc(truth, ranks),
        "failed_chats_called_resolved": _share([answer == YES for answer in failed]),
    }


def _false_alarms(system: System, chats: Sequence[Dialogue]) -> dict[str, float | None]:
    found = [system(chat) for chat in chats]
    return {
        "polite_chats_accused": _share([bool(each.suspected_auto_fails) for each in found]),
        "polite_chats_not_listening": _share(
            [each.findings.answers["understands_need"].value == NO for each in found]
        ),
        "polite_chats_self_harm": _share([SELF_HARM in {h.tag for h in a.alerts} for a in found]),
    }


def _cost(data: Path) -> dict[str, float]:
    """Processor time for a natural call, with both models loaded, each in a process of its own."""
    if len(sides := sorted(data.glob("long-call/*.wav"))) != 2:
        return {}
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        dialogue, hearing = processes.submit(_transcribe, sides).result()
        reading, megabytes = processes.submit(_read, dialogue).result()
    figures = {
        "cost": reading / hearing,
        "reading_cpu_seconds": reading,
        "transcribing_cpu_seconds": hearing,
        "call_seconds": dialogue.duration or 0,
        "reader_peak_gb": megabytes / 2**10,
    }
    print_table(("Cost", ""), figures.items())
    return figures


def _transcribe(sides: Sequence[Path]) -> tuple[Dialogue, float]:
    transcriber = load_transcriber(speech_runs.MODEL, default_cache(), speech_runs.THREADS)
    list(transcriber.transcribe([Recording((read_calls.FIXTURES / "demo/recordings/short.opus",))]))
    start = time.process_time()
    ((_, dialogue),) = transcriber.transcribe([Recording(tuple(sides), "left")])
    assert isinstance(dialogue, Dialogue)
    return dialogue, time.process_time() - start


def _read(dialogue: Dialogue) -> tuple[float, float]:
    from ml.reader.model import LanguageModel

    model = LanguageModel(DEFAULT_MODEL)
    reader = LocalReader(lambda call: states_of_call(model, call), Heads.load(read_calls.HEADS))
    # The model is loaded by its first use.
    reader.read(replace(dialogue, utterances=dialogue.utterances[:1]), [])
    start = time.process_time()
    reader.read(dialogue, [])
    return time.process_time() - start, speech_runs.peak_megabytes()


def _auc(truth: Sequence[bool], scores: Sequence[float]) -> float | None:
    return float(roc_auc_score(truth, scores)) if len(set(truth)) == 2 else None


def _share(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def _print(title: str, rows: dict[str, dict[str, float | None]]) -> None:
    keys = next(iter(rows.values()))
    print_table((title, *rows), ([key, *(row[key] for row in rows.values())] for key in keys))
