"""People and teams from a table. An empty cell changes nothing, and nobody is removed."""

from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms import model_to_dict

from callqa.accounts import audit
from callqa.accounts.models import Team, User
from callqa.intake.masking import storable
from callqa.intake.models import Import
from callqa.intake.results import ImportResult
from callqa.jobs.queue import enqueue
from ml.errors import UnreadableFile
from ml.tables.columns import BadCell, quoted
from ml.tables.people import Person, read_people

ROLES = {role: role for role in User.ROLES} | {
    "administrator": "admin",
    "advisor": "agent",
    "team lead": "supervisor",
    "team leader": "supervisor",
}
EVERY_TEAM = {"all", "all teams", "every team"}


def import_people(batch: Import, path: Path) -> ImportResult:
    read = read_people(path)
    problems, stored, new = list(read.problems), 0, 0
    for person in read.records:
        try:
            new += _store(batch, person)
            stored += 1
        except (BadCell, ValidationError) as error:
            cause = " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
            problems.append(UnreadableFile(cause, location=f"row {person.row}"))
    enqueue("intake.match_agents")
    return ImportResult("person", stored, new, problems)


@transaction.atomic
def _store(batch: Import, person: Person) -> bool:
    """Create or update the person that a row describes, and say whether anything changed."""
    user = _existing(person) or User(name=person.email, is_agent=not person.supervises)
    before, access = model_to_dict(user), audit.access_of(user)
    was_admin, was_privileged = user.is_admin, _is_privileged(user)
    user.name = storable(person.name) or user.name
    user.username = user.username or person.email or None
    user.phone_id = person.phone_system_id or user.phone_id
    user.team = _team(person.team) if person.team else user.team
    _set_roles(user, person)
    if was_admin and not user.is_admin:
        _require_another_admin(user)
    user.full_clean(exclude=["password"])
    user.save()
    if person.supervises:
        user.supervised_teams.set([] if user.supervises_all else map(_team, person.supervises))
    if audit.access_of(user) != access and (was_privileged or _is_privileged(user)):
        _require_a_sender(batch)
    audit.record_access(batch.started_by, user, access)
    return model_to_dict(user) != before


def _existing(person: Person) -> User | None:
    """The user whom a row describes, or None if they are new.

    They are found by e-mail address, or else by a name that nothing in the row contradicts.
    """
    found = list(User.objects.filter(username=person.email)) if person.email else []
    if not found and person.name:
        found = [
            user
            for user in User.objects.filter(name__iexact=person.name)
            if not (person.email and "@" in (user.username or ""))
        ]
        if len(found) > 1 or any(_has_other_id(user, person) for user in found):
            found = [user for user in found if user.phone_id == person.phone_system_id] or found
            if len(found) > 1 or _has_other_id(found[0], person):
                raise BadCell(
                    "Someone of this name is here already, and the row does not show whether it"
                    " is the same person. Change or add them on the People page."
                )
    user = found[0] if found else None
    if person.phone_system_id:
        holders = User.objects.filter(is_active=True, phone_id__iexact=person.phone_system_id)
        if holder := next((holder for holder in holders if holder != user), None):
            raise BadCell(f"{holder} already has the id {quoted(person.phone_system_id)}.")
    return user


def _has_other_id(user: User, person: Person) -> bool:
    ids = {user.phone_id.casefold(), person.phone_system_id.casefold()}
    return len(ids - {""}) > 1


def _set_roles(user: User, person: Person) -> None:
    if unknown := [role for role in person.roles if role not in ROLES]:
        raise BadCell(f"{quoted(unknown[0])} is not a role. Use {', '.join(User.ROLES)}.")
    if person.roles:
        stated = {ROLES[role] for role in person.roles}
        if person.supervises and "supervisor" not in stated:
            raise BadCell("The row names teams to supervise, but not the role supervisor.")
        for role in User.ROLES:
            setattr(user, f"is_{role}", role in stated)
    if person.supervises:
        user.is_supervisor = True
        user.supervises_all = any(team.casefold() in EVERY_TEAM for team in person.supervises)


def _is_privileged(user: User) -> bool:
    return bool(set(user.roles) - {"agent"})


def _require_a_sender(batch: Import) -> None:
    # Whoever can write to a phone system's folder must not be able to let themselves in.
    if batch.source and not batch.started_by:
        raise BadCell("A file from a source can only add and change agents. Upload it instead.")


def _require_another_admin(user: User) -> None:
    others = User.objects.filter(is_admin=True).exclude(pk=user.pk)
    if not any(admin.can_sign_in for admin in others):
        raise BadCell(f"{user} is the only admin who can sign in. Add admin to their roles.")


def _team(name: str) -> Team:
    team = Team.objects.filter(name__iexact=name).first() or Team(name=name)
    if team.pk is None:
        team.full_clean()
        team.save()
    return team
