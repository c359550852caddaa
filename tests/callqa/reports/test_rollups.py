import random
from datetime import timedelta

import pytest
from django.utils import timezone

from callqa.calls.models import Call
from callqa.calls.signals import details_changed
from callqa.fields.filters import CallFilter
from callqa.reports import summing
from callqa.reports.models import ChangedBlock, Fact, PackedBlock, PackedColumn, Rollup, quarter_of
from callqa.reports.rollups import roll_up_for_a_turn
from callqa.reports.selection import Selection
from callqa.reports.tallies import Tally
from callqa.reports.traits import pack
from callqa.reviews.holds import hold
from callqa.reviews.models import QueueEntry, Review
from callqa.reviews.queue_entries import refresh_entry
from tests.factories import person, scored_call


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def roll_up():
    while roll_up_for_a_turn():
        pass


def tally(user, days=365, *, is_totals=False, **filters):
    selection = Selection(since=days_ago(days).date(), until=timezone.localdate(), **filters)
    return Tally(user, selection, is_totals=is_totals)


def filters(**given):
    return CallFilter.parse(given)


def everything(counted):
    def plain(sums):
        return {name: round(value, 6) for name, value in sums.items() if round(value, 6)}

    groups = [
        *counted.sums_by_group("ended_negative", "duration", "automatic_score"),
        *counted.sums_by_group("automatic_score", by="alert"),
        *counted.traits_by_group(by="mood"),
        *counted.traits_by_group(by="team"),
        *counted.traits_by_group(),
    ]
    periods, bands = counted.periods_and_score_bands("automatic_score")
    periods += counted.traits_by_period()
    return [(row, plain(sums)) for row, sums in groups], list(map(plain, periods)), bands


