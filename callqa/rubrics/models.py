from functools import lru_cache
from typing import Any, Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from callqa.accounts.models import Team, User
from callqa.calls.models import Call
from ml.rubric.file import read_published
from ml.rubric.form import Rubric

# A published version never changes, so its text is parsed once in each process.
_parse = lru_cache(maxsize=32)(read_published)


class Series(models.Model):
    """One rubric through its versions: the calls that it is for, and its draft."""

    # What `admits` reads of a call.
    CALL_FIELDS = ("site", "team", "direction", "is_bot")

    # At first the starter. It takes the calls that no other does, and cannot be switched off.
    is_main = models.BooleanField(default=False)
    # Where scopes overlap, the rubric with the higher precedence takes the call.
    precedence = models.PositiveIntegerField(default=0)
    is_active = models.BooleanField(default=True)
    # An empty list means any. Teams are plain ids, so that deleting one never widens a scope.
    sites = models.JSONField(default=list)
    teams = models.JSONField(default=list)
    directions = models.JSONField(default=list)
    # By a dimension's name, the values of which a call must have one. See `fields/scopes.py`.
    conditions = models.JSONField(default=dict)
    # A rubric is for bots' calls or for people's, and never for both.
    is_for_bots = models.BooleanField(default=False)

    # A checked `Rubric` as JSON, or None while it would say the same as the newest version.
    draft = models.JSONField(null=True)
    drafted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    drafted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-precedence", "-pk"]
        verbose_name_plural = "series"
        constraints = [
            models.UniqueConstraint(
                fields=["is_main"], condition=Q(is_main=True), name="one_main_rubric"
            )
        ]

    def __str__(self) -> str:
        return self.working.title

    def get_absolute_url(self) -> str:
        return reverse("editor:outline", args=[self.pk])

    @classmethod
    def main(cls) -> Self:
        return cls.objects.get_or_create(is_main=True)[0]

    @property
    def newest(self) -> "RubricVersion | None":
        return self.versions.first()

    @property
    def working(self) -> Rubric:
        """What the editor shows: the draft, or else the newest version."""
        return Rubric.model_validate(self.draft) if self.draft else self.versions.all()[0].rubric

    @property
    def scope(self) -> str:
        """The scope without its `conditions`, such as "Outbound calls at Leeds or Manila"."""
        calls = "calls taken by bots" if self.is_for_bots else "calls"
        kind = f"{' or '.join(self.directions) or 'all'} {calls}"
        teams = [team.name for team in Team.objects.filter(pk__in=self.teams)]
        of = f" of {' or '.join(teams) or 'a deleted team'}" if self.teams else ""
        at = f" at {' or '.join(self.sites)}" if self.sites else ""
        return kind.capitalize() + of + at

    @property
    def can_be_main(self) -> bool:
        """Whether it is in use for all people's calls, so that the main rubric scores none."""
        is_limited = any(
            (self.sites, self.teams, self.directions, self.conditions, self.is_for_bots)
        )
        return self.is_active and not (self.is_main or is_limited) and self.newest is not None

    def admits(self, call: Call) -> bool:
        """Whether the call is in scope, leaving aside the `conditions`."""
        sites = [site.casefold() for site in self.sites]
        return (
            call.is_bot == self.is_for_bots
            and (not sites or call.site.casefold() in sites)
            and (not self.teams or call.team_id in self.teams)
            and (not self.directions or call.direction in self.directions)
        )

    def lock(self) -> None:
        """Read it afresh, and keep other writers off it until the transaction ends."""
        self.refresh_from_db(from_queryset=Series.objects.select_for_update())


class RubricVersion(models.Model):
    """A published rubric file. Criteria and tags keep their keys from version to version."""

    series = models.ForeignKey(Series, models.PROTECT, related_name="versions")
    # Counted over all rubrics, so that the number alone names a form.
    number = models.PositiveIntegerField(unique=True)
    text = models.TextField()
    published_at = models.DateTimeField(auto_now_add=True)
    published_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["-number"]

    def __str__(self) -> str:
        return f"{self.rubric.title}, version {self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.series_id = self.series_id or Series.main().pk
        super().save(*args, **kwargs)

    @property
    def rubric(self) -> Rubric:
        return _parse(self.text)
