"""Rated dialogues as a centre's days, through the real queue, reviews and training."""

import math
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone
from threadpoolctl import threadpool_limits

from benchmarks.support import satisfaction
from benchmarks.support.satisfaction import human_score, tags_shown
from benchmarks.support.uss import RatedDialogue
from benchmarks.support.uss_sample import RatedCall
from callqa.accounts.models import Centre, User
from callqa.calls.dialogues import store_dialogue
from callqa.calls.models import Call, Encoding
from callqa.judge.backends import current_judge
from callqa.judge.models import StoredReading
from callqa.learning.models import Run
from callqa.learning.runs import train
from callqa.reviews.candidates import FORM_SECONDS, READING_SECONDS
from callqa.reviews.dealing import deal_list
from callqa.reviews.models import Review
from callqa.reviews.queue import Queue
from callqa.reviews.reviewing import save_answer, submit_review, weigh_evidence
from callqa.rubrics.models import RubricVersion
from callqa.scoring.assessment import assess_calls
from callqa.scoring.reassessment import open_calls
from ml.assessment import NO, NOT_APPLICABLE, UNSURE, YES, Method
from ml.patterns.limits import within_limits
from ml.rubric.file import write_rubric
from ml.rubric.form import Criterion, Option
from ml.text.encoder import encoder_for

AGENTS = 20
# Its weight makes a review's score the recorded rating, to within a point.
OVERALL = Criterion(
    key="overall",
    title="Satisfied the customer overall",
    method=Method.PERSON,
    weight=1000,
    options=tuple(Option(key=f"p{n}", title=str(n), points=n) for n in range(101)),
)
RUBRIC = satisfaction.RUBRIC.model_copy(
    update={"children": (*satisfaction.RUBRIC.children, OVERALL)}
)


def replay(
    calls: list[RatedCall], seed: int, days: int, train_every: int, reviews: int
) -> tuple[list[list[int]], list[str]]:
    """The indices of the dialogues reviewed on each day, and the versions that were promoted."""
    rng = np.random.default_rng(seed)
    order, raters = rng.permutation(len(calls)), [_one_rater(call.rated, rng) for call in calls]
    RubricVersion.objects.create(number=1, text=write_rubric(RUBRIC))
    # Quotas are paced by the calendar, so the result would depend on today's date.
    Centre.objects.update_or_create(pk=Centre.current().pk, defaults={"monthly_quota": 0})
    reviewer = User.objects.create(name="Reviewer", is_supervisor=True, supervises_all=True)
    agents = [User.objects.create(name=f"Agent {n}", is_agent=True) for n in range(AGENTS)]
    minutes, heard = math.ceil(reviews * (READING_SECONDS + FORM_SECONDS) / 60), []
    with threadpool_limits(1):
        for day, rows in enumerate(np.array_split(order, days), start=1):
            arrived = [
                _arrive(row, calls[row], agents[n % AGENTS], days - day)
                for n, row in enumerate(rows.tolist())
            ]
            assess_calls(arrived)
            dealt = deal_list(Queue(reviewer), minutes, rng)
            heard.append([int(review.call.external_id) for review in dealt])
            for review, row in zip(dealt, heard[-1], strict=True):
                _review(review, raters[row])
            if day % train_every == 0 and day < days:
                train()
                # As the chain of jobs would that a promotion starts.
                assess_calls(list(open_calls().values_list("pk", flat=True)))
    promoted = Run.objects.filter(outcome=Run.Outcome.PROMOTED).order_by("pk")
    return heard, [str(run.version) for run in promoted]


def _one_rater(rated: RatedDialogue, rng: np.random.Generator) -> RatedDialogue:
    rater = int(rng.integers(len(rated.overall_ratings)))
    turns = tuple(ratings[rater : rater + 1] for ratings in rated.turn_ratings)
    return RatedDialogue(rated.dialogue, turns, (rated.overall_ratings[rater],))


@transaction.atomic
def _arrive(row: int, arrival: RatedCall, agent: User, days_ago: int) -> int:
    call = Call.objects.create(
        fingerprint=str(row),
        external_id=str(row),
        agent=agent,
        started_at=timezone.now() - timedelta(days=days_ago),
    )
    store_dialogue(call, arrival.rated.dialogue)
    # Encoded and read once for all the seeds.
    encoder = encoder_for(RUBRIC.language).name
    Encoding.objects.create(call=call, encoder=encoder, vectors=arrival.vectors.tobytes())
    if reading := arrival.reading:
        StoredReading.objects.create(
            call=call, reader=current_judge().name, basis=reading.basis, data=reading.to_bytes()
        )
    return call.pk


@transaction.atomic
def _review(review: Review, rated: RatedDialogue) -> None:
    """Answer the form as this rater would, and label no sentence.

    Where the form has missed something, the reviewer points to the first line that shows it.
    """
    call, reviewer, prefilled = review.call, review.reviewer, review.values
    rows = list(call.utterances.all())
    save_answer(call, reviewer, OVERALL.key, f"p{round(human_score(rated))}")
    for criterion in satisfaction.RUBRIC.criteria:
        if criterion.method != Method.TAABLM:
            # The ratings do not bear on it, so the machine's answer stands if there is one.
            if prefilled.get(criterion.key, UNSURE) == UNSURE:
                save_answer(call, reviewer, criterion.key, NOT_APPLICABLE)
            continue
        tag = RUBRIC.tag(criterion.rule.split()[-1])
        lines = [
            n
            for n in sorted(within_limits(rated.dialogue.utterances, tag))
            if rated.turn_ratings[n] and tags_shown(rated.turn_ratings[n])[tag.key]
        ]
        value = YES if bool(lines) != criterion.rule.startswith("not ") else NO
        if prefilled.get(criterion.key) != value:
            save_answer(call, reviewer, criterion.key, value)
            if lines:
                weigh_evidence(rows[lines[0]], reviewer, criterion.key, is_added=True)
    submit_review(call, reviewer)
