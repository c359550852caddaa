from types import SimpleNamespace

import pytest

from callqa import pacing


@pytest.mark.parametrize(
    ("vendor", "in_transaction", "pauses"),
    [("sqlite", False, [2, 4]), ("sqlite", True, []), ("postgresql", False, [])],
)
def test_a_long_loop_pauses_where_that_lets_others_write(
    monkeypatch, vendor, in_transaction, pauses
):
    done, paused_after = [], []
    clock = SimpleNamespace(
        monotonic=lambda: len(done) * 0.25, sleep=lambda _: paused_after.append(len(done))
    )
    monkeypatch.setattr(pacing, "time", clock)
    database = SimpleNamespace(vendor=vendor, in_atomic_block=in_transaction)
    monkeypatch.setattr(pacing, "connection", database)
    for item in pacing.with_pauses("abcdef"):
        done.append(item)
    assert ("".join(done), paused_after) == ("abcdef", pauses)
