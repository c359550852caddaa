"""Training each kind of model, putting it through the gate, and recording what happened."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from importlib import import_module

from django.db import transaction
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import PastScore
from callqa.jobs.errors import describe
from callqa.learning.gate import Candidate, Progress, TooLittle, gain
from callqa.learning.models import Run
from callqa.locks import Locked, exclusive
from callqa.refusal import Refusal
from callqa.trained.forgetting import mark, withdrawals_from
from callqa.trained.models import ModelKind, ModelVersion, current
from callqa.trained.versions import keep, make_current, use_none

Trainer = Callable[[Progress], Candidate]

# The module that has each kind's `train`, in the order in which one model reads another. They
# are named, not imported, because they load torch.
TRAINERS = {
    ModelKind.READER: "callqa.learning.reader_training",
    ModelKind.SENTENCES: "callqa.learning.sentences.training",
    ModelKind.RANKER: "callqa.learning.ranker_training",
}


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
        if reason := _put_through_gate(run, candidate := trainer(progress)):
            _promote(run, candidate, reason, withdrawals)
    except TooLittle as lack:
        _end(run, Run.Outcome.TOO_LITTLE, f"{lack}{_retire_if_marked(kind)}")
    except Exception as error:
        run.version = None
        _end(run, Run.Outcome.FAILED, f"It stopped with an error ({describe(error)}).")
        raise
    return run


def _put_through_gate(run: Run, candidate: Candidate) -> str:
    """Return the reason to promote the candidate, or else end the run and return ""."""
    run.data, run.settings = dict(candidate.data), dict(candidate.settings)
    run.measured = [asdict(figure) for figure in candidate.figures]
    rival = f"version {run.against.number}" if run.against else "going without"
    if run.against and run.against.needs_retraining:
        return f"It replaces {rival}, which learned from words that have since been removed."
    if not candidate.figures:
        lack = f"Too few calls are held out yet to compare it with {rival}, so nothing changes."
        _end(run, Run.Outcome.UNTESTED, lack)
    elif (better_by := gain(candidate.figures)) < 0:
        # The page shows whole percentages, which may be equal.
        how = "worse" if better_by <= -0.01 else "less than a point worse"
        _end(run, Run.Outcome.WORSE, f"It did {how} than {rival}, so nothing changes.")
    else:
        how = "better than" if better_by else "as well as"
        return f"It did {how} {rival} on calls that it had not seen."
    return ""


def _promote(run: Run, candidate: Candidate, reason: str, withdrawals: int) -> None:
    kind = ModelKind(run.kind)
    run.version = keep(kind, candidate.save, calls=candidate.calls)
    with transaction.atomic():
        may_hold_removed_words = withdrawals_from(kind) != withdrawals
        if current(kind) == run.against:
            make_current(run.version)
            _end(run, Run.Outcome.PROMOTED, reason)
        else:
            _end(run, Run.Outcome.OVERTAKEN, f"{reason} But another was put in use meanwhile.")
        if may_hold_removed_words:
            mark(ModelVersion.objects.filter(pk=run.version.pk))


@transaction.atomic
def _retire_if_marked(kind: ModelKind) -> str:
    """Replace a model that needs retraining with an earlier version, or with none.

    This is for when there is too little to train a new one. It returns a sentence for the run's
    report, or "" if the model can stay.
    """
    in_use = current(kind)
    if not (in_use and in_use.needs_retraining):
        return ""
    if earlier := ModelVersion.objects.filter(kind=kind, needs_retraining=False).first():
        make_current(earlier)
    else:
        use_none(kind)
    return f" Version {in_use.number} was deleted, since it learned from words that were removed."


def _end(run: Run, outcome: Run.Outcome, reason: str) -> None:
    run.outcome, run.reason = outcome, reason
    run.save()
