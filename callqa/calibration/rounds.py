"""Starting a round, scoring in it, and closing it."""

from collections.abc import Collection, Mapping, Sequence

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calibration.models import Round, Scorecard
from callqa.calls.models import Call
from callqa.notices.inbox import cancel_mail, notify, take_back
from callqa.refusal import Refusal
from callqa.reviews.announcing import deciders_of, tell_deciders
from callqa.reviews.checks import check_answer, require_as_shown, require_complete
from callqa.reviews.models import Dispute
from callqa.reviews.queue import Queue
from ml.rubric.arithmetic import score

LATEST_CALLS = 500


def varied_calls(owner: User, scorers: Collection[User], count: int) -> list[Call]:
    """Recent unreviewed calls, evenly spread from the worst to the best.

    A round hides its calls from the scorers, so none has an open alert or dispute.
    """
    unheard = Queue(owner).calls.free().exclude(agent__in=scorers).order_by("-date")
    unheard = unheard.filter(urgency=None).exclude(pk__in=Dispute.objects.open().values("call"))
    ranked = sorted(unheard.values_list("sort_key", "pk")[:LATEST_CALLS], reverse=True)
    steps = {len(ranked) * step // count for step in range(count)} if ranked else set()
    # In the order in which they came in, so that a call's position says nothing of its rank.
    return list(Call.objects.filter(pk__in=[ranked[at][1] for at in steps]).order_by("pk"))


@transaction.atomic
def start_round(
    owner: User, title: str, scorers: Collection[User], reference: User, calls: Sequence[Call]
) -> Round:
    scorers = {*scorers, reference}
    if len(scorers) < 2:
        raise Refusal("A round needs someone besides the reference.")
    if not calls:
        raise Refusal("There are no recent unreviewed calls to score.")
    started = Round.objects.create(title=title, owner=owner, reference=reference)
    for call in calls:
        prefill = call.prefills.filter(is_current=True).first()
        if prefill is None or call.agent in scorers:
            raise Refusal(f"{call} is not scored yet, or is a scorer's own call.")
        if call.disputes.open().exists() and scorers.issuperset(deciders_of(call)):
            raise Refusal(
                f"{call} has an open dispute, which the round would hide from everyone who can"
                " decide it. Decide that first."
            )
        item = started.items.create(
            call=call, version=prefill.version, machine_answers=prefill.values
        )
        Scorecard.objects.bulk_create(Scorecard(item=item, scorer=scorer) for scorer in scorers)
        cancel_mail(scorers, call.get_absolute_url())
        call.history.create(actor=owner, action=f'put the call into the round "{title}"')
    text = f'{owner} asks you to score the calls of the calibration round "{title}"'
    notify(scorers - {owner}, text, started.get_absolute_url())
    return started


@transaction.atomic
def save_answer(card: Scorecard, key: str, value: str) -> None:
    card.refresh_from_db(from_queryset=Scorecard.objects.select_for_update())
    check_answer(card.item.version.rubric, key, value)
    card.answers[key] = value
    card.save(update_fields=["answers"])


@transaction.atomic
def submit(card: Scorecard, shown: Mapping[str, str] | None = None) -> None:
    card.refresh_from_db(from_queryset=Scorecard.objects.select_for_update())
    require_as_shown(shown, card.answers)
    rubric = card.item.version.rubric
    require_complete(rubric, score(rubric, card.answers))
    # Locked, or two last scorers at once would each see the other's card as still open.
    held = Round.objects.select_for_update().get(pk=card.item.round_id)
    card.is_submitted = True
    card.save(update_fields=["is_submitted"])
    for dispute in card.item.call.disputes.open():
        tell_deciders(dispute)
    close_if_scored(held)


def close_if_scored(held: Round) -> None:
    if not held.scorecards.filter(is_submitted=False).exists():
        close(held)


@transaction.atomic
def close(finished: Round) -> None:
    """Show the result, without unsubmitted scorecards. With none by the reference, call it off."""
    people = {finished.owner, *User.objects.filter(pk__in=finished.scorecards.values("scorer"))}
    if not finished.has_reference_answers():
        take_back(people, finished.get_absolute_url())
        notify(people, f'The round "{finished}" was called off', reverse("calibration:rounds"))
        finished.delete()
    elif Round.objects.filter(pk=finished.pk, closed_at=None).update(closed_at=timezone.now()):
        notify(people, f'The round "{finished}" has its result', finished.get_absolute_url())
