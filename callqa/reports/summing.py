"""Summing a report's calls from rollups, put right by the few facts in which the two differ."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any

from django.db.models import Case, F, Q, When

from callqa.accounts.models import User
from callqa.fields.filters import EVERY_CALL
from callqa.reports.blocks import rolled_up_before
from callqa.reports.measures import Key, Measures, Sums, sums_of, traits_of
from callqa.reports.models import Fact, FactQuerySet
from callqa.reports.rollups import SITE, TEAM, Rolled
from callqa.reports.selection import NOBODY, Selection
from callqa.reports.sifting import Condition, Sieve, Sifted
from callqa.reviews.models import blind_calls_of

Adding = Callable[[Sums, Sums], None]


class Summing:
    """Gives what summing `facts` would. `periods` are the selection's quarters, in order."""

    def __init__(
        self, user: User, selection: Selection, periods: Sequence[range], *, is_totals: bool
    ) -> None:
        self.user, self.selection, self.is_totals = user, selection, is_totals
        self.periods, self.span = periods, range(periods[0].start, periods[-1].stop)
        facts = Fact.objects.all()
        facts = facts.without_blind_calls_of(user) if is_totals else facts.visible_to(user)
        self.facts = selection.among(facts, user)

    def by_key(self, key: Key, measures: Measures, *, with_own: bool = True) -> dict[Any, Sums]:
        """The sums for each value of the key. `with_own` counts the viewer's own calls."""
        facts = self.facts if with_own else self.facts.exclude(agent=self.user)
        rolled = self._rolled(key, measures)
        blocks = _mostly_in(self.span, rolled.stored) if rolled else []
        found: dict[Any, Sums] = defaultdict(Counter)
        if rolled and blocks:
            found.update(rolled.sums(blocks))
            facts, surplus = self._differences(facts, [(self.span, blocks)])
            for (value,), sums in _summed(surplus, [key], measures).items():
                found[value].subtract(sums)
        for (value,), sums in _summed(facts, [key], measures).items():
            found[value].update(sums)
        return {value: sums for value, sums in found.items() if sums["calls"]}

    def by_period(
        self, measures: Measures, key: Key | None = None
    ) -> tuple[list[Sums], dict[Any, Sums]]:
        """The sums for each period and, from the same pass over the facts, for each key's value."""
        periods: list[Sums] = [Counter() for _ in self.periods]
        values: dict[Any, Sums] = defaultdict(Counter)
        keys = [] if key is None else [key]

        def add(facts: FactQuerySet, stretches: Sequence[Sequence[range]], how: Adding) -> None:
            starts = sorted((each.start, at) for at, own in enumerate(stretches) for each in own)
            for (at, *value), sums in _summed(facts, [_position(starts), *keys], measures).items():
                for total in (periods[at], *(values[each] for each in value)):
                    how(total, sums)

        rolled = self._rolled(TEAM if key is None else key, measures)
        blocks = [_mostly_in(period, rolled.stored if rolled else []) for period in self.periods]
        missing = self.facts
        if rolled and any(blocks):
            missing, surplus = self._differences(missing, zip(self.periods, blocks, strict=True))
            for total, own in zip(periods, blocks, strict=True):
                total.update(rolled.sums(own, is_by_key=False).get(None))
            if keys:
                values.update(rolled.sums(chain(*blocks)))
            add(surplus, blocks, Counter.subtract)
        add(missing, [[each] for each in self.periods], Counter.update)
        return periods, {value: sums for value, sums in values.items() if sums["calls"]}

    @cached_property
    def _suits_rollups(self) -> bool:
        """Blocks know a call's date, team, site and groups. The rest needs facts."""
        chosen = self.selection
        rest = replace(chosen, since=None, until=None, team="", site="", details=EVERY_CALL)
        is_recent = self.span.start >= rolled_up_before()
        # Each database has its own idea of which other letters differ only in being capitals.
        if rest != Selection() or chosen.team == NOBODY or not chosen.site.isascii() or is_recent:
            return False
        return all(dimension.is_group(value) for dimension, value in chosen.details.chosen)

    def _rolled(self, key: Key, measures: Measures) -> Rolled | Sifted | None:
        """The rollups if they have the key and the filters, since they are the quickest to read."""
        if not self._suits_rollups:
            return None
        match self.selection.site, self.selection.details.chosen:
            case "", ():
                return Rolled(key, self.span, self._teams, measures)
            case "", ((dimension, value),) if key in (TEAM, dimension.key):
                rolled = Rolled(dimension.key, self.span, self._teams, measures)
                rolled.narrow(dimension, value, is_by_team=key == TEAM)
                return rolled
        return Sifted(self._sieve, key, measures)

    @cached_property
    def _sieve(self) -> Sieve:
        chosen = self.selection.details.chosen
        conditions: list[Condition] = [(d.key, partial(d.keys_with, value)) for d, value in chosen]
        if (teams := self._teams) is not None:
            conditions.append((TEAM, lambda _: teams))
        if site := self.selection.site.lower():
            conditions.append((SITE, lambda sites: [s for s in sites if s.lower() == site]))
        return Sieve(self.span, conditions)

    @cached_property
    def _teams(self) -> set[int] | None:
        """The selected teams whose calls the viewer may count. None is all calls."""
        chosen = {int(self.selection.team)} if self.selection.team else None
        if self.is_totals or (self.user.is_supervisor and self.user.supervises_all):
            return chosen
        supervised = self.user.supervised_teams.all() if self.user.is_supervisor else ()
        teams = {team.pk for team in supervised}
        return teams & chosen if chosen else teams

    @cached_property
    def _blind(self) -> frozenset[int]:
        return blind_calls_of(self.user)

    def _differences(
        self, facts: FactQuerySet, covers: Iterable[tuple[range, list[range]]]
    ) -> tuple[FactQuerySet, FactQuerySet]:
        """The facts that the blocks lack, and those that they should not hold.

        `covers` pairs each stretch with the blocks that stand in for it. The viewer's own calls
        are always taken out and added anew, since whether they count does not follow the team.
        """
        gaps, overhangs, rolled = [], [], []
        for stretch, blocks in covers:
            gaps += _outside(stretch, blocks)
            overhangs += [part for block in blocks for part in _outside(block, [stretch])]
            rolled += blocks
        own = Q(agent=self.user)
        held = Fact.objects.filter(Q() if self._teams is None else Q(team__in=self._teams))
        held = held.filter(*(each.where(value) for each, value in self.selection.details.chosen))
        held = held.filter(Q(site__iexact=site) if (site := self.selection.site) else Q())
        taken_out = (own | Q(pk__in=self._blind)) & _within(rolled)
        return facts.filter(_within(gaps) | own), held.filter(_within(overhangs) | taken_out)


