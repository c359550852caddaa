"""A long job, the host, lets short jobs of its lane run in the middle of it, as its guests.

The host keeps its lease and all that it has in memory, so none of its work is done twice. A guest
takes no guests of its own.
"""

from collections.abc import Callable, Collection
from contextvars import Context, ContextVar
from time import monotonic

from django.db import DEFAULT_DB_ALIAS, connection, connections

from callqa.jobs import leases
from callqa.jobs.models import Job, Lane
from callqa.jobs.worker import run_claimed

TURN_SECONDS = 20

_is_guest = ContextVar("is_guest", default=False)


def is_guest() -> bool:
    """Whether a host waits for the running job, which may raise `TooLongForGuest`."""
    return _is_guest.get()


class Host:
    def __init__(
        self, job: Job, guest_names: Collection[str], own_work: Callable[[], None] = lambda: None
    ) -> None:
        """`own_work` is the host's own short work, which gets a turn after the guests."""
        self._lane, self._guest_names, self._own_work = Lane(job.lane), guest_names, own_work
        self._too_long: set[int] = set()
        self._turn_began = monotonic()

    def give_way(self) -> None:
        """If the host's turn is over, run the guests that are due. Call it between transactions."""
        if is_guest() or monotonic() - self._turn_began < TURN_SECONDS:
            return
        # The checks of the host's lease and locks must not fail a guest's queries.
        checks, connection.execute_wrappers = connection.execute_wrappers, []
        try:
            _as_guest(self._run_guests)
        finally:
            connection.execute_wrappers = checks
        _as_guest(self._own_work)
        self._turn_began = monotonic()

    def _run_guests(self) -> None:
        ends = monotonic() + TURN_SECONDS
        invited = Job.objects.filter(name__in=self._guest_names)
        while jobs := leases.claim(self._lane, among=invited.exclude(pk__in=self._too_long)):
            if not run_claimed(jobs):
                self._too_long.update(job.pk for job in jobs)
            elif monotonic() >= ends:
                return


def _as_guest(work: Callable[[], None]) -> None:
    database = connections[DEFAULT_DB_ALIAS]

    def run() -> None:
        # In a thread with an event loop, Django would open a connection for each context.
        connections[DEFAULT_DB_ALIAS] = database
        _is_guest.set(True)
        work()

    # An empty context keeps the host's time zone and caches from its guests.
    Context().run(run)
