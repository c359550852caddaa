import base64
import secrets
import uuid

from django.core.serializers.json import DjangoJSONEncoder
from django.core.validators import URLValidator
from django.db import models
from django.db.models import Q

from callqa.accounts.models import User


class Notice(models.Model):
    """A line in a person's inbox. It may be e-mailed, so it never quotes a call."""

    person = models.ForeignKey(User, models.CASCADE, related_name="notices")
    text = models.TextField()
    path = models.CharField(max_length=200)
    at = models.DateTimeField(auto_now_add=True)
    is_read = models.BooleanField(default=False)
    # It is mailed without waiting for others, and never taken back.
    is_urgent = models.BooleanField(default=False)
    awaits_mail = models.BooleanField(default=False)
    # What the e-mail says beyond the line. It is kept only until that is sent.
    mail_body = models.TextField(blank=True, db_default="")

    class Meta:
        ordering = ["-pk"]
        indexes = [
            models.Index(fields=["person"], condition=Q(is_read=False), name="unread_notices"),
            models.Index(fields=["person"], condition=Q(awaits_mail=True), name="unsent_notices"),
        ]

    def __str__(self) -> str:
        return self.text


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(24)).decode()


class Webhook(models.Model):
    url = models.URLField("address", max_length=500, validators=[URLValidator(["http", "https"])])
    secret = models.CharField(max_length=64, default=new_secret, editable=False)
    call_scored = models.BooleanField("when a call is scored", default=True)
    review_submitted = models.BooleanField("when a review is submitted or changed", default=True)
    alert_raised = models.BooleanField("when a call raises a self-harm alert", default=True)
    # Its latest message took long to be answered, or to fail.
    is_slow = models.BooleanField(default=False, db_default=False, editable=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.url


class Delivery(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    # The same on every attempt, so that the receiver can drop a repeat.
    message_id = models.UUIDField(default=uuid.uuid4, editable=False)
    body = models.JSONField(encoder=DjangoJSONEncoder)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    outcome = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return str(self.message_id)
