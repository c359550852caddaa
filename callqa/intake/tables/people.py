"""People and teams from a table. An empty cell changes nothing, and nobody is removed."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms import model_to_dict

from callqa.accounts import audit
from callqa.accounts.models import Team, User
from callqa.intake.agents import follow_person, labels_of
from callqa.intake.masking import storable
from callqa.intake.models import AgentLabel, Import
from callqa.intake.results import MOST_LISTED, ImportResult, Progress, with_progress
from callqa.pacing import with_pauses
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
BOTH_NAMES = (
    "People who have both an e-mail address and a user name sign in with the address. Calls find"
    " an agent by either."
)


class IdTaken(BadCell):
    """Another person has the phone-system id that a row gives to `user`."""

    def __init__(self, user: User, holder: User) -> None:
        super().__init__(f"{holder} already has the id {quoted(user.phone_id)}.")
        self.user, self.holder = user, holder


def import_people(batch: Import, path: Path, progress: Progress) -> ImportResult:
    read = read_people(path)
    table = _PeopleTable(batch, read.records)
    errors = table.store_all(progress)
    problems = [*read.problems, *(_problem(p.row, error) for p, error in errors.items())]
    doubts = [*read.doubts, *table.notes[:MOST_LISTED]]
    if any(p.email and p.username not in ("", p.email) for p in read.records):
        doubts.append(BOTH_NAMES)
    return ImportResult("person", len(table.rows), table.changed, problems, doubts=doubts)


def _problem(row: int, error: Exception) -> UnreadableFile:
    cause = " ".join(error.messages) if isinstance(error, ValidationError) else str(error)
    return UnreadableFile(cause, location=f"row {row}")


class _PeopleTable:
    def __init__(self, batch: Import, people: Sequence[Person]) -> None:
        self.batch, self.people = batch, people
        self.addresses = {person.email for person in people}
        self.names = {(key, p.name.casefold()) for p in people for key in (p.email, p.username)}
        # For each user who was stored, the row that described them.
        self.rows: dict[int, int] = {}
        self.changed = 0
        self.notes: list[str] = []

    def store_all(self, progress: Progress) -> dict[Person, Exception]:
        """Store every row that can be, and give the error of each other row."""
        errors: dict[Person, Exception] = {}
        rows = list(self.people)
        while rows:
            for person in with_pauses(with_progress(rows, progress)):
                try:
                    self.store(person)
                    errors.pop(person, None)
                except (BadCell, ValidationError) as error:
                    errors[person] = error
            # A row further down may have given the id's holder another.
            blocked = [person for person in rows if isinstance(errors.get(person), IdTaken)]
            rows = blocked if len(blocked) < len(rows) else []
        for ring in filter(self._swap, list(_rings(errors))):
            for person in ring.values():
                del errors[person]
        return errors

    def _swap(self, ring: Mapping[int, Person]) -> bool:
        """Store the rows of users who take each other's ids: all of them, or else none."""
        so_far = dict(self.rows), self.changed, list(self.notes)
        try:
            with transaction.atomic():
                for user in User.objects.filter(pk__in=ring):
                    labels, user.phone_id = labels_of(user), ""
                    user.save(update_fields=["phone_id"])
                    follow_person(user, labels)
                for person in ring.values():
                    self.store(person)
        except (BadCell, ValidationError):
            self.rows, self.changed, self.notes = so_far
            return False
        return True

    @transaction.atomic
    def store(self, person: Person) -> None:
        """Create or update the person that a row describes."""
        user = self._existing(person) or User(name=person.email, is_agent=not person.supervises)
        if row := self.rows.get(user.pk):
            raise BadCell(
                f"Row {row} is already about {user}. Give each person one row, and an e-mail"
                " address or user name of their own."
            )
        before, access, labels = model_to_dict(user), audit.access_of(user), labels_of(user)
        was_admin, was_privileged = user.is_admin, _is_privileged(user)
        _fill_in(user, person)
        if was_admin and not user.is_admin:
            _require_another_admin(user)
        user.full_clean(exclude=["password"])
        user.save()
        _set_supervised_teams(user, person)
        is_renamed = before["username"] not in (None, user.username)
        if is_renamed or (
            audit.access_of(user) != access and (was_privileged or _is_privileged(user))
        ):
            _require_a_sender(self.batch)
        audit.record_access(self.batch.started_by, user, access)
        follow_person(user, labels)
        _keep_user_name(user, person)
        self.rows[user.pk] = person.row
        self.changed += model_to_dict(user) != before
        if is_renamed:
            self.notes.append(f"{user} now signs in as {user.username}, not {before['username']}.")

    def _existing(self, person: Person) -> User | None:
        """The user whom a row describes, or None if they are new.

        They are found by sign-in name, or else by a name that nothing in the row contradicts.
        """
        for name in filter(None, (person.email, person.username)):
            if user := User.objects.filter(username=name).first():
                is_listed = (name, user.name.casefold()) in self.names
                has_other_name = person.name.casefold() not in ("", user.name.casefold())
                if has_other_name and (is_listed or _has_other_id(user, person)):
                    raise BadCell(
                        f"{user} signs in with this e-mail address or user name. Give each person"
                        " their own, or change this one on the People page."
                    )
                return user
        namesakes = [
            user
            for user in User.objects.filter(name__iexact=person.name)
            if not (person.email and user.email and user.email in self.addresses)
        ]
        if person.phone_system_id:
            wanted = person.phone_system_id.casefold()
            if same := [user for user in namesakes if user.phone_id.casefold() == wanted]:
                namesakes = same
            if len(same) == 1:
                return same[0]
        # With another address and another id, it is another person.
        found = [
            u for u in namesakes if not (person.email and u.email and _has_other_id(u, person))
        ]
        if len(found) > 1 or any(_is_in_doubt(user, person) for user in found):
            raise BadCell(
                "Someone of this name is here already, and the row does not show whether it"
                " is the same person. Change or add them on the People page."
            )
        return found[0] if found else None


