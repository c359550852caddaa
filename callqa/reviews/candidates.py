"""The calls that a deal chooses from.

Any call in scope can be drawn, so all of them are read, but only as a few columns of numbers. The
few that can get onto the list without a draw are read in full.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
from django.db.models import Case, Q, When
from django.db.models.functions import Coalesce
from numpy.typing import NDArray

from callqa.columns import columns_of
from callqa.reviews.chances import chances_of
from callqa.reviews.models import Dispute, QueueEntry, QueueEntryQuerySet, Reranking
from callqa.reviews.models.queue_entry import is_free
from callqa.reviews.queue import Queue
from callqa.reviews.scale import TOP
from ml.sampling.dealing import NO_AGENT, PER_AGENT, Candidate, Pool
from ml.sampling.draws import How

# What a review takes beyond hearing the call, and what reading an untimed transcript takes.
FORM_SECONDS = 90
READING_SECONDS = 120
MOVED_UP = (Reranking.Kind.UP, Reranking.Kind.BAD)
# More than any two sort keys differ by.
URGENCY_STEP = 3 * TOP
# Read beyond those that can fit, so that a short call is there to fill the last minutes.
SPARE = 100
COLUMNS = ("pk", "agent", "duration", "sort_key", "has_auto_fail", "urgency", "reranked", "drawn")
# Where a call in scope stands. An owed one is open, and an earlier deal drew it.
UNDRAWN, OWED, HELD, REVIEWED = range(4)


class Candidates:
    """One reading of a queue's scope. A call that comes in later has no part in the deal."""

    def __init__(self, queue: Queue, minutes: int) -> None:
        top = _top_of_list(queue, minutes, 60 * minutes // FORM_SECONDS + SPARE)
        standing = Case(
            When(state=QueueEntry.State.REVIEWED, then=REVIEWED),
            When(~is_free(), then=HELD),
            When(drawn="", then=UNDRAWN),
            default=OWED,
        )
        numbers = "pk", Coalesce("agent", NO_AGENT), standing, "sort_key"
        *whole, sort_keys = columns_of(queue.scope.scorable(), numbers)
        self.ids, self.agents, standings = np.array(whole, np.int64)[:, np.argsort(-sort_keys)]

        disputed = Dispute.objects.against(queue.user).values_list("call", flat=True)
        is_barred = np.isin(self.ids, [*disputed, *queue.blind])
        is_pinned = np.isin(self.ids, [call.id for call in top if call.pinned])
        is_undrawn = standings == UNDRAWN
        in_pool = is_undrawn & ~is_barred & ~is_pinned
        self._chances = chances_of(self.ids)
        self.pool = Pool(
            self.ids[in_pool], self.agents[in_pool], self._chances[in_pool], self._drawn
        )
        # Open calls that this deal's draws cannot take, and whose chances must therefore stay.
        self.passed_over: NDArray[np.int64] = self.ids[is_undrawn & ~in_pool]
        self.held: NDArray[np.int64] = self.ids[standings == HELD]
        owed = self._drawn(self.ids[(standings == OWED) & ~is_barred].tolist())
        self.calls = list({call.id: call for call in (*owed, *self._with_chances(top))}.values())

    def _drawn(self, ids: Collection[int]) -> list[Candidate]:
        rows = QueueEntry.objects.filter(pk__in=list(ids))
        return self._with_chances(_read(rows, is_wanted=False))

    def _with_chances(self, calls: list[Candidate]) -> list[Candidate]:
        rows = np.isin(self.ids, [call.id for call in calls])
        known = dict(zip(self.ids[rows].tolist(), self._chances[rows].tolist(), strict=True))
        return [replace(call, chance=known[call.id]) for call in calls if call.id in known]


def _top_of_list(queue: Queue, minutes: int, enough: int) -> list[Candidate]:
    """The pinned calls, the most urgent alerts and the riskiest calls that are short enough."""
    listed = queue.takeable(queue.calls)
    fitting = listed.filter(Q(duration__lte=60 * minutes - FORM_SECONDS) | Q(duration=None))
    moved = Reranking.objects.filter(kind__in=MOVED_UP).values("call")
    found = [
        *_read(listed.filter(reranked__in=MOVED_UP, pk__in=moved)),
        *_read(fitting.alerted().order_by("-urgency", "-sort_key")[:enough]),
    ]
    # A list takes only a few of one agent's calls, so one agent must not crowd out the rest here.
    held: Counter[int | None] = Counter()
    rest = fitting.order_by("-sort_key")
    while True:
        found += (some := _read(rest[:enough]))
        held.update(None if call.auto_fail else call.agent for call in some)
        usable = sum(min(count, PER_AGENT) if agent else count for agent, count in held.items())
        if len(some) < enough or 2 * usable >= enough:
            return list({call.id: call for call in found}.values())
        full = [agent for agent, count in held.items() if agent and count >= PER_AGENT]
        rest = rest.exclude(pk__in=[call.id for call in some]).exclude(agent__in=full)


def _read(rows: QueueEntryQuerySet, *, is_wanted: bool = True) -> list[Candidate]:
    """A call with an alert is dealt as a suspected auto-fail is, only sooner.

    So a draw is as likely to take it as any other call, and the weights hold.
    """
    return [
        Candidate(
            id=pk,
            agent=agent,
            seconds=(duration or READING_SECONDS) + FORM_SECONDS,
            sort_key=-sort_key - URGENCY_STEP * (urgency or 0),
            auto_fail=bool(urgency or (auto_fail and not reranked)),
            pinned=is_wanted and reranked in MOVED_UP,
            drawn=How(drawn) if drawn else None,
            is_wanted=is_wanted,
        )
        for pk, agent, duration, sort_key, auto_fail, urgency, reranked, drawn in (
            rows.values_list(*COLUMNS)
        )
    ]
