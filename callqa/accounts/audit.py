"""Writing the audit trail. Record a change in the transaction that makes it."""

from datetime import timedelta

from django.utils import timezone

from callqa.accounts.models import Action, AuditEntry, User

__all__ = ["Action", "access_of", "record", "record_access", "record_listening", "record_reading"]

ONE_SITTING = timedelta(minutes=30)
NO_ACCESS = "no access"


def record(actor: User | None, action: Action, subject: str, call: int | None = None) -> None:
    """Add an entry to the audit trail.

    `subject` must quote nothing from a call, not even its file's name.
    """
    AuditEntry.objects.create(actor=actor, action=action, subject=subject, call=call)


def record_listening(listener: User, call: int, subject: str = "The recording") -> None:
    """Note in the audit trail that someone listened to a call.

    It is noted once a sitting, since a player fetches a recording in many pieces.
    """
    _once_a_sitting(listener, Action.LISTENED, subject, call)


def record_reading(reader: User, what: str) -> None:
    """Note in the audit trail, once a sitting, that someone read data through the API.

    It counts as an export, since page by page the API gives all that an export does.
    """
    _once_a_sitting(reader, Action.EXPORTED, f"{what}, through the API")


def _once_a_sitting(actor: User, action: Action, subject: str, call: int | None = None) -> None:
    lately = AuditEntry.objects.filter(actor=actor, at__gte=timezone.now() - ONE_SITTING)
    if not lately.filter(action=action, subject=subject, call=call).exists():
        record(actor, action, subject, call)


def access_of(person: User) -> str:
    """Describe everything that decides what someone can see, and how they sign in."""
    if not (person.pk and person.is_active and person.roles):
        return NO_ACCESS
    teams = ["every team"] if person.supervises_all else person.supervised_teams.all()
    supervisor = f"supervisor of {' and '.join(map(str, teams)) or 'no team'}"
    roles = ", ".join(supervisor if role == "supervisor" else role for role in person.roles)
    return f"{roles}, signing in as {person.username}" if person.username else roles


def record_access(by: User | None, person: User, before: str = NO_ACCESS) -> None:
    if (now := access_of(person)) != before:
        record(by, Action.ACCESS, f"{person}: from {before} to {now}")
