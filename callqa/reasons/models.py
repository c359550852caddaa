from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.crypto import salted_hmac

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.web.seen import version_of

LONGEST_NAME = 60
# The calls by which the reasons are recognised.
TEACHES = Q(is_example=True) | Q(corrected_by__isnull=False)


class ReasonQuerySet(models.QuerySet["Reason"]):
    def live(self) -> Self:
        return self.filter(merged_into=None)

    def locked(self) -> Self:
        # Without its key, so that calls can be given the reason meanwhile.
        return self.select_for_update(no_key=True).order_by("pk")


class Reason(models.Model):
    """Something that customers call about."""

    name = models.CharField(max_length=LONGEST_NAME)
    # A person gave the name. Any other comes from the calls, and changes if they no longer say it.
    is_named = models.BooleanField(default=False)
    # How many calls it was found among. It is found afresh once there are twice as many, unless
    # a person has settled it by using or changing it.
    found_among = models.PositiveIntegerField(default=0)
    is_settled = models.BooleanField(default=False)
    # These two last until a job has moved the calls.
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    is_splitting = models.BooleanField(default=False)

    objects = ReasonQuerySet.as_manager()

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def plain_name(self) -> str:
        """A name that holds nothing of any call."""
        return f"Reason {self.pk}"

    @property
    def version(self) -> str:
        return version_of(self.name, self.is_splitting)


class FormerReasonQuerySet(models.QuerySet["FormerReason"]):
    def record(self, reason: Reason) -> None:
        """Call it before a merged reason is deleted."""
        self.filter(successor=reason).update(successor=reason.merged_into_id)
        known = {"successor_id": reason.merged_into_id, "name_key": _key_of(reason.name)}
        self.update_or_create(pk=reason.pk, defaults=known)

    def successor_of(self, id_or_name: str) -> int | None:
        which = Q(name_key=_key_of(id_or_name))
        if id_or_name.isdecimal() and len(id_or_name) <= LONGEST_NAME:
            which |= Q(pk=int(id_or_name))
        return self.filter(which).values_list("successor", flat=True).last()


def _key_of(name: str) -> str:
    return salted_hmac("reason name", name.casefold().encode(errors="replace")).hexdigest()


class FormerReason(models.Model):
    """Where a merged reason's calls went, so that a bookmark that names it still opens."""

    id = models.BigIntegerField(primary_key=True)
    # A keyed hash, since the name may be the words of a call that is erased later.
    name_key = models.CharField(max_length=40)
    successor = models.ForeignKey(Reason, models.CASCADE, related_name="+")

    objects = FormerReasonQuerySet.as_manager()

    def __str__(self) -> str:
        return f"former reason {self.pk}"


class CallReason(models.Model):
    """Why one call was made. `reason` is empty if the call fits none."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="reason_found")
    reason = models.ForeignKey(Reason, models.SET_NULL, null=True, related_name="calls")
    is_example = models.BooleanField(default=False)
    corrected_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False
    )
    corrected_at = models.DateTimeField(null=True)
    # The encoder that last saw the call, or empty if none has since the call changed.
    encoder = models.CharField(max_length=255, blank=True)
    # Half-precision numbers for the words that state the reason. None if no words do.
    vector = models.BinaryField(null=True)

    class Meta:
        indexes = [models.Index(fields=["reason"], condition=TEACHES, name="reason_examples")]

    def __str__(self) -> str:
        return f"reason of call {self.pk}"
