from django.db import models

from callqa.calls.models import Call

LONGEST_NAME = 60


class Reason(models.Model):
    """Something that customers call about."""

    name = models.CharField(max_length=LONGEST_NAME)

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name


class CallReason(models.Model):
    """Why one call was made. `reason` is empty if the call fits none."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="reason_found")
    reason = models.ForeignKey(Reason, models.SET_NULL, null=True, related_name="calls")

    def __str__(self) -> str:
        return f"reason of call {self.pk}"