def add_calls(agents, count):
    """Rows for calls every few hours, from 25 days ago backwards, so some lie at every edge."""
    rng = random.Random(0)
    calls = Call.objects.bulk_create(Call(fingerprint=n) for n in range(count))
    entries, facts = [], []
    for at, call in enumerate(calls):
        agent, date = rng.choice(agents), days_ago(25 + at / 7)
        same = {"pk": call.pk, "agent": agent, "team": agent and agent.team, "date": date}
        fixed = {"date_is_known": True, "has_auto_fail": False, "severity": 0, "sort_key": 0}
        entries.append(QueueEntry(reasons=[], **same, **fixed))
        facts.append(
            Fact(
                quarter=quarter_of(date),
                is_scorable=rng.random() < 0.9,
                automatic_score=rng.choice([None, 100, rng.uniform(0, 100)]),
                site=rng.choice(["", "Leeds", "leeds", "Cork"]),
                duration=rng.choice([None, 60, 1e6, rng.uniform(0, 300)]),
                satisfaction=rng.choice([None, 25, 100]),
                mood=rng.choice(["", "negative", "positive"]),
                alert_keys=rng.choice(["", ",complaint,", ",complaint,vulnerable,"]),
                traits=pack(rng.sample(range(1, 3 + at // 20), 2)),
                **same,
            )
        )
    QueueEntry.objects.bulk_create(entries)
    Fact.objects.bulk_create(facts)


@pytest.mark.parametrize("by", ["agent", "mood", "alert"])
def test_groups_are_the_same_when_summed_along_with_the_periods(agent, supervisor, by):
    add_calls([agent, person("Omar Diaz", "agent", team=agent.team), None], 250)
    roll_up()

    def groups(counted):
        sums = [*counted.sums_by_group("satisfaction"), *counted.traits_by_group()]
        return [(row, +own) for row, own in sums]

    with timezone.override("Asia/Kathmandu"):
        selection = tally(supervisor, 70).selection
        alone, along = (Tally(supervisor, selection, is_totals=False, by=by) for _ in range(2))
        along.sums_by_period("satisfaction")
        along.traits_by_period()
        assert groups(along) == groups(alone) != []


def test_rollups_give_what_the_facts_give(agent, supervisor, outsider, admin, monkeypatch):
    other_team = outsider.supervised_teams.get()
    # She takes calls in a team that she does not supervise.
    lead = person("Lea Park", "supervisor", "agent", team=other_team, supervises=[agent.team])
    head = person("Hal Voss", "supervisor", supervises_all=True)
    add_calls([agent, lead, person("Omar Diaz", "agent", team=other_team), None], 250)
    blind = hold(scored_call(agent, started_at=days_ago(45)), supervisor)
    Review.objects.filter(pk=blind.pk).update(is_blind=True)
    roll_up()

    def views():
        for zone, viewed in [
            ("Pacific/Kiritimati", lambda: tally(supervisor)),
            ("America/St_Johns", lambda: tally(lead, 50)),
            ("Asia/Kathmandu", lambda: tally(head, 100, team=str(other_team.pk))),
            ("Pacific/Pago_Pago", lambda: tally(admin, 44, is_totals=True)),
            ("Asia/Tokyo", lambda: tally(lead, details=filters(alert="any"))),
            ("Etc/GMT+8", lambda: tally(head, 99, details=filters(mood="none"))),
            ("Asia/Tokyo", lambda: tally(lead, details=filters(alert="complaint"))),
            ("Asia/Tokyo", lambda: tally(lead, site="LEEDS", details=filters(mood="negative"))),
            ("Asia/Kathmandu", lambda: tally(head, site="cork")),
            ("Etc/GMT+8", lambda: tally(head, details=filters(alert="any", length="60-180"))),
            (
                "UTC",
                lambda: tally(admin, is_totals=True, details=filters(mood="none", survey="csat")),
            ),
        ]:
            with timezone.override(zone):
                yield everything(viewed())

    rolled_up = list(views())
    monkeypatch.setattr(summing, "rolled_up_before", lambda: 0)
    assert rolled_up == list(views())
    assert all(groups for groups, _, _ in rolled_up)


@pytest.fixture
def old_call(agent):
    call = scored_call(agent, started_at=days_ago(60))
    roll_up()
    return call


def test_old_calls_are_read_from_rollups(old_call, supervisor):
    score = Fact.objects.get().automatic_score
    Fact.objects.update(automatic_score=1)
    assert tally(supervisor).sums("automatic_score")["automatic_score_sum"] == score


def test_filtered_old_calls_are_read_from_packed_columns(agent, supervisor):
    scored_call(agent, started_at=days_ago(60), direction="outbound")
    roll_up()
    score = Fact.objects.get().automatic_score
    Fact.objects.update(automatic_score=1)
    found = tally(supervisor, details=filters(direction="outbound", alert="none"))
    assert found.sums("automatic_score")["automatic_score_sum"] == score
    assert not tally(supervisor, details=filters(direction="inbound")).traits_by_group()


def test_a_block_that_is_packed_again_during_a_report_is_summed_afresh(old_call, agent, supervisor):
    found = tally(supervisor, details=filters(reason="none", alert="none"))
    assert found.sums()["calls"] == 1
    scored_call(agent, started_at=old_call.started_at)
    roll_up()
    assert found.sums("scorable")["scorable_count"] == 2


def test_blocks_from_before_there_were_columns_are_packed(old_call):
    PackedBlock.objects.all().delete()
    roll_up()
    assert PackedBlock.objects.get().calls == 1


def test_a_change_to_an_old_call_shows_at_once(old_call, supervisor):
    Call.objects.update(direction="outbound")
    details_changed.send(Call, call_ids=[old_call.pk])
    assert [row.label for row, _ in tally(supervisor).sums_by_group(by="direction")] == ["Outbound"]
    roll_up()
    assert not ChangedBlock.objects.exists()
    old_call.started_at = days_ago(1)
    refresh_entry(old_call)
    assert [sums["calls"] for sums in tally(supervisor).sums_by_period() if sums] == [1]


def test_an_erased_call_leaves_reports_at_once_and_rollups_soon(old_call, supervisor):
    old_call.delete()
    assert tally(supervisor).sums()["calls"] == 0
    roll_up()
    assert not Rollup.objects.exists()
    assert not PackedColumn.objects.exists()