def _summed(facts: FactQuerySet, keys: Sequence[Key], measures: Measures) -> dict[Any, Sums]:
    return traits_of(facts, keys) if measures is None else sums_of(facts, keys, measures)


def _position(starts: Sequence[tuple[int, int]]) -> Key:
    """The position beside the last start that a fact's quarter has reached, found by halving."""
    if len({at for _, at in starts}) == 1:
        # Not a constant, which Django would leave out of GROUP BY.
        return F("quarter") * 0 + starts[0][1]
    middle = len(starts) // 2
    earlier = When(quarter__lt=starts[middle][0], then=_position(starts[:middle]))
    return Case(earlier, default=_position(starts[middle:]))


def _mostly_in(stretch: range, blocks: Iterable[range]) -> list[range]:
    def shared(block: range) -> int:
        return min(block.stop, stretch.stop) - max(block.start, stretch.start)

    return sorted((b for b in blocks if 2 * shared(b) > len(b)), key=lambda block: block.start)


def _outside(whole: range, parts: Sequence[range]) -> list[range]:
    """What is left of a stretch without these parts, which are in order."""
    starts = [whole.start, *(part.stop for part in parts)]
    stops = [*(part.start for part in parts), whole.stop]
    return [range(start, stop) for start, stop in zip(starts, stops, strict=True) if start < stop]


def _within(stretches: Iterable[range]) -> Q:
    joined: list[range] = []
    for each in sorted(stretches, key=lambda stretch: stretch.start):
        is_next = joined and joined[-1].stop == each.start
        joined.append(range(joined.pop().start if is_next else each.start, each.stop))
    inside = (Q(quarter__range=(each.start, each.stop - 1)) for each in joined)
    return Q(Q(pk__in=[]), *inside, _connector=Q.OR)
