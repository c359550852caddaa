"""Measuring the judge against blind reviews, and letting its answers count where it does well."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.db import transaction

from callqa.jobs.queue import enqueue
from callqa.judge.backends import Local, current_judge
from callqa.judge.backlog import add_trials
from callqa.judge.models import Trust
from callqa.judge.opinions import valid_opinions
from callqa.judge.questions import judged_versions, reviews_under
from callqa.reviews.sampling import sampled
from callqa.rubrics.scopes import versions_in_use
from ml.assessment import UNSURE
from ml.judge.judgement import question_digest, questions_in
from ml.judge.trust import shortfall
from ml.rubric.form import Criterion
from ml.sampling.agreement import Agreement, Comparison, agreement

LATEST_BLIND_REVIEWS = 300
# Training needs readings of reviewed calls, which a quick review or an upgrade leaves without.
REVIEWS_TO_READ = 1000


def check_trust() -> None:
    """Also asks for the reviewed calls that a new judge or a changed question has yet to meet."""
    backend = current_judge()
    # A judge that was changed in the environment has left its answers on the open calls' forms.
    if Trust.objects.exclude(judge=backend.name).delete()[0]:
        enqueue("scoring.reassess")
    for version in versions_in_use():
        latest = (
            reviews_under(version)
            .prefetch_related(None)
            .values_list("call", "call__reading")[:REVIEWS_TO_READ]
        )
        add_trials([call for call, reading in latest if not reading], version)
    learned = backend.calls_learned_from() if isinstance(backend, Local) else set()
    criteria: dict[str, Criterion] = {}
    # Two rubrics may ask the very same question.
    comparisons: dict[str, list[Comparison]] = defaultdict(list)
    for version in judged_versions():
        blind = reviews_under(version).filter(is_blind=True)[:LATEST_BLIND_REVIEWS]
        reviews = [review for review in blind if review.call_id not in learned]
        opinions = valid_opinions(backend.name).filter(call__in=[r.call_id for r in reviews])
        for digest, criterion in questions_in(version.rubric).items():
            criteria[digest] = criterion
            said = dict(opinions.filter(question=digest).values_list("call", "value"))
            # Whether a question applies is for the rubric's rules to say, not for the judge.
            answered = [r for r in reviews if criterion.option(r.values.get(criterion.key, ""))]
            add_trials([r.call_id for r in answered if r.call_id not in said], version)
            comparisons[digest] += [
                Comparison(
                    said[review.call_id], review.values[criterion.key], sampled(review).weight
                )
                for review in answered
                if review.call_id in said
            ]
    for digest, criterion in criteria.items():
        _record(backend.name, digest, criterion, comparisons[digest])


@transaction.atomic
def _record(judge: str, digest: str, criterion: Criterion, comparisons: list[Comparison]) -> None:
    found = agreement(criterion, comparisons)
    was_trusted = Trust.objects.filter(judge=judge, question=digest, is_trusted=True).exists()
    lack = shortfall(found, is_trusted=was_trusted)
    figures = {
        "is_trusted": not lack,
        "shortfall": lack,
        "reviews": sum(each.machine != UNSURE for each in comparisons),
        "agreement": asdict(found),
    }
    Trust.objects.update_or_create(judge=judge, question=digest, defaults=figures)
    if was_trusted == bool(lack):
        enqueue("scoring.reassess")


@dataclass(frozen=True)
class QuestionTrust:
    criterion: Criterion
    trust: Trust


def trust_in(criteria: Sequence[Criterion]) -> list[QuestionTrust]:
    digests = [question_digest(criterion) for criterion in criteria]
    known = Trust.objects.filter(judge=current_judge().name, question__in=digests)
    by_digest = {trust.question: trust for trust in known}
    lack = shortfall(Agreement(None, None, None, None))
    untried = Trust(is_trusted=False, shortfall=lack, reviews=0, agreement={})
    return [
        QuestionTrust(c, by_digest.get(d, untried)) for c, d in zip(criteria, digests, strict=True)
    ]
