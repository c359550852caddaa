from typing import Self

from django.db import models
from django.db.models import Count, OuterRef, Q, Subquery
from django.urls import reverse

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.rubrics.models import RubricVersion


class RoundQuerySet(models.QuerySet["Round"]):
    def visible_to(self, user: User) -> Self:
        if not user.is_supervisor:
            return self.none()
        taken_part = Scorecard.objects.filter(scorer=user).values("item__round")
        return self.filter(Q(owner=user) | Q(pk__in=taken_part))

    def with_left_for(self, user: User) -> Self:
        """Add `left`, the number of calls that the user has yet to score, or None for none."""
        cards = Scorecard.objects.to_do(user).filter(item__round=OuterRef("pk")).order_by()
        counted = cards.values("item__round").annotate(count=Count("pk")).values("count")
        return self.annotate(left=Subquery(counted))


class Round(models.Model):
    """A calibration round, in which several people score the same calls and are compared.

    Its scorecards are not reviews, so they change no agent's score and train nothing.
    """

    title = models.CharField(max_length=100)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    # Whose answers the others are compared with.
    reference = models.ForeignKey(User, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(auto_now_add=True)
    closed_at = models.DateTimeField(null=True)

    objects = RoundQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("calibration:round", args=[self.pk])

    @property
    def scorecards(self) -> "ScorecardQuerySet":
        return Scorecard.objects.filter(item__round=self)

    def has_reference_answers(self) -> bool:
        return self.scorecards.filter(scorer=self.reference_id, is_submitted=True).exists()


class Item(models.Model):
    """A call in a round, with the machine's answers as they were when the round began."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="items")
    call = models.ForeignKey(Call, models.CASCADE, related_name="+")
    version = models.ForeignKey(RubricVersion, models.PROTECT, related_name="+")
    machine_answers = models.JSONField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"call {self.call_id} in round {self.round_id}"


class ScorecardQuerySet(models.QuerySet["Scorecard"]):
    def to_do(self, user: User) -> Self:
        """The scorecards that a supervisor has yet to submit in open rounds.

        Having one lets a supervisor hear its call, whichever team that is from.
        """
        if not user.is_supervisor:
            return self.none()
        waiting = self.filter(scorer=user, is_submitted=False, item__round__closed_at=None)
        return waiting.exclude(item__call__agent=user)


class Scorecard(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="scorecards")
    scorer = models.ForeignKey(User, models.PROTECT, related_name="scorecards")
    answers = models.JSONField(default=dict)
    is_submitted = models.BooleanField(default=False)

    objects = ScorecardQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["item", "scorer"], name="one_card_each")]

    def __str__(self) -> str:
        return f"scorecard for item {self.item_id}"

    def get_absolute_url(self) -> str:
        return reverse("calibration:scorecard", args=[self.pk])
