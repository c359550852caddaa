"""The precedence by which statements about a call become its facts. Nothing here is stored.

Each fact comes from the first statement that has it, in the order of `Origin`, except that

- the time comes from the best `TimeBasis`, and only then by origin;
- an id that a file gives beats a call record's, and a mere file name comes last;
- every stated phone number counts. Numbers that were only seen in a name count if none is stated.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from math import inf

from callqa.calls.keys import label_key
from callqa.intake.models import Origin, Statement


@dataclass(frozen=True)
class Facts:
    # What the agent is called, the most trusted first.
    labels: list[str]
    external_id: str
    started_at: datetime | None
    direction: str
    site: str
    fields: dict[str, str]
    source_id: int | None
    # The keyed hashes that lead to the call.
    keys: set[str]


def merge(statements: Iterable[Statement]) -> Facts:
    ranked = sorted(statements, key=_rank)
    labels = list(dict.fromkeys(label for s in ranked for label in s.labels))
    ids = sorted((s for s in ranked if s.external_id), key=lambda s: (s.id_is_name, s.is_record))
    # A call begins with the first of its legs.
    times = sorted(
        (s for s in ranked if s.started_at),
        key=lambda s: (s.time_basis, s.origin, s.source_id is None, _leg_start(s)),
    )
    phones = [s for s in ranked if s.knows_phone] or ranked
    return Facts(
        labels=labels,
        external_id=ids[0].external_id if ids else "",
        started_at=times[0].started_at if times else None,
        direction=next((s.direction for s in ranked if s.direction), ""),
        site=next((s.site for s in ranked if s.site), ""),
        fields={name: value for s in reversed(ranked) for name, value in s.fields.items()},
        source_id=next((s.source_id for s in ranked if s.source_id and not s.is_record), None),
        keys={
            *(key for s in ranked for key in s.keys),
            *(key for s in phones for key in s.phone_keys),
            *map(label_key, labels),
        },
    )


def stating_phone(statements: Iterable[Statement]) -> Statement | None:
    """The most trusted statement that gives the customer's number, or says that it is withheld."""
    return min((s for s in statements if s.knows_phone or s.phone_key), key=_rank, default=None)


def _rank(statement: Statement) -> tuple[object, ...]:
    """A sort key that depends on what a statement says, and not on when it came."""
    if statement.origin == Origin.SENDER:
        # Except among people, where nobody undoes an earlier choice by sending a copy.
        return statement.origin, statement.pk or inf
    return (
        statement.origin,
        statement.source_id is None,  # An upload, or a source that has since been removed.
        -_leg_start(statement),  # A call belongs to the last agent who answered.
        len(statement.external_id),  # A copy's name is the longer one: "Copy of", " (1)".
        statement.external_id,
        statement.digest,
    )


def _leg_start(statement: Statement) -> float:
    return statement.started_at.timestamp() if statement.is_record and statement.started_at else 0
