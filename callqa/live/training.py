"""Candidate early-warning models: for bots from their logs, and for agents from reviews."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from callqa.accounts.models import User
from callqa.calls.dialogues import dialogue_of
from callqa.calls.models import Utterance
from callqa.learning.gate import (
    Candidate,
    Figure,
    Progress,
    TooLittle,
    folds_of,
    half_of,
    is_held_out,
)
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
from ml.escalation.warning import EarlyWarning
from ml.sampling.estimates import MIN_FOR_CUTOFF, cutoff, review_weights

# The newest of each, which bounds a run's time however long the history.
MAX_LOGS = 100_000
MAX_REVIEWS = 3000
GATED_TURNS = (1, 3, 5, 8, 12)
FEWEST_HELD_OUT_OF_EACH = 5
# With fewer of either outcome held out, the gate cross-validates.
ENOUGH_HELD_OUT_OF_EACH = 20
FOLDS = 3
# The ids of the dialogues that a version learned from. A bot's logs are not calls, so they cannot
# be its `lessons`.
LEARNED_FILE = "learned-from.json"

# Whether some dialogues failed, and their risks by turn from the rival and from the candidate.
Test = tuple[Flags, Floats, Floats]


def train(kind: ModelKind, progress: Progress, by: User | None = None) -> Run:
    return attempt(kind, _for_bots if kind == ModelKind.BOT_WARNING else _for_agents, progress, by)


def _for_bots(progress: Progress) -> Candidate:
    rows = models.Log.objects.order_by("-pk").values_list("key", "turns", "outcome")[:MAX_LOGS]
    logs = [
        Log(key, [Turn(**fields) for fields in turns], Outcome(outcome))
        for key, turns, outcome in rows.iterator()
    ]
    scheme = Scheme(models.BusinessModel.current().scheme)
    candidate = _candidate(logs, scheme, progress, {})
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
    # People mostly review risky calls. Unweighted, every call would look as likely to be bad.
    ids = (str(review.call_id) for review in reviews)
    weights = dict(zip(ids, review_weights(samples).tolist(), strict=True))
    return _candidate(logs, Scheme.L1, progress, weights)


def _candidate(
    logs: Sequence[Log], scheme: Scheme, progress: Progress, weights: Mapping[str, float]
) -> Candidate:
    learning = [log for log in logs if not is_held_out(log.id)]
    held_out = [log for log in logs if is_held_out(log.id)]
    rubric = current_version().rubric

    def failed(own: Sequence[Log]) -> list[bool]:
        return [scheme.escalates(log.outcome) for log in own]

    def learn(own: Sequence[Log], on_turn: Callable[[int], object]) -> EarlyWarning | None:
        dialogues, counts = [log.turns for log in own], [weights.get(log.id, 1) for log in own]
        return train_warning(dialogues, failed(own), rubric.tags, rubric.terms, on_turn, counts)

    failures = sum(failed(learning))
    model = learn(
        learning, lambda turn: progress(0.8 * (turn - 1) / TURNS, f"Learning rules for turn {turn}")
    )
    if model is None or not any(each.rules for each in model.by_turn):
        raise TooLittle(
            f"No rule tells the {failures:,} dialogues that failed from the"
            f" {len(learning) - failures:,} that did not. It takes {FEWEST_OF_EACH} of each at the"
            " very least, besides those held out, and usually some dozens."
        )
    progress(0.8, "Trying the rules on held-out dialogues")
    risks, chooses = _risks(model, held_out), [not half_of(log.id) for log in held_out]
    trial = Trial.of(held_out, risks[:, : len(model.by_turn)], scheme, chooses)
    data = {"dialogues": len(learning), "that failed": failures, "held out": len(held_out)}
    settings = {"rules for each turn": ", ".join(str(len(each.rules)) for each in model.by_turn)}

    def compare(rival: ModelVersion | None) -> list[Figure]:
        before = load_warning(rival.folder) if rival else None
        tests = [(trial.failed, _risks(before, held_out), risks)]
        is_scarce = _fewest(trial.failed) < ENOUGH_HELD_OUT_OF_EACH
        for fold in folds_of(_unseen_by(rival, learning), FOLDS) if is_scarce else ():
            # The held-out dialogues make up for most of the fold.
            rest = [log for log in logs if log.id not in fold]
            if stand_in := learn(rest, lambda _: progress(0.9, "Cross-validating the rules")):
                own = [log for log in learning if log.id in fold]
                tests.append((np.array(failed(own)), _risks(before, own), _risks(stand_in, own)))
        return [figure for turn in GATED_TURNS if (figure := _figure(turn, tests))]

    def save(folder: Path) -> None:
        model.save(folder)
        trial.save(folder)
        ids = json.dumps([log.id for log in learning])
        (folder / LEARNED_FILE).write_text(ids, encoding="utf-8")

    return Candidate(data, settings, compare, save)


def _unseen_by(rival: ModelVersion | None, logs: Sequence[Log]) -> set[str]:
    ids = {log.id for log in logs}
    if rival is None:
        return ids
    listed = rival.folder / LEARNED_FILE
    # A version that lists nothing may have learned from any of them.
    return ids.difference(json.loads(listed.read_bytes())) if listed.exists() else set()


def _risks(model: EarlyWarning | None, logs: Sequence[Log]) -> Floats:
    """By dialogue and turn. Without a model, all are alike."""
    if model is None:
        return np.zeros((len(logs), TURNS))
    return risks_by_turn(model, [log.turns for log in logs], TURNS)


def _fewest(failed: Flags) -> int:
    return int(min(failed.sum(), (~failed).sum()))


def _figure(turn: int, tests: Sequence[Test]) -> Figure | None:
    """Only dialogues of one test are paired, since each stand-in has a level of risk of its own."""
    tested, pairs, orders = [], [], []
    for failed, before, after in tests:
        going = ~np.isnan(after[:, turn - 1])
        if _fewest(labels := failed[going]):
            tested += labels.tolist()
            pairs.append(labels.sum() * (~labels).sum())
            orders.append([roc_auc_score(labels, r[going, turn - 1]) for r in (before, after)])
    if _fewest(np.array(tested, bool)) < FEWEST_HELD_OUT_OF_EACH:
        return None
    old, new = np.average(orders, axis=0, weights=pairs).tolist()
    title = f"Pairs of calls put in the right order at turn {turn}"
    return Figure(title, old, new, len(tested), in_turn=len(tests) > 1)
