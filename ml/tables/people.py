"""A list of people and their teams."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ml.tables.columns import BadCell, Records, Table, quoted, read_table
from ml.tables.rows import Row

COLUMNS = {
    "name": "Name,full name,display name,agent name,employee name,agent,employee,person",
    "first_name": "First name,given name,forename",
    "last_name": "Last name,surname,family name",
    "email": "E-mail,email address,work email,mail",
    "team": "Team,team name,group,department",
    "roles": "Roles,role",
    "phone_system_id": "Phone-system id,phone id,agent id,extension,ext,agent login,user id,"
    "external id",
    "username": "Username,sign-in name,login,login name,user principal name,upn",
    "supervises": "Supervises,teams supervised,supervised teams,supervisor of,manages,leads",
}


@dataclass(frozen=True, slots=True)
class Person:
    """One row of a table of people.

    `email`, `username` and `roles` are in lower case. The caller knows which roles exist.
    """

    row: int
    name: str
    email: str
    team: str
    roles: tuple[str, ...]
    phone_system_id: str
    supervises: tuple[str, ...]
    username: str = ""


def read_people(path: Path, *, columns: Mapping[str, str] | None = None) -> Records[Person]:
    table = read_table(path, COLUMNS, needs=[("name", "last_name", "email")], columns=columns)
    return table.read(lambda row: _person(table, row))


def _person(table: Table, row: Row) -> Person:
    in_parts = f"{table.cell(row, 'first_name')} {table.cell(row, 'last_name')}"
    name = " ".join((table.cell(row, "name") or in_parts).split())
    written = table.cell(row, "email")
    email = written.casefold().rpartition("<")[2].removesuffix(">").removeprefix("mailto:")
    if email and not re.fullmatch(r"[^\s@,;]{1,64}@[^\s@,;.]+(?:\.[^\s@,;.]+)+", email):
        raise BadCell(f"{quoted(written)} is not an e-mail address.")
    if not name and not email:
        raise BadCell("There is neither a name nor an e-mail address.")
    return Person(
        row=row.number,
        name=name,
        email=email,
        team=" ".join(table.cell(row, "team").split()),
        roles=_items(re.sub(r"[/+&]|\band\b", ",", table.cell(row, "roles").casefold())),
        phone_system_id=table.identifier(row, "phone_system_id"),
        supervises=_items(table.cell(row, "supervises")),
        username=table.identifier(row, "username").lower(),
    )


def _items(cell: str) -> tuple[str, ...]:
    items = (" ".join(item.split()) for item in re.split(r"[,;|\n]", cell))
    return tuple(dict.fromkeys(filter(None, items)))
