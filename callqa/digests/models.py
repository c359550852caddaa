from django.db import models

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.reports.models import SavedFilter


class Subscription(models.Model):
    """Whether a supervisor gets the weekly digest. Someone without a row does."""

    person = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    is_wanted = models.BooleanField(default=True)
    # The Monday of the last week that was dealt with.
    last_week = models.DateField(null=True)

    def __str__(self) -> str:
        return f"digest of person {self.pk}"


class Watch(models.Model):
    """A person's wish to hear of calls that newly match a saved filter."""

    saved = models.ForeignKey(SavedFilter, models.CASCADE, related_name="watches", db_index=False)
    person = models.ForeignKey(User, models.CASCADE, related_name="watches")
    # The query that its matches are of. Until it is the filter's own, no match is news.
    query = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["saved", "person"], name="each_watch_once")]

    def __str__(self) -> str:
        return f"watch on saved filter {self.saved_id}"


class Match(models.Model):
    """A recent call that a watch knows of already."""

    watch = models.ForeignKey(Watch, models.CASCADE, related_name="matches", db_index=False)
    call = models.ForeignKey(Call, models.CASCADE, related_name="+")
    found_on = models.DateField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["watch", "call"], name="each_match_once")]

    def __str__(self) -> str:
        return f"call {self.call_id} in watch {self.watch_id}"
