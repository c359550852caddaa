"""The workers' part in a check: asking its question, measuring the judge, and correcting it."""

import random
import time
from dataclasses import asdict
from functools import cache

import numpy as np
from django.db import transaction
from django.db.models import F

from callqa.accounts import audit
from callqa.calls.dialogues import rows_of_calls
from callqa.jobs.queue import enqueue
from callqa.judge import checking
from callqa.judge.backends import Local, Server, current_judge, plain_name
from callqa.judge.backlog import JOB_PRIORITY, REST_AFTER_A_PROBLEM, TURN_SECONDS, should_give_way
from callqa.judge.models import CheckedCall, Opinion, QuestionCheck
from callqa.judge.opinions import ask, columns_of, decide_again, valid_opinions
from callqa.judge.trust import check_trust, checks_of
from callqa.reviews.models import Review
from callqa.trained.models import ModelKind, ModelVersion
from ml.assessment import NOT_APPLICABLE, UNSURE
from ml.judge.chat import Unfinished
from ml.judge.probes import option_scores
from ml.judge.trust import check_shortfall, tally
from ml.reader.reading import ReaderUnavailable

Stage = QuestionCheck.Stage

ANSWERS_AT_ONCE = 200


def read_for_a_turn(pk: int) -> None:
    """Ask the question of the round's calls, giving way after any of them, and then choose."""
    check = QuestionCheck.objects.filter(pk=pk, stage=Stage.READING).first()
    if check is None or not checking.is_current(check):
        return
    backend, end = current_judge(), time.monotonic() + TURN_SECONDS
    while row := check.calls.filter(machine="").select_related("call").order_by("pk").first():
        own = check.calls.filter(pk=row.pk)
        # Written first, so that a call that crashes the judge holds up no other.
        own.update(machine=UNSURE)
        try:
            ask(backend, row.call, {check.question: check.criterion})
        except Unfinished:
            continue
        except ReaderUnavailable:
            own.update(machine="")
            enqueue(checking.READ_JOB, priority=JOB_PRIORITY, delay=REST_AFTER_A_PROBLEM, check=pk)
            return
        own.update(**_said(check, backend, row))
        if should_give_way() or time.monotonic() > end:
            enqueue(checking.READ_JOB, priority=JOB_PRIORITY, check=pk)
            return
    _choose(check)


def _said(check: QuestionCheck, backend: Server | Local, row: CheckedCall) -> dict[str, object]:
    """The judge's answer, as the fields of a `CheckedCall`."""
    from ml.judge.checks import expected_by_answer, expected_by_scores

    opinion = valid_opinions(backend.name).filter(call=row.call, question=check.question).first()
    if opinion is None or opinion.value == UNSURE:
        return {"machine": UNSURE}
    criterion, scores = check.criterion, None
    expected = expected_by_answer(criterion, opinion.value, opinion.confidence)
    if check.judge == plain_name(backend) and opinion.has_features_for(criterion):
        scores = option_scores(criterion, opinion.feature_rows[:, 0].astype(np.float32))
        expected = expected_by_scores(criterion, (scores + np.array(check.offset or 0)).tolist())
    return {
        "machine": opinion.value,
        "evidence": sorted({pk for _, ids in opinion.findings for pk in ids}),
        "scores": None if scores is None else scores.tolist(),
        "expected": expected,
    }


@transaction.atomic
def _choose(check: QuestionCheck) -> None:
    from ml.judge.checks import spanning

    theirs = checking.spare(check).filter(call__in=checking.calls_open_to(check.started_by))
    rows = list(theirs.order_by("pk"))
    indexes = spanning([row.expected or 0 for row in rows], checking.ANSWERS_A_ROUND)
    # Or a call's place would give the judge's answer away.
    random.shuffle(indexes)
    for position, at in enumerate(indexes, checking.next_position(check)):
        check.calls.filter(pk=rows[at].pk).update(position=position)
    QuestionCheck.objects.filter(pk=check.pk).update(stage=Stage.ANSWERING)


