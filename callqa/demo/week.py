"""What follows reviews: acknowledgements, disputes, calibration and coaching."""

from datetime import timedelta

from django.utils import timezone

from callqa.calibration import rounds
from callqa.calibration.models import Round
from callqa.coaching.actions import record
from callqa.coaching.models import Action
from callqa.demo.cast import Cast
from callqa.notices.models import Notice
from callqa.reports.weaknesses import weaknesses
from callqa.reviews import disputes
from callqa.reviews.models import Review
from callqa.reviews.queue_entries import failed_criteria

REASONS = (
    "I think this one did not apply to this call. Could someone else listen?",
    "The system was down while I was on this call, and I could not do this.",
    "The customer had already been through this with the voice menu.",
)
# How often a simulated scorer gives another answer than the true one.
SLIPS = 0.08


def seed(cast: Cast) -> None:
    _acknowledge_old_reviews()
    # A month's notices would all be dated today.
    Notice.objects.all().delete()
    _dispute(cast)
    _calibrate(cast)
    _coach(cast)


def _acknowledge_old_reviews() -> None:
    week_ago = timezone.now() - timedelta(days=7)
    for review in Review.objects.submitted().filter(submitted_at__lt=week_ago):
        assert review.call.agent
        disputes.acknowledge(review.call, review.call.agent)


def _dispute(cast: Cast) -> None:
    """Raise four disputes: one upheld, one turned down, and two left for the visitor to decide."""
    recent = Review.objects.submitted().filter(submitted_at__gt=timezone.now() - timedelta(days=10))
    raised = []
    for number, review in enumerate(recent.filter(score__lt=100).order_by("call__agent")[:4]):
        assert review.call.agent
        mildest = failed_criteria(review.prefill.version.rubric, review.values)[-1]
        reason = REASONS[number % len(REASONS)]
        raised.append(disputes.contest(review.call, review.call.agent, mildest.key, "na", reason))
    for dispute, is_upheld in zip(raised, (True, False), strict=False):
        value, why = (
            ("na", "Agreed, it did not apply here.")
            if is_upheld
            else (dispute.contested, "I listened again, and there was room for it.")
        )
        disputes.decide(dispute, cast.supervisor, value, why)


def _calibrate(cast: Cast) -> None:
    leads = list(cast.team_leads.values())
    for title, scorers in (("Last month", [*leads, cast.supervisor]), ("This month", leads[:2])):
        calls = rounds.varied_calls(cast.supervisor, leads, 3 if scorers[2:] else 2)
        started = rounds.start_round(cast.supervisor, title, leads, cast.supervisor, calls)
        _score(cast, started, {scorer.pk for scorer in scorers})


def _score(cast: Cast, started: Round, scorers: set[int]) -> None:
    for card in started.scorecards.filter(scorer__in=scorers):
        for key, value in cast.truth[card.item.call_id].truth.items():
            slips = card.scorer_id != started.reference_id and cast.rng.random() < SLIPS
            is_safe = card.item.version.rubric.criterion(key).auto_fail == "none"
            card.answers[key] = ("yes" if value == "no" else "no") if slips and is_safe else value
        card.save()
        rounds.submit(card)


def _coach(cast: Cast) -> None:
    for agent in cast.agents[:2]:
        for weakness in weaknesses(agent, cast.supervisor)[:1]:
            criterion = weakness.criterion
            note = f'We listened to two calls together. Next: "{criterion.training}".'
            action = record(agent, cast.supervisor, criterion.key, criterion.title, note)
            Action.objects.filter(pk=action.pk).update(at=timezone.now() - timedelta(days=14))
