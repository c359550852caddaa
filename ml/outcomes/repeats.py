"""Which of the calls from one phone number repeat one another."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

WINDOW = timedelta(days=7)
# A call that begins this soon after another has ended is its transfer, or mends a dropped line.
TRANSFER_GAP = timedelta(minutes=5)
# More contacts than this within the window come from a switchboard, and not from one customer.
MOST_CONTACTS = 10


class Leg(NamedTuple):
    """One stored call. A contact has several if it was transferred and each part was recorded."""

    id: int
    started_at: datetime
    seconds: float | None = None
    # False if only its day is known.
    has_time: bool = True
    # Shared by the legs of one contact, where the phone system says so.
    link: str = ""


class Neighbours(NamedTuple):
    """The ids of the customer's calls before and after a contact, within the window."""

    earlier: int | None
    later: int | None


def find_repeats(legs: Iterable[Leg]) -> dict[int, Neighbours]:
    """The neighbours of each contact, by the id of its last leg, whose agent finished it.

    Contacts from a switchboard are left out, since nothing shows which of them are one person's.
    """
    contacts = _contacts(legs)
    starts = [contact[0].started_at for contact in contacts]
    found = {}
    for at, contact in enumerate(contacts):
        first = bisect_left(starts, starts[at] - WINDOW)
        last = bisect_right(starts, starts[at] + WINDOW) - 1
        if not _is_crowded(starts, at):
            earlier = contacts[at - 1][-1].id if first < at else None
            found[contact[-1].id] = Neighbours(
                earlier, contacts[at + 1][0].id if at < last else None
            )
    return found


def _is_crowded(starts: Sequence[datetime], at: int) -> bool:
    """Whether the contact is one of too many within a window."""
    firsts = range(max(at - MOST_CONTACTS, 0), min(at + 1, len(starts) - MOST_CONTACTS))
    return any(starts[first + MOST_CONTACTS] - starts[first] <= WINDOW for first in firsts)


def _contacts(legs: Iterable[Leg]) -> list[list[Leg]]:
    contacts: list[list[Leg]] = []
    by_link: dict[str, list[Leg]] = {}
    for leg in sorted(legs, key=lambda leg: (leg.started_at, leg.id)):
        if leg.link in by_link:
            contact = by_link[leg.link]
        elif contacts and _continues(contacts[-1], leg):
            contact = contacts[-1]
        else:
            contacts.append(contact := [])
        contact.append(leg)
        if leg.link:
            by_link[leg.link] = contact
    return contacts


def _continues(contact: Sequence[Leg], leg: Leg) -> bool:
    # A busy switchboard's calls all overlap, and must not pass for one endless contact.
    if len(contact) >= MOST_CONTACTS or not (leg.has_time and contact[-1].has_time):
        return False
    if leg.link and contact[-1].link:
        return False
    end = max(each.started_at + timedelta(seconds=each.seconds or 0) for each in contact)
    return leg.started_at <= end + TRANSFER_GAP
