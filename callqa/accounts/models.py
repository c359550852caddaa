from typing import Any, ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, RegexValidator, validate_email
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.crypto import salted_hmac
from knox.models import AuthToken


class Team(models.Model):
    name = models.CharField(max_length=100)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="team_name_is_unique",
                violation_error_message="There is already a team with this name.",
            )
        ]

    def __str__(self) -> str:
        return self.name


class UserQuerySet(models.QuerySet["User"]):
    def agents_of(self, supervisor: "User") -> Self:
        agents = self.filter(is_agent=True)
        if supervisor.supervises_all:
            return agents
        return agents.filter(team__in=[team.pk for team in supervisor.supervised_teams.all()])

    def supervising(self, team: Team | None) -> Self:
        covers_team = Q(supervises_all=True)
        if team:
            covers_team |= Q(supervised_teams=team)
        return self.filter(covers_team, is_supervisor=True, is_active=True).distinct()

    def known_as(self, label: str) -> Self:
        """The people whom a phone system or a command line could mean by a label."""
        return self.filter(
            Q(phone_id__iexact=label) | Q(username__iexact=label) | Q(name__iexact=label)
        )


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username=(username or "").lower())


class User(AbstractBaseUser):
    """A person. An agent can have calls long before having a sign-in name or a password."""

    ROLES = ("supervisor", "agent", "admin", "annotator")

    name = models.CharField(max_length=150)
    username = models.CharField(
        "sign-in name",
        max_length=254,
        unique=True,
        null=True,
        blank=True,
        help_text="An e-mail address or any other name. Empty for someone who does not sign in.",
    )
    phone_id = models.CharField(
        "phone-system id",
        max_length=100,
        blank=True,
        db_index=True,
        help_text="The extension or agent id by which recordings name this person.",
    )
    team = models.ForeignKey(Team, models.PROTECT, null=True, blank=True, related_name="members")
    is_agent = models.BooleanField("agent", default=False, help_text="Sees their own calls.")
    is_supervisor = models.BooleanField(
        "supervisor", default=False, help_text="Reviews the calls of the teams chosen below."
    )
    is_admin = models.BooleanField(
        "admin", default=False, help_text="Manages people, sources, the rubric and the models."
    )
    is_annotator = models.BooleanField(
        "annotator", default=False, help_text="Labels single sentences, and sees no scores."
    )
    supervises_all = models.BooleanField(
        "supervises every team", default=False, help_text="Also sees calls that have no team."
    )
    supervised_teams = models.ManyToManyField(Team, blank=True, related_name="supervisors")
    is_active = models.BooleanField(
        "active", default=True, help_text="Someone who left cannot sign in. Their calls remain."
    )
    # Sessions and password links are signed with it, so raising it ends them for good.
    session_epoch = models.PositiveIntegerField(default=0, editable=False)

    objects: ClassVar = UserManager.from_queryset(UserQuerySet)()

    USERNAME_FIELD = "username"
    REQUIRED_FIELDS = ["name"]

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def save(self, **kwargs: Any) -> None:
        super().save(**kwargs)
        if not self.is_active:
            # Ended, not merely refused, so that being enabled again does not bring them back.
            self.end_sessions()
            AuthToken.objects.filter(user=self).delete()

    def end_sessions(self) -> None:
        User.objects.filter(pk=self.pk).update(session_epoch=F("session_epoch") + 1)
        self.refresh_from_db(fields=["session_epoch"])

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        signed = f"{self.password} {self.session_epoch}"
        return salted_hmac("session", signed, secret, algorithm="sha256").hexdigest()

    def has_usable_password(self) -> bool:
        return bool(self.password) and super().has_usable_password()

    def clean(self) -> None:
        self.username = self.normalize_username(self.username).lower() if self.username else None

    @property
    def roles(self) -> list[str]:
        return [role for role in self.ROLES if getattr(self, f"is_{role}")]

    @property
    def email(self) -> str:
        """Where notices are sent: the sign-in name, if that is an address."""
        try:
            validate_email(self.username)
        except ValidationError:
            return ""
        return str(self.username)

    @property
    def can_sign_in(self) -> bool:
        # Someone who has signed in and has no password uses single sign-on.
        return bool(self.is_active and self.username and (self.password or self.last_login))

    def other_holder_of_id(self) -> "User | None":
        """Another active person with the same phone-system id. A leaver may keep theirs."""
        if not (self.phone_id and self.is_active):
            return None
        holders = User.objects.filter(is_active=True, phone_id__iexact=self.phone_id)
        return holders.exclude(pk=self.pk).first()

    def visible_teams(self) -> models.QuerySet[Team]:
        return Team.objects.all() if self.supervises_all else self.supervised_teams.all()


class Centre(models.Model):
    """What admins choose for the whole installation. There is one row."""

    language = models.CharField(
        max_length=3,
        default="en",
        blank=True,
        validators=[RegexValidator(r"^[a-z]{2,3}$", "Give a code such as en, de or es.")],
        help_text="A code such as en, de or es. If empty, it is detected on each call's speech.",
    )
    vocabulary = models.TextField(
        max_length=1000,
        blank=True,
        help_text="Company and product names, one a line, so that they are spelt right.",
    )
    masks_names = models.BooleanField(
        "mask people's names",
        default=False,
        help_text="In calls that come in from now on. Numbers and addresses are always masked.",
    )
    monthly_quota = models.PositiveSmallIntegerField(
        "random reviews for each agent a month",
        default=4,
        validators=[MaxValueValidator(100)],
        help_text="Calls drawn at random give every agent a fair average.",
    )

    dispute_days = models.PositiveSmallIntegerField(
        "days in which an agent can dispute a score",
        default=14,
        validators=[MaxValueValidator(365)],
    )
    requires_two_step = models.BooleanField(
        "require two-step sign-in of everyone",
        default=False,
        help_text="Those without an authenticator app are signed out, and set one up next.",
    )

    def __str__(self) -> str:
        return "settings"

    @classmethod
    def current(cls) -> Self:
        return cls.objects.first() or cls(pk=1)


class Action(models.TextChoices):
    LISTENED = "listened", "Listened"
    EXPORTED = "exported", "Exported"
    SCORE = "score", "Changed a score"
    RUBRIC = "rubric", "Changed a rubric"
    ACCESS = "access", "Changed access"
    SETTINGS = "settings", "Changed settings"
    ERASED = "erased", "Erased"
    SIGNED_IN = "signed_in", "Signed in"


class AuditEntry(models.Model):
    """Who did what. It holds nothing that was said in a call, so it outlives an erasure."""

    at = models.DateTimeField(default=timezone.now, db_index=True)
    # Empty for a command, a source or a schedule.
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    action = models.CharField(max_length=10, choices=Action)
    subject = models.TextField(blank=True)
    call = models.BigIntegerField(null=True, db_index=True)

    class Meta:
        indexes = [
            models.Index(fields=["actor", "at"], name="audit_by_actor"),
            models.Index(fields=["action", "at"], name="audit_by_action"),
        ]

    def __str__(self) -> str:
        return f"{self.get_action_display()} {self.subject}"
