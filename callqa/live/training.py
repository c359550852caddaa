"""Candidate early-warning models: for bots from their logs, and for agents from reviews."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from callqa.accounts.models import User
from callqa.calls.dialogues import dialogue_of
from callqa.calls.models import Utterance
from callqa.learning.gate import Candidate, Figure, Progress, TooLittle, half_of, is_held_out
from callqa.learning.models import Run
from callqa.learning.runs import attempt
from callqa.learning.submitted import comparable, latest_reviews
from callqa.live import models
from callqa.live.forecasts import load_warning
from callqa.rubrics.versions import current_version
from callqa.trained.models import ModelKind, ModelVersion
from ml.escalation.conditions import Flags, Floats
from ml.escalation.revenue import Trial
from ml.escalation.training import FEWEST_OF_EACH, TURNS, risks_by_turn, train_warning
from ml.escalation.turns import Log, Outcome, Scheme, Turn, turns_of
from ml.sampling.estimates import MIN_FOR_CUTOFF, cutoff

# The newest of each, which bounds a run's time however long the history.
MAX_LOGS = 100_000
MAX_REVIEWS = 3000
GATED_TURNS = (1, 3, 5, 8, 12)
FEWEST_HELD_OUT_OF_EACH = 5


def train(kind: ModelKind, progress: Progress, by: User | None = None) -> Run:
    return attempt(kind, _for_bots if kind == ModelKind.BOT_WARNING else _for_agents, progress, by)


def _for_bots(progress: Progress) -> Candidate:
    rows = models.Log.objects.order_by("-pk").values_list("key", "turns", "outcome")[:MAX_LOGS]
    logs = [
        Log(key, [Turn(**fields) for fields in turns], Outcome(outcome))
        for key, turns, outcome in rows.iterator()
    ]
    scheme = Scheme(models.BusinessModel.current().scheme)
    candidate = _candidate(logs, scheme, progress)
    return replace(candidate, settings={"labelling": scheme.value, **candidate.settings})


def _for_agents(progress: Progress) -> Candidate:
    """Train a candidate early-warning model for agents' calls.

    A call counts as failed if its review put it in the bottom fifth of all calls.
    """
    reviews = list(latest_reviews().exclude(call__agent=None)[:MAX_REVIEWS])
    samples = comparable(reviews)
    if (bottom := cutoff(samples)) is None:
        raise TooLittle(f"It takes {MIN_FOR_CUTOFF} random reviews to tell which calls are bad.")
    said = defaultdict(list)
    for utterance in Utterance.objects.filter(call__in=[review.call_id for review in reviews]):
        said[utterance.call_id].append(utterance)
    logs = [
        Log(str(review.call_id), turns, Outcome.NOT_AUTOMATED if is_bad else Outcome.AUTOMATED)
        for review, sample in zip(reviews, samples, strict=True)
        for is_bad in [bool(bottom.below(sample.score) >= 0.5)]
        if (turns := turns_of(dialogue_of(review.call, said[review.call_id])))
    ]
    return _candidate(logs, Scheme.L1, progress)


def _candidate(logs: Sequence[Log], scheme: Scheme, progress: Progress) -> Candidate:
    learning = [log for log in logs if not is_held_out(log.id)]
    held_out = [log for log in logs if is_held_out(log.id)]
    failed = [scheme.escalates(log.outcome) for log in learning]
    rubric = current_version().rubric
    model = train_warning(
        [log.turns for log in learning],
        failed,
        rubric.tags,
        rubric.terms,
        lambda turn: progress(0.9 * (turn - 1) / TURNS, f"Learning rules for turn {turn}"),
    )
    if model is None or not any(each.rules for each in model.by_turn):
        raise TooLittle(
            f"No rule tells the {sum(failed):,} dialogues that failed from the"
            f" {failed.count(False):,} that did not. It takes {FEWEST_OF_EACH} of each at the very"
            " least, besides those held out, and usually some dozens."
        )
    progress(0.9, "Trying the rules on held-out dialogues")
    dialogues, turns = [log.turns for log in held_out], len(model.by_turn)
    risks = risks_by_turn(model, dialogues, TURNS)
    trial = Trial.of(held_out, risks[:, :turns], scheme, [not half_of(log.id) for log in held_out])
    data = {"dialogues": len(learning), "that failed": sum(failed), "held out": len(held_out)}
    settings = {"rules for each turn": ", ".join(str(len(each.rules)) for each in model.by_turn)}

    def compare(rival: ModelVersion | None) -> list[Figure]:
        before = risks_by_turn(load_warning(rival.folder), dialogues, TURNS) if rival else 0 * risks
        return _figures(trial.failed, before, risks)

    def save(folder: Path) -> None:
        model.save(folder)
        trial.save(folder)

    return Candidate(data, settings, compare, save)


def _figures(failed: Flags, before: Floats, after: Floats) -> list[Figure]:
    figures = []
    for turn in GATED_TURNS:
        going = ~np.isnan(after[:, turn - 1])
        labels = failed[going]
        if min(labels.sum(), (~labels).sum()) >= FEWEST_HELD_OUT_OF_EACH:
            old, new = (float(roc_auc_score(labels, r[going, turn - 1])) for r in (before, after))
            title = f"Pairs of calls put in the right order at turn {turn}"
            figures.append(Figure(title, old, new, len(labels)))
    return figures
