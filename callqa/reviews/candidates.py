"""The calls that a deal has to look at, which are few of a large centre's month.

A call that is neither near the top of the list nor open to this deal's draws cannot be picked, and
does not move the level that chances reach. So leaving it unread changes no chance and no weight.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import numpy as np
from django.db.models import Count, Q

from callqa.reviews.models import QueueEntryQuerySet, Reranking
from callqa.reviews.queue import Queue
from callqa.reviews.scale import TOP
from ml.sampling.dealing import PER_AGENT, RANDOM_SHARE, Candidate, list_size, quota_room
from ml.sampling.draws import RANDOM_PICKS, How, draw

# What a review takes beyond hearing the call, and what reading an untimed transcript takes.
FORM_SECONDS = 90
READING_SECONDS = 120
MOVED_UP = (Reranking.Kind.UP, Reranking.Kind.BAD)
# More than any two sort keys differ by.
URGENCY_STEP = 3 * TOP
# Read beyond those that can fit, so that a short call is there to fill the last minutes.
SPARE = 100
COLUMNS = (
    *("pk", "agent", "duration", "sort_key", "has_auto_fail"),
    *("urgency", "reranked", "chance", "drawn"),
)


def candidates_for(
    queue: Queue,
    minutes: int,
    most: int | None,
    due_of: Callable[[Iterable[int]], Mapping[int, int]],
    rng: np.random.Generator,
) -> tuple[list[Candidate], dict[int, int]]:
    """The calls to deal from, and the quota draws that are due to the agents whose turn it is."""
    free, enough = queue.takeable(queue.drawable), 60 * minutes // FORM_SECONDS + SPARE
    top = _top_of_list(queue, minutes, enough)
    size = list_size(top, minutes, most)
    owed = _read(free.filter(drawn__in=RANDOM_PICKS), is_wanted=False)
    pool = free.filter(drawn="").exclude(pk__in=[call.id for call in top if call.pinned])
    counts = list(pool.values_list("agent", "chance").annotate(calls=Count("*")).order_by())
    due = due_of(sorted({agent for agent, _, _ in counts if agent}))
    fitting = [call for call in owed if call.seconds <= 60 * minutes]
    due = _furthest_behind(due, fitting, quota_room(size, len(fitting)), rng)
    # Fewer calls give a higher level, so whatever the quota draws do, the deal's stays below this.
    others = np.array([row[1:] for row in counts if row[0] not in due]).reshape(-1, 2)
    chances = np.repeat(others[:, 0], others[:, 1].astype(int))
    level = draw(chances, RANDOM_SHARE * size, rng)[1] if len(chances) else 0
    drawable = [
        *_read(pool.filter(agent__in=due), is_wanted=False),
        *_read(pool.filter(chance__lt=level).exclude(agent__in=due), is_wanted=False),
        # More than a list holds, so that one which takes every candidate has taken every call.
        *_read(free[:enough], is_wanted=False),
    ]
    return list({call.id: call for call in (*drawable, *owed, *top)}.values()), due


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


def _furthest_behind(
    due: Mapping[int, int], owed: Iterable[Candidate], room: int, rng: np.random.Generator
) -> dict[int, int]:
    """As many agents as the list has room for quota draws. Lots decide between equals."""
    waiting = Counter(call.agent for call in owed if call.drawn == How.QUOTA)
    behind = [agent for agent, count in due.items() if count > waiting[agent]]
    behind.sort(key=lambda agent: (waiting[agent] - due[agent], rng.random()))
    return {agent: due[agent] for agent in behind[:room]}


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
            chance=chance,
            drawn=How(drawn) if drawn else None,
            is_wanted=is_wanted,
        )
        for pk, agent, duration, sort_key, auto_fail, urgency, reranked, chance, drawn in (
            rows.values_list(*COLUMNS)
        )
    ]
