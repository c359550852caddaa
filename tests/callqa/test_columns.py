import numpy as np

from callqa.calls.models import Call
from callqa.columns import columns_of


def test_columns_hold_each_rows_exact_values_in_one_order(team):
    rows = [(0.1 + 0.2, 'Le"eds,\\ é', True, team), (None, "", False, None)]
    Call.objects.bulk_create(
        Call(fingerprint=n, duration=duration, site=site, is_bot=is_bot, team=own)
        for n, (duration, site, is_bot, own) in enumerate(rows)
    )
    ids, *others = columns_of(
        Call.objects.all(), ["pk", "duration"], ["site", "is_bot", "team__name"]
    )
    durations, sites, bots, teams = (each[np.argsort(ids)] for each in others)
    np.testing.assert_array_equal(durations, [0.1 + 0.2, np.nan])
    assert (list(sites), list(bots), list(teams)) == (
        ['Le"eds,\\ é', ""],
        [True, False],
        [team.name, None],
    )


def test_no_rows_give_empty_columns(db):
    for rows in (Call.objects.all(), Call.objects.none()):
        assert [len(each) for each in columns_of(rows, ["pk"], ["site"])] == [0, 0]
