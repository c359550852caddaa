"""Training each kind of model, putting it through the gate, and recording what happened."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from importlib import import_module

from django.db import transaction
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import PastScore
from callqa.jobs.errors import explain
from callqa.learning.gate import Candidate, Figure, Progress, TooLittle, gain
from callqa.learning.models import Run
from callqa.locks import Locked, exclusive
from callqa.refusal import Refusal
from callqa.trained.forgetting import mark, withdrawals_from
from callqa.trained.models import ModelKind, ModelVersion, current
from callqa.trained.versions import fallbacks, keep, make_current, use_none

Trainer = Callable[[Progress], Candidate]

# The module that has each kind's `train`, in the order in which one model reads another. They
# are named, not imported, because they load torch.
TRAINERS = {
    ModelKind.READER: "callqa.learning.reader_training",
    ModelKind.SENTENCES: "callqa.learning.sentences.training",
    ModelKind.RANKER: "callqa.learning.ranker_training",
    ModelKind.MOOD: "callqa.learning.mood_training",
}
# The ranker in use is switched off once having none does better by this much.
CLEARLY_BETTER = 0.02


def train(
    kinds: Iterable[ModelKind] = TRAINERS,
    progress: Progress = lambda share, doing: None,
    by: User | None = None,
) -> list[Run]:
    """Train each kind of model, then check the methods against blind reviews.

    Raises `Refusal` while another process is training.
    """
    from callqa.learning.reliability import check_methods

    kinds, runs = list(kinds), list[Run]()

    def overall(share: float, doing: str) -> None:
        progress((len(runs) + share) / len(kinds), doing)

    try:
        with exclusive("training", wait=False):
            for kind in kinds:
                runs.append(attempt(kind, import_module(TRAINERS[kind]).train, overall, by))
    except Locked:
        raise Refusal("The models are being trained already. Wait for that run to end.") from None
    progress(1, "Checking each criterion against blind reviews")
    check_methods()
    return runs


def attempt(
    kind: ModelKind,
    trainer: Trainer,
    progress: Progress,
    by: User | None = None,
    *,
    withdrawals: int | None = None,
) -> Run:
    """Train one candidate, promote it if it passes the gate, and return the recorded run.

    A caller that has already read the calls passes the count of `withdrawals` from before it did.
    """
    run = Run(
        kind=kind,
        started_by=by,
        started_at=timezone.now(),
        against=current(kind),
        past_scores=PastScore.objects.exclude(call=None).count(),
    )
    if withdrawals is None:
        withdrawals = withdrawals_from(kind)
    try:
        _put_through_gate(run, trainer(progress), withdrawals)
    except TooLittle as lack:
        _end(run, Run.Outcome.TOO_LITTLE, f"{lack}{retire_if_marked(kind)}")
    except Exception as error:
        run.version = None
        _end(run, Run.Outcome.FAILED, explain(error))
        raise
    return run


def _put_through_gate(run: Run, candidate: Candidate, withdrawals: int) -> None:
    """Promote the candidate if it is no worse than the best thing that could be used instead."""
    kind, in_use = ModelKind(run.kind), run.against
    run.data, run.settings = dict(candidate.data), dict(candidate.settings)
    rivals = _rivals(kind, in_use)
    tried = {rival: figures for rival in rivals if (figures := candidate.compare(rival))}
    if in_use in rivals and in_use not in tried:
        tried = {}
    best = run.against = min(tried, key=lambda rival: gain(tried[rival]), default=rivals[0])
    figures, name = tried.get(best, ()), f"version {best.number}" if best else "going without"
    run.measured = [asdict(figure) for figure in figures]
    if candidate.objection:
        outcome, reason = Run.Outcome.WORSE, candidate.objection
    elif not figures:
        outcome = Run.Outcome.UNTESTED
        reason = f"There are too few calls yet on which to compare it with {name}."
    elif (better_by := gain(figures)) < 0:
        # The page shows whole percentages, which may be equal.
        how = "worse" if better_by <= -0.01 else "very slightly worse"
        outcome, reason = Run.Outcome.WORSE, f"It did {how} than {name}."
    else:
        how = "better than" if better_by else "as well as"
        reason = f"It did {how} {name} on calls that it had not seen."
        _promote(run, candidate, reason, in_use, withdrawals)
        return
    _end(run, outcome, reason + (retire_if_marked(kind, [best]) or _retire_if_harmful(tried)))


def _rivals(kind: ModelKind, in_use: ModelVersion | None) -> list[ModelVersion | None]:
    if in_use and in_use.needs_retraining:
        return fallbacks(kind)
    # Step by step, rankers that are each no worse than the last could sink below having none.
    return [in_use, None] if in_use and kind == ModelKind.RANKER else [in_use]


def _promote(
    run: Run, candidate: Candidate, reason: str, in_use: ModelVersion | None, withdrawals: int
) -> None:
    kind = ModelKind(run.kind)
    run.version = keep(kind, candidate.save, calls=candidate.calls)
    with transaction.atomic():
        may_hold_removed_words = withdrawals_from(kind) != withdrawals
        if current(kind) == in_use:
            make_current(run.version)
            _end(run, Run.Outcome.PROMOTED, reason + _deletion_of(in_use))
        else:
            _end(run, Run.Outcome.OVERTAKEN, f"{reason} But another was put in use meanwhile.")
        if may_hold_removed_words:
            mark(ModelVersion.objects.filter(pk=run.version.pk))


@transaction.atomic
def retire_if_marked(kind: ModelKind, preferred: Sequence[ModelVersion | None] = ()) -> str:
    """Replace a model that needs retraining with a clean version, or with none.

    This is for when no new one takes its place. It returns a sentence for the run's report, or ""
    if the model can stay.
    """
    in_use = current(kind)
    if not (in_use and in_use.needs_retraining):
        return ""
    clean = fallbacks(kind)
    if fallback := next(version for version in (*preferred, *clean) if version in clean):
        make_current(fallback)
        return f"{_deletion_of(in_use)} Version {fallback.number} is in use again."
    use_none(kind)
    return f"{_deletion_of(in_use)} No version is in use now."


def _deletion_of(version: ModelVersion | None) -> str:
    if not (version and version.needs_retraining):
        return ""
    return f" Version {version.number} was deleted, since it learned from words that were removed."


@transaction.atomic
def _retire_if_harmful(tried: dict[ModelVersion | None, Sequence[Figure]]) -> str:
    """Switch off the version in use if having none is clearly better. Gives a sentence, or ""."""
    version = next(iter(tried), None)
    if version is None or None not in tried or current(ModelKind(version.kind)) != version:
        return ""
    if gain(tried[version]) - gain(tried[None]) < CLEARLY_BETTER:
        return ""
    use_none(ModelKind(version.kind))
    return f" So did version {version.number}, which has been switched off."


def _end(run: Run, outcome: Run.Outcome, reason: str) -> None:
    run.outcome, run.reason = outcome, reason
    run.save()
