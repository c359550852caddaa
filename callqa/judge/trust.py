"""Which of the judge's answers count: those that passed a check or agree with blind reviews."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from django.db import transaction

from callqa.jobs.queue import enqueue
from callqa.judge.backends import Local, Server, current_judge, plain_name
from callqa.judge.backlog import add_trials
from callqa.judge.models import QuestionCheck, Trust
from callqa.judge.opinions import valid_opinions
from callqa.judge.questions import judged_versions, reviews_under
from callqa.reviews.sampling import sampled
from callqa.rubrics.scopes import versions_in_use
from ml.assessment import UNSURE
from ml.judge.judgement import question_digest, questions_in
from ml.judge.trust import contradiction, shortfall
from ml.rubric.form import Criterion
from ml.sampling.agreement import Agreement, Comparison, agreement

LATEST_BLIND_REVIEWS = 300
# Training needs readings of reviewed calls, which a quick review or an upgrade leaves without.
REVIEWS_TO_READ = 1000


def checks_of(backend: Server | Local) -> dict[str, QuestionCheck]:
    """The checks that hold for this judge, by question. Its own go before its plain model's."""
    checks = QuestionCheck.objects.filter(judge__in=[backend.name, plain_name(backend)])
    in_order = sorted(checks, key=lambda check: check.judge == backend.name)
    return {check.question: check for check in in_order}


def trusted_questions(backend: Server | Local) -> set[str]:
    proved = Trust.objects.filter(judge=backend.name, is_trusted=True)
    passed = {digest for digest, check in checks_of(backend).items() if check.counts}
    return passed.union(proved.values_list("question", flat=True))


def check_trust() -> None:
    """Measure the judge against blind reviews.

    This also queues the reviewed calls that a new judge or a changed question has yet to meet.
    """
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
        weights = {r.pk: each.weight for r, each in zip(reviews, sampled(reviews), strict=True)}
        opinions = valid_opinions(backend.name).filter(call__in=[r.call_id for r in reviews])
        for digest, criterion in questions_in(version.rubric).items():
            criteria[digest] = criterion
            said = dict(opinions.filter(question=digest).values_list("call", "value"))
            # Whether a question applies is for the rubric's rules to say, not for the judge.
            answered = [r for r in reviews if criterion.option(r.values.get(criterion.key, ""))]
            add_trials([r.call_id for r in answered if r.call_id not in said], version)
            comparisons[digest] += [
                Comparison(said[review.call_id], review.values[criterion.key], weights[review.pk])
                for review in answered
                if review.call_id in said
            ]
    checks = checks_of(backend)
    for digest, criterion in criteria.items():
        found = agreement(criterion, comparisons[digest])
        _record(backend.name, digest, found, comparisons[digest])
        if (check := checks.get(digest)) and check.counts and (reason := contradiction(found)):
            _withdraw(check, reason)


@transaction.atomic
def _withdraw(check: QuestionCheck, reason: str) -> None:
    QuestionCheck.objects.filter(pk=check.pk).update(withdrawal=reason)
    enqueue("scoring.reassess")


@transaction.atomic
def _record(judge: str, digest: str, found: Agreement, comparisons: list[Comparison]) -> None:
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
    check: QuestionCheck | None

    @property
    def counts(self) -> bool:
        return self.trust.is_trusted or (self.check is not None and self.check.counts)


def trust_in(criteria: Sequence[Criterion]) -> list[QuestionTrust]:
    digests, backend = [question_digest(criterion) for criterion in criteria], current_judge()
    known, checks = (
        Trust.objects.filter(judge=backend.name, question__in=digests),
        checks_of(backend),
    )
    by_digest = {trust.question: trust for trust in known}
    lack = shortfall(Agreement(None, None, None, None))
    untried = Trust(is_trusted=False, shortfall=lack, reviews=0, agreement={})
    return [
        QuestionTrust(criterion, by_digest.get(digest, untried), checks.get(digest))
        for criterion, digest in zip(criteria, digests, strict=True)
    ]
