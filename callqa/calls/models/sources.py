from typing import Any
from zoneinfo import ZoneInfo

from django.core.validators import RegexValidator
from django.db import models
from django.urls import reverse

from ml.tables.dates import DateOrder
from ml.tables.phones import Direction


class Source(models.Model):
    """Where a phone system leaves its files, and how to read them."""

    CHANNELS = [("left", "Left"), ("right", "Right"), ("", "Tell from what is said")]
    DATE_ORDERS = [
        ("", "Tell from the file, and never guess"),
        (DateOrder.DAY_FIRST.value, "Day first: 31/01/2027"),
        (DateOrder.MONTH_FIRST.value, "Month first: 01/31/2027"),
        (DateOrder.YEAR_FIRST.value, "Year first: 27/01/31"),
    ]
    INTERVALS = [
        (1, "Every minute"),
        (5, "Every 5 minutes"),
        (60, "Every hour"),
        (1440, "Every day"),
        (0, "Only when asked"),
    ]

    name = models.CharField(max_length=100, unique=True)
    location = models.CharField(
        "folder or S3 prefix",
        max_length=1000,
        help_text="Such as /var/spool/asterisk/monitor or s3://bucket/calls/. It is only read.",
    )
    minutes_between = models.PositiveSmallIntegerField("collect", choices=INTERVALS, default=5)
    site = models.CharField(max_length=100, blank=True)
    language = models.CharField(
        max_length=4,
        blank=True,
        validators=[RegexValidator(r"^([a-z]{2,3}|auto)$", "Give a code such as en, or auto.")],
        help_text="A code such as en or de, or auto to detect it. If empty, as in Settings.",
    )
    vocabulary = models.TextField(
        max_length=1000,
        blank=True,
        help_text="Company and product names, one a line. If empty, as in Settings.",
    )
    time_zone = models.CharField(
        max_length=64, default="UTC", help_text="Of times in file names and tables."
    )
    date_order = models.CharField(max_length=3, choices=DATE_ORDERS, blank=True)
    inbound_channel = models.CharField(
        "agent's channel, inbound", max_length=5, choices=CHANNELS, blank=True
    )
    outbound_channel = models.CharField(
        "agent's channel, outbound", max_length=5, choices=CHANNELS, blank=True
    )
    # A key of `ml.filenames.PRESETS`, or a pattern of the admin's own.
    pattern = models.CharField(max_length=500, blank=True)
    # For fields of a call record, the name or number of their column.
    columns = models.JSONField(default=dict, blank=True)
    keeps_originals = models.BooleanField(
        "keep the unredacted recordings",
        default=False,
        help_text="Of calls that come in from now on. They may hold card numbers. Only admins can"
        " download them, and each download goes into the call's history.",
    )

    collected_at = models.DateTimeField(null=True, editable=False)
    # Why the last collection could not read everything.
    problem = models.TextField(blank=True, editable=False)
    # A file that was read under a lower revision is read again.
    revision = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def save(self, **kwargs: Any) -> None:
        settings = ("pattern", "columns", "time_zone", "date_order", "site")
        if stored := Source.objects.filter(pk=self.pk).first():
            has_changed = any(getattr(stored, name) != getattr(self, name) for name in settings)
            self.revision = stored.revision + has_changed
        super().save(**kwargs)

    def get_absolute_url(self) -> str:
        return reverse("intake:source", args=[self.pk])

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def agent_channel(self, direction: str) -> str:
        """The agent's channel, or empty if that depends on a direction that is not known."""
        if direction == Direction.OUTBOUND:
            return self.outbound_channel
        is_settled = direction or self.inbound_channel == self.outbound_channel
        return self.inbound_channel if is_settled else ""
