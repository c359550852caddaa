"""What a supervisor must not miss in a call, whatever its score."""

from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce

from callqa.accounts.models import User
from callqa.calls.models import Call, supervised_by
from callqa.reviews.models.review import Review, blind_calls_of, of_call
from ml.patterns.heads import ALERTS
from ml.reader.alerts import SELF_HARM


class AlertQuerySet(models.QuerySet["Alert"]):
    def open(self) -> Self:
        return self.filter(acknowledged_at=None, cleared_by=None)

    def of_self_harm(self) -> Self:
        return self.filter(key=SELF_HARM)

    def visible_to(self, user: User) -> Self:
        """Those in the calls that a person supervises. Scoring blind hides all but self-harm."""
        is_shown = Q(key=SELF_HARM) | ~Q(call__in=blind_calls_of(user))
        return self.filter(of_call(supervised_by(user)), is_shown)

    def unsupervised(self) -> Self:
        """Those in calls that no supervisor can open."""
        supervisors = User.objects.filter(
            Q(supervises_all=True) | Q(supervised_teams=OuterRef("call__team")),
            ~Q(pk=Coalesce(OuterRef("call__agent"), 0, output_field=models.BigIntegerField())),
            is_supervisor=True,
            is_active=True,
        )
        return self.filter(~Exists(supervisors))


class Alert(models.Model):
    """One kind of alert in one call. It outlives the call's pre-filled forms and transcripts."""

    call = models.ForeignKey(Call, models.CASCADE, related_name="alerts", db_index=False)
    # A built-in alert's key, or that of a rubric's tag.
    key = models.CharField(max_length=64)
    title = models.CharField(max_length=200)
    # Utterance ids. They lead nowhere once the transcript has been replaced.
    lines = models.JSONField()
    # False if the latest reading does not find it.
    is_found = models.BooleanField(default=True)
    raised_at = models.DateTimeField(auto_now_add=True)
    # Who has been sent a notice of it.
    told = models.ManyToManyField(User, related_name="+")

    acknowledged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    acknowledged_at = models.DateTimeField(null=True)
    # The submitted review that closed it. None ever closes a self-harm alert.
    cleared_by = models.ForeignKey(
        Review, models.SET_NULL, null=True, related_name="cleared_alerts", db_index=False
    )

    objects = AlertQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["call", "key"], name="each_alert_once")]
        indexes = [
            models.Index(fields=["key", "acknowledged_at", "call"], name="alerts_by_key"),
            # Without the empty ones, or SQLite would look for a call's open alerts among them all.
            models.Index(
                fields=["cleared_by"], condition=Q(cleared_by__isnull=False), name="cleared_alerts"
            ),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_open(self) -> bool:
        return self.acknowledged_at is None and self.cleared_by_id is None

    @property
    def is_self_harm(self) -> bool:
        return self.key == SELF_HARM

    @property
    def order(self) -> tuple[int, str]:
        """The built-in alerts come first, from the gravest."""
        return ALERTS.index(self.key) if self.key in ALERTS else len(ALERTS), self.key
