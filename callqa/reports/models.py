from datetime import datetime
from typing import Self

from django.db import models
from django.http import QueryDict
from django.urls import reverse

from callqa.accounts.models import Team, User
from callqa.calls.models import Call, Utterance, seen_by
from callqa.fields.models import Details
from callqa.reviews.alerts import raises_alert
from callqa.reviews.models import QueueEntry, blind_calls_of
from callqa.rubrics.models import RubricVersion
from callqa.rubrics.scopes import versions_in_use
from ml.ranking.wording import with_answer

# Every time zone's midnight falls on a quarter of an hour.
QUARTER_SECONDS = 900
LONGEST_FILTER_NAME = 60


def quarter_of(moment: datetime) -> int:
    return int(moment.timestamp() // QUARTER_SECONDS)


def criterion_key(series: int, criterion: str) -> str:
    """A criterion's key prefixed with its rubric's id.

    Two rubrics may use one key for different questions.
    """
    return f"{series}.{criterion}"


class Trait(models.Model):
    """A tag, or one answer to one criterion."""

    class Kind(models.TextChoices):
        TAG = "tag"
        FAILURE = "failure"
        CREDIT = "credit"
        # N/A or unsure.
        NO_VERDICT = "no_verdict"

    kind = models.CharField(max_length=10, choices=Kind)
    # A tag's key, or a `criterion_key`.
    key = models.CharField(max_length=200)
    value = models.CharField(max_length=100, blank=True)
    title = models.TextField()
    value_title = models.TextField(blank=True)
    # Whose wording the titles follow.
    version = models.ForeignKey(RubricVersion, models.CASCADE, related_name="+")

    class Meta:
        # The newest wording last.
        ordering = ["version_id", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["kind", "key", "value"], name="each_trait_once")
        ]

    def __str__(self) -> str:
        return with_answer(self.title, self.value_title) if self.value else self.title

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.kind, self.key, self.value


def traits_shown_to(user: User) -> list[Trait]:
    """All the traits, except that an agent is not shown the tags that raise alerts."""
    if user.is_supervisor:
        return list(Trait.objects.all())
    traits = list(Trait.objects.prefetch_related("version"))
    versions = {*versions_in_use(), *(trait.version for trait in traits)}
    alerts = {tag.key for version in versions for tag in version.rubric.tags if raises_alert(tag)}
    return [t for t in traits if not (t.kind == Trait.Kind.TAG and t.key in alerts)]


class FactQuerySet(models.QuerySet["Fact"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(seen_by(user)).without_blind_calls_of(user)

    def without_blind_calls_of(self, user: User) -> Self:
        """Leave out the calls that the user has yet to score blind.

        Even a match with a filter would tell a blind scorer what the machine thinks.
        """
        return self.exclude(pk__in=blind_calls_of(user))


class Fact(Details):
    """All that reports count and filters ask about a call, in a row of about 250 bytes."""

    queue_entry = models.OneToOneField(
        QueueEntry, models.CASCADE, primary_key=True, related_name="+"
    )
    agent = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+", db_index=False)
    site = models.CharField(max_length=100, blank=True)
    date = models.DateTimeField()
    quarter = models.IntegerField()
    is_scorable = models.BooleanField()
    automatic_score = models.FloatField(null=True)
    reviewed_score = models.FloatField(null=True)
    silence = models.FloatField(null=True)
    talk_over = models.FloatField(null=True)
    # The ids of its tags and answers, packed by `traits.py`.
    traits = models.TextField()

    objects = FactQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["quarter"]),
            models.Index(fields=["team", "quarter"]),
            models.Index(fields=["agent", "team", "quarter"]),
            models.Index(fields=["silence"], name="fact_silence"),
            models.Index(fields=["talk_over"], name="fact_talk_over"),
        ]

    def __str__(self) -> str:
        return f"facts of call {self.pk}"


class Rollup(models.Model):
    """The sums of one block's facts under one grouping. `rollups.py` knows the format."""

    # The block's first quarter.
    start = models.IntegerField()
    layout = models.CharField(max_length=16)
    # A [team id, value of the grouping's key] for each row of the two compressed matrices.
    groups = models.JSONField()
    sums = models.BinaryField()
    traits = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["layout", "start"], name="each_rollup_once")]

    def __str__(self) -> str:
        return f"rollup {self.layout} from quarter {self.start}"


class PackedBlock(models.Model):
    """One packing of a block's facts into columns, which all have its calls in one order."""

    start = models.IntegerField(unique=True)
    calls = models.IntegerField()

    def __str__(self) -> str:
        return f"facts packed from quarter {self.start}"


class PackedColumn(models.Model):
    """A key, a measure or the traits of each of a block's calls. `packing.py` knows the format."""

    block = models.ForeignKey(PackedBlock, models.CASCADE, related_name="+")
    layout = models.CharField(max_length=60)
    # The type of the compressed cells, as numpy names it.
    kind = models.CharField(max_length=4)
    values = models.JSONField()
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"column {self.layout} of block {self.block_id}"


class ChangedBlock(models.Model):
    """Says that a block's rollups are out of date. Each change adds its own, so none is missed."""

    start = models.IntegerField(db_index=True)

    def __str__(self) -> str:
        return f"change to the block from quarter {self.start}"


class Document(models.Model):
    """A transcript as the full-text index reads it. A migration in SQL adds that index."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="+")
    # So that it goes when the transcript does, even if the call stays.
    first_line = models.ForeignKey(Utterance, models.CASCADE, related_name="+")
    terms = models.TextField()

    def __str__(self) -> str:
        return f"terms of call {self.pk}"


class SavedFilter(models.Model):
    owner = models.ForeignKey(User, models.CASCADE, related_name="saved_filters", db_index=False)
    name = models.CharField(max_length=LONGEST_FILTER_NAME)
    query = models.TextField()
    # With the other supervisors.
    is_shared = models.BooleanField(default=False, db_default=False)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["owner", "name"], name="one_filter_per_name")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("reports:saved_filter", args=[self.pk])

    @property
    def parameters(self) -> QueryDict:
        return QueryDict(self.query)
