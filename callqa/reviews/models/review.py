"""A person's evaluation of a call: answers, evidence and comments."""

from typing import Any, Self, cast

from django.db import models
from django.db.models import Q
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import Call, Utterance, seen_by, supervised_by
from callqa.per_page import once_a_page
from callqa.reviews.models.prefill import Prefill, section_scores
from ml.rubric.arithmetic import Score
from ml.sampling.draws import How

PICKS = [(how.value, how.replace("_", " ")) for how in How]


def of_call(condition: Q) -> Q:
    """A condition on calls, as a join. For `call__in`, SQLite lists every call that meets it."""
    children = [
        of_call(child) if isinstance(child, Q) else (f"call__{child[0]}", child[1])
        for child in cast("list[Q | tuple[str, Any]]", condition.children)
    ]
    return Q(*children, _connector=condition.connector, _negated=condition.negated)


class ReviewQuerySet(models.QuerySet["Review"]):
    def live(self) -> Self:
        return self.filter(state__in=[Review.State.DRAFT, Review.State.SUBMITTED])

    def submitted(self) -> Self:
        return self.filter(state=Review.State.SUBMITTED)

    def unread(self) -> Self:
        return self.submitted().filter(acknowledged_at=None)

    def drafts(self) -> Self:
        return self.filter(state=Review.State.DRAFT)

    def waiting(self) -> Self:
        """Drafts that are still held, in the order in which they were dealt or begun."""
        # No other list shows a blind draft to its reviewer, so it waits past its time.
        return (
            self.drafts().filter(Q(held_until__gt=timezone.now()) | Q(is_blind=True)).order_by("pk")
        )

    def untouched(self) -> Self:
        """Drafts that hold a call but in which nobody has done anything yet."""
        return self.drafts().filter(answers=None, comments=None, evidence=None)

    def visible_to(self, user: User) -> Self:
        submitted = Q(state=Review.State.SUBMITTED) & of_call(seen_by(user))
        return self.filter(submitted | of_call(supervised_by(user)))


@once_a_page
def blind_calls_of(user: User) -> frozenset[int]:
    """The ids of the calls that a person has yet to score blind, in a review or a round.

    No page may tell them what anyone else made of these, not even by a position in a list.
    """
    if not user.is_supervisor:
        return frozenset()
    # Read now, since it is mostly empty and then costs the queries that use it nothing.
    drafts = user.reviews.drafts().filter(is_blind=True).values_list("call", flat=True)
    return frozenset(drafts.union(user.scorecards.to_do(user).order_by().values("item__call")))


class Review(models.Model):
    """A person's evaluation of a call. While it is a draft, it holds the call for them."""

    class State(models.TextChoices):
        DRAFT = "draft"
        SUBMITTED = "submitted"
        REOPENED = "reopened"
        VOID = "void"

    call = models.ForeignKey(Call, models.CASCADE, related_name="reviews")
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="reviews")
    prefill = models.ForeignKey(Prefill, models.RESTRICT, related_name="reviews")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    held_until = models.DateTimeField(null=True)
    is_handed = models.BooleanField(default=False)
    # A draft that holds an earlier reviewer's work, and so is never discarded.
    is_shared = models.BooleanField(default=False)
    # The review that a draft was reopened from, which stands again if the draft is discarded.
    reopened = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    pick = models.CharField(max_length=10, choices=PICKS, default=How.HAND.value)
    # Its call's running chance when the review took it; see `ml.sampling.draws`.
    chance = models.FloatField(null=True)
    # A list, a draw or an earlier review settled the pick, so the draft is more than a glance.
    is_dealt = models.BooleanField(default=False)
    is_blind = models.BooleanField(default=False)
    # The share of calls that the machine ranked ahead of this one when it was submitted.
    share_ahead = models.FloatField(null=True)

    score = models.FloatField(null=True)
    sections = models.JSONField(default=dict)
    started_at = models.DateTimeField(auto_now_add=True, db_index=True)
    submitted_at = models.DateTimeField(null=True, db_index=True)
    acknowledged_at = models.DateTimeField(null=True)

    objects = ReviewQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["call"],
                condition=Q(state__in=["draft", "submitted"]),
                name="one_live_review_per_call",
            )
        ]
        indexes = [models.Index(fields=["reviewer", "state"])]

    def __str__(self) -> str:
        return f"review of call {self.call_id}"

    @property
    def is_draft(self) -> bool:
        return self.state == self.State.DRAFT

    @property
    def is_submitted(self) -> bool:
        return self.state == self.State.SUBMITTED

    @property
    def is_held(self) -> bool:
        return self.is_draft and self.held_until is not None and self.held_until > timezone.now()

    @property
    def is_drawn(self) -> bool:
        return How(self.pick).is_random

    @property
    def hides_machine(self) -> bool:
        return self.is_blind and self.is_draft

    @property
    def own_values(self) -> dict[str, str]:
        return {answer.criterion: answer.value for answer in self.answers.all()}

    @property
    def values(self) -> dict[str, str]:
        return self.form_with(self.own_values)

    def form_with(self, own: dict[str, str]) -> dict[str, str]:
        """The form as it stands: the person's answers, over the machine's while it is a draft."""
        if not self.is_draft or self.is_blind:
            return own
        return self.prefill.starting_values | own

    def pass_to(self, reviewer: User) -> None:
        if self.pk and reviewer.pk != self.reviewer_id:
            # Anyone else could see the machine's opinion of the call in their lists.
            self.is_blind = False
            self.is_shared = not Review.objects.untouched().filter(pk=self.pk).exists()
        self.reviewer = reviewer

    def take_score(self, result: Score) -> None:
        self.score, self.sections = result.value, section_scores(result)


class Answer(models.Model):
    """A person's answer, and once submitted a training label beside the machine's answer."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="answers", db_index=False)
    criterion = models.CharField(max_length=100)
    value = models.CharField(max_length=100)
    # False for a pre-filled answer that was merely left standing, which proves much less.
    is_touched = models.BooleanField(default=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["review", "criterion"], name="one_answer_per_criterion")
        ]

    def __str__(self) -> str:
        return f"{self.criterion}: {self.value}"


class Evidence(models.Model):
    """A sentence that a reviewer added to an answer's evidence, or struck from it."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="evidence", db_index=False)
    criterion = models.CharField(max_length=100)
    utterance = models.ForeignKey(Utterance, models.CASCADE, related_name="+")
    is_added = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["review", "criterion", "utterance"], name="one_verdict_per_evidence"
            )
        ]

    def __str__(self) -> str:
        return f"{self.criterion}: utterance {self.utterance_id}"


class Comment(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField(max_length=4000)
    moment = models.FloatField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"comment on review {self.review_id}"
