from datetime import UTC, datetime, timedelta

from ml.outcomes.repeats import Leg, find_repeats

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
DAY = 24 * 60


def legs(*minutes, **facts):
    return [Leg(n, START + timedelta(minutes=at), **facts) for n, at in enumerate(minutes, 1)]


def test_a_repeat_is_the_next_call_within_seven_days():
    found = find_repeats(reversed(legs(0, 7 * DAY, 14 * DAY + 1)))
    assert found == {1: (None, 2), 2: (1, None), 3: (None, None)}


def test_a_transfer_is_one_contact_which_belongs_to_its_last_leg():
    assert find_repeats(legs(0, 23, DAY, seconds=1200)) == {2: (None, 3), 3: (2, None)}


def test_the_phone_systems_link_overrules_the_gap():
    assert find_repeats(legs(0, 40, link="a")) == {2: (None, None)}
    first, second = legs(0, 2)
    redialled = [first._replace(link="a"), second._replace(link="b")]
    assert find_repeats(redialled) == {1: (None, 2), 2: (1, None)}


def test_calls_that_have_only_a_day_are_not_taken_for_a_transfer():
    assert find_repeats(legs(0, 0, has_time=False)) == {1: (None, 2), 2: (1, None)}


def test_a_persistent_customer_counts_but_a_switchboard_does_not():
    assert len(find_repeats(legs(*range(0, 600, 60)))) == 10
    assert find_repeats(legs(*range(0, 660, 60), 30 * DAY)) == {12: (None, None)}
    assert find_repeats(legs(*range(500), seconds=300)) == {}
