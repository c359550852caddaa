"""Rated dialogues as a centre's days, through the real queue, reviews and training."""

from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone
from threadpoolctl import threadpool_limits

from benchmarks.support import satisfaction
from benchmarks.support.satisfaction import Vectors, human_score, sentence_labels
from benchmarks.support.uss import RatedDialogue
from callqa.accounts.models import Centre, User
from callqa.calls.dialogues import store_dialogue
from callqa.calls.models import Call, Encoding
from callqa.jobs.models import Lane
from callqa.jobs.worker import run_pending
from callqa.learning.models import Run
from callqa.learning.runs import train
from callqa.reviews.dealing import deal_list
from callqa.reviews.models import Review
from callqa.reviews.queue import Queue
from callqa.reviews.reviewing import save_answer, submit_review
from callqa.rubrics.models import RubricVersion
from callqa.scoring.assessment import assess_calls
from callqa.tags.labelling import label_utterance
from callqa.tags.models import Label
from ml.assessment import NO, NOT_APPLICABLE, YES, Method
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
    rated: list[RatedDialogue],
    vectors: list[Vectors],
    seed: int,
    days: int,
    train_every: int,
    minutes: int,
) -> tuple[list[list[int]], list[str]]:
    """The indices of the dialogues reviewed on each day, and the versions that were promoted."""
    rng = np.random.default_rng(seed)
    RubricVersion.objects.create(number=1, text=write_rubric(RUBRIC))
    # Quotas are paced by the calendar, so the result would depend on today's date.
    Centre.objects.update_or_create(pk=Centre.current().pk, defaults={"monthly_quota": 0})
    reviewer = User.objects.create(name="Reviewer", is_supervisor=True, supervises_all=True)
    agents = [User.objects.create(name=f"Agent {n}", is_agent=True) for n in range(AGENTS)]
    heard = []
    with threadpool_limits(1):
        for day, rows in enumerate(np.array_split(rng.permutation(len(rated)), days), start=1):
            arrived = [
                _arrive(row, rated[row], vectors[row], agents[n % AGENTS], days - day)
                for n, row in enumerate(rows.tolist())
            ]
            assess_calls(arrived)
            dealt = deal_list(Queue(reviewer), minutes, rng)
            heard.append([int(review.call.external_id) for review in dealt])
            for review, row in zip(dealt, heard[-1], strict=True):
                _review(review, rated[row], vectors[row])
            if day % train_every == 0 and day < days:
                train()
                run_pending([Lane.SLOW])
    promoted = Run.objects.filter(outcome=Run.Outcome.PROMOTED).order_by("pk")
    return heard, [str(run.version) for run in promoted]


@transaction.atomic
def _arrive(row: int, rated: RatedDialogue, vectors: Vectors, agent: User, days_ago: int) -> int:
    call = Call.objects.create(
        fingerprint=str(row),
        external_id=str(row),
        agent=agent,
        started_at=timezone.now() - timedelta(days=days_ago),
    )
    store_dialogue(call, rated.dialogue)
    # Encoded once for all the seeds.
    encoder = encoder_for(RUBRIC.language).name
    Encoding.objects.create(call=call, encoder=encoder, vectors=vectors.tobytes())
    return call.pk


@transaction.atomic
def _review(review: Review, rated: RatedDialogue, vectors: Vectors) -> None:
    """Turn ratings give the sentence labels, and the answers on which they bear."""
    call, reviewer = review.call, review.reviewer
    turns = [(n, row) for n, row in enumerate(call.utterances.all()) if rated.turn_ratings[n]]
    shown = set()
    for (n, row), label in zip(turns, sentence_labels("", rated, vectors), strict=True):
        label_utterance(row, reviewer, dict(label.tags), label.known or (), Label.Origin.REVIEW)
        shown |= {
            key
            for key in label.tags
            if n in within_limits(rated.dialogue.utterances, RUBRIC.tag(key))
        }
    answers = {OVERALL.key: f"p{round(human_score(rated))}"}
    for criterion in satisfaction.RUBRIC.criteria:
        holds = (criterion.rule.split()[-1] in shown) != criterion.rule.startswith("not ")
        is_rated = criterion.method == Method.TAABLM
        answers[criterion.key] = (YES if holds else NO) if is_rated else NOT_APPLICABLE
    prefilled = review.values
    for key, value in answers.items():
        if prefilled.get(key) != value:
            save_answer(call, reviewer, key, value)
    submit_review(call, reviewer)
