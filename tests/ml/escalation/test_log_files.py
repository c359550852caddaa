import json

import pytest

from ml.errors import UnreadableFile
from ml.escalation.log_files import read_logs
from ml.escalation.turns import Log, Outcome, Turn

TURNS = [
    Turn("Is it on?", "yes", 0.85, "complete", False, duration=4.5),
    Turn("Is it green?", "", None, "no_input", True, duration=62),
]
TABLE = """\
id,turn,outcome,prompt,text,confidence,status,barge_in,duration
a,1,partly_automated,Is it on?,yes,0.85,complete,no,4.5
a,2,partly_automated,Is it green?,,,no_input,yes,62
"""
FROM_A_SPREADSHEET = """\
Bot export;;
Call ID;Turn;Outcome;Prompt;Utterance;Confidence;Recognition status;Barged in;Duration
a;1;Partially automated;Is it green?;;N/A;No Input;TRUE;1:02
a;0;;Is it on?;yes;85;Ｃomplete.;FALSE;4,5
"""
LINES = json.dumps(
    {"id": "a", "outcome": "partly automated", "turns": [turn.as_dict() for turn in TURNS]}
)


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return read_logs(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", TABLE), ("a.csv", FROM_A_SPREADSHEET), ("a.jsonl", LINES)]
)
def test_every_layout_gives_the_same_dialogue(tmp_path, name, text):
    logs = read(tmp_path, name, text)
    assert (logs.records, logs.problems) == ((Log("a", TURNS, Outcome.PARTLY_AUTOMATED),), ())


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("b,1,automated,,hi\nb,3,automated,,hi", "row 5: The dialogue lacks a turn"),
        ("b,1,automated,,hi\nb,1,automated,,ho", "row 5: The dialogue has another turn 1"),
        ("b,1,automated,,hi\nb,2,not automated,,hi", "needs one outcome"),
        ("b,1,solved,,hi", 'row 4: The outcome "solved" is none of'),
        ("b,1,automated,,hi,,,,-3", "not between 0 and 3,600"),
        ("b,1,automated,,hi\nb,2,automated,,well,then,a,b,c,d", "more cells than columns"),
    ],
)
def test_a_faulty_dialogue_is_left_out_whole_with_its_cause(tmp_path, rows, cause):
    logs = read(tmp_path, "a.csv", TABLE + rows)
    assert [log.id for log in logs.records] == ["a"]
    assert cause in logs.problems[0].naming("a.csv")


@pytest.mark.parametrize("line", ["{", "[1]", '{"id": "a", "turns": [1]}'])
def test_a_file_with_no_dialogue_is_refused_by_line(tmp_path, line):
    with pytest.raises(UnreadableFile) as refusal:
        read(tmp_path, "a.jsonl", f"\n{line}")
    assert refusal.value.location == "line 2"