def measure(pk: int) -> None:
    """Fit the offset, and compare the judge with the person over every round so far."""
    from ml.judge.checks import fit_offset

    if not (check := QuestionCheck.objects.filter(pk=pk, stage=Stage.MEASURING).first()):
        return
    criterion, rows, check.offset = check.criterion, list(checking.compared(check)), None
    for row in rows:
        row.measured = row.machine
    # No offset changes the model's word that the question does not apply.
    scored = [row for row in rows if row.scores and row.machine != NOT_APPLICABLE]
    # Fitted to one kind of answer, an offset would only teach the model to give that one.
    if tally(criterion, [(row.machine, row.value) for row in scored]).has_examples:
        scores, values = [row.scores or [] for row in scored], [row.value for row in scored]
        check.offset, answers = fit_offset(criterion, scores, values)
        for row, value in zip(scored, answers, strict=True):
            row.measured = value
    counts = tally(criterion, [(row.measured, row.value) for row in rows])
    check.tally, check.shortfall, check.stage = asdict(counts), check_shortfall(counts), Stage.DONE
    outcome = "it passed" if check.is_passed else "it did not pass"
    with transaction.atomic():
        CheckedCall.objects.bulk_update(rows, ["measured"])
        check.save(update_fields=["offset", "tally", "shortfall", "stage"])
        subject = f"Checked the judge on “{criterion.title}”: {outcome}"
        audit.record(check.started_by, audit.Action.RUBRIC, subject)
        enqueue("judge.apply_check", question=check.question)


def apply(question: str, below: int | None = None) -> None:
    """Decide a batch of a question's stored answers again, and queue the next. No call is read.

    After the last batch, blind reviews have their say on the new answers, and open calls follow.
    """
    backend = current_judge()
    if not (check := checks_of(backend).get(question)):
        return
    if isinstance(backend, Local) and (last := _correct_batch(check, backend.model, below)):
        enqueue("judge.apply_check", question=question, below=last)
        return
    QuestionCheck.objects.filter(pk=check.pk).update(withdrawal="")
    check_trust()
    enqueue("scoring.reassess")


def _correct_batch(check: QuestionCheck, model: str, below: int | None) -> int | None:
    """Correct the newest answers under the id `below`, and give the last one's id."""
    # Every version's answers, since any version can be put back.
    versions = [None, *ModelVersion.objects.filter(kind=ModelKind.JUDGE)]
    judges = {j.name: j for j in (Local(model, v, is_corrected=True) for v in versions)}
    precedents = cache(lambda name, basis: judges[name].precedents(basis))
    stored = Opinion.objects.filter(
        question=check.question, judge__in=judges, revision=F("call__revision")
    )
    stored = stored.filter(pk__lt=below) if below else stored
    batch = list(stored.select_related("call").order_by("-pk")[:ANSWERS_AT_ONCE])
    rows_of, criterion = rows_of_calls([opinion.call for opinion in batch]), check.criterion
    for opinion in batch:
        if not opinion.features:
            continue
        rows, own = rows_of[opinion.call_id], precedents(opinion.judge, opinion.basis)
        found = decide_again(opinion, criterion, rows, own)
        if found and (found.value, found.confidence) != (opinion.value, opinion.confidence):
            _replace(opinion, columns_of(found, rows))
    return batch[-1].pk if batch else None


@transaction.atomic
def _replace(opinion: Opinion, columns: dict[str, object]) -> None:
    row = Opinion.objects.filter(pk=opinion.pk)
    reviews = Review.objects.submitted().filter(call=opinion.call_id)
    if not reviews.filter(submitted_at__gte=opinion.created_at).exists():
        row.update(**columns)
        return
    # A submitted review goes on showing what its reviewer saw, so that stays under another name.
    if row.update(judge=f"{opinion.judge[:250]}, replaced answer {opinion.pk}"):
        kept = ("call", "revision", "question", "judge", "is_lesson", "features", "basis")
        Opinion.objects.create(**{name: getattr(opinion, name) for name in kept}, **columns)
