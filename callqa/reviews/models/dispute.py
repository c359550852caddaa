from typing import Self

from django.db import models
from django.db.models import F, Q

from callqa.accounts.models import User
from callqa.calls.models import Call, seen_by, supervised_by
from callqa.reviews.models.review import Review, blind_calls_of, of_call
from callqa.rubrics.models import RubricVersion
from callqa.web.templatetags.display import whole

# `Dispute.is_upheld`, for queries.
UPHELD = Q(final=F("wanted")) & ~Q(review__isnull=False, score_after__lt=F("score_before"))


class DisputeQuerySet(models.QuerySet["Dispute"]):
    def open(self) -> Self:
        return self.filter(decided_at=None)

    def visible_to(self, user: User) -> Self:
        own = Q(agent=user) & of_call(seen_by(user))
        seen = self.filter(own | of_call(supervised_by(user)))
        return seen.exclude(call__in=blind_calls_of(user))

    def reviewable_by(self, user: User) -> Self:
        theirs = self.filter(of_call(supervised_by(user)))
        return theirs.exclude(call__in=blind_calls_of(user))

    def against(self, reviewer: User) -> Self:
        """The disputes of this reviewer's answers that are open, or changed the answer.

        These take the call out of that reviewer's hands for good.
        """
        return self.filter(review__reviewer=reviewer).exclude(final=F("contested"))


class Dispute(models.Model):
    """An agent's objection to one answer. It keeps the original answer for good."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="disputes")
    agent = models.ForeignKey(User, models.PROTECT, related_name="disputes")
    # None where the answer was the machine's.
    review = models.ForeignKey(Review, models.RESTRICT, null=True, related_name="disputes")
    version = models.ForeignKey(RubricVersion, models.PROTECT, related_name="+")
    criterion = models.CharField(max_length=100)
    contested = models.CharField(max_length=100)
    wanted = models.CharField(max_length=100)
    reason = models.TextField()
    score_before = models.FloatField(null=True)
    raised_at = models.DateTimeField(auto_now_add=True)

    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True, db_index=True)
    final = models.CharField(max_length=100, blank=True)
    decision = models.TextField(blank=True)
    score_after = models.FloatField(null=True)

    objects = DisputeQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"dispute of {self.criterion} in call {self.call_id}"

    def get_absolute_url(self) -> str:
        return f"{self.call.get_absolute_url()}#criterion-{self.criterion}"

    @property
    def title(self) -> str:
        return self.version.rubric.criterion(self.criterion).title

    @property
    def titles(self) -> dict[str, str]:
        known = self.version.rubric.criterion(self.criterion).answer_titles
        values = {"contested": self.contested, "wanted": self.wanted, "final": self.final}
        return {name: known.get(value, value) for name, value in values.items()}

    @property
    def is_upheld(self) -> bool:
        """Whether the agent got the answer that they asked for, and did not lose by it."""
        before, after = self.score_before, self.score_after
        has_lost = before is not None and after is not None and after < before
        # The review that decides an automatic answer changes other answers too.
        return self.final == self.wanted and not (has_lost and self.review_id)

    @property
    def outcome(self) -> str:
        if self.final == self.contested:
            return "turned down"
        return "upheld" if self.is_upheld else "settled"

    @property
    def effect(self) -> str:
        """What the decision did to the score, as a sentence."""
        before, after = whole(self.score_before), whole(self.score_after)
        if self.review_id is None:
            return f"The automatic score was {before}, and the review of the call gave {after}."
        if self.final == self.contested or before == after:
            return "This did not change the score."
        return f"The score was {before} and became {after}."