def _rings(errors: Mapping[Person, Exception]) -> Iterator[dict[int, Person]]:
    """The groups of users, with their rows, in which each waits for the next one's id."""
    waits = {e.user.pk: (row, e.holder.pk) for row, e in errors.items() if isinstance(e, IdTaken)}
    while waits:
        user, chain = next(iter(waits)), {}
        while user in waits:
            person, holder = waits.pop(user)
            chain[user], user = person, holder
        if user in chain:
            yield {pk: chain[pk] for pk in list(chain)[list(chain).index(user) :]}


def _is_in_doubt(user: User, person: Person) -> bool:
    return bool(person.email and user.email) or _has_other_id(user, person)


def _has_other_id(user: User, person: Person) -> bool:
    ids = {user.phone_id.casefold(), person.phone_system_id.casefold()}
    return len(ids - {""}) > 1


def _fill_in(user: User, person: Person) -> None:
    user.name = storable(person.name) or user.name
    # Notices go to the sign-in name, so a user name never replaces an address.
    user.username = person.email or user.email or storable(person.username) or user.username
    user.phone_id = person.phone_system_id or user.phone_id
    if person.phone_system_id and (holder := user.other_holder_of_id()):
        raise IdTaken(user, holder)
    user.team = _team(person.team) if person.team else user.team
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


def _set_supervised_teams(user: User, person: Person) -> None:
    if person.supervises:
        user.supervised_teams.set([] if user.supervises_all else map(_team, person.supervises))
    elif person.roles and user.is_supervisor and not user.visible_teams().exists():
        if user.team:
            user.supervised_teams.set([user.team])
        elif not user.supervises_all:
            raise BadCell("A supervisor needs a Team, or Supervises with some teams or all.")


def _keep_user_name(user: User, person: Person) -> None:
    """Keep as a label the user name of an agent who signs in with an address."""
    label = storable(person.username)[:100]
    is_spare = label not in ("", user.username) and not User.objects.known_as(label).exists()
    if is_spare and user.is_agent and not AgentLabel.objects.of(label).exists():
        user.agent_labels.create(label=label)


def _is_privileged(user: User) -> bool:
    return bool(set(user.roles) - {"agent"})


def _require_a_sender(batch: Import) -> None:
    # Whoever can write to a phone system's folder must not be able to let themselves in.
    if batch.source and not batch.started_by:
        raise BadCell(
            "A file from a source can only add and change agents, and not how they sign in."
            " Upload it instead."
        )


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
