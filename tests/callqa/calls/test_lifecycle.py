import re
from pathlib import Path

import pytest

import callqa
from callqa.calls import lifecycle
from callqa.calls.models import Call


def test_a_move_that_is_not_in_the_table_is_refused(db):
    call = Call.objects.create(fingerprint="new")
    with pytest.raises(lifecycle.IllegalMove, match="from transcribing to ready"):
        lifecycle.assessed([call])
    assert Call.objects.get().state == "transcribing"


def test_the_table_has_a_row_for_every_state():
    for field, moves in lifecycle.MOVES.items():
        assert set(moves) == {value for value, _ in Call._meta.get_field(field).choices}


def test_no_other_module_writes_a_state_or_a_revision():
    fields = "state|transcript_state|recording_state|has_audio|revision"
    writes = re.compile(rf"call\.({fields})\b(, [\w.]+)* \+?= |update\([^)]*Call\.\w*State")
    paths = Path(callqa.__file__).parent.rglob("*.py")
    assert [path.name for path in paths if writes.search(path.read_text())] == ["lifecycle.py"]
