import json

import pytest

from ml.judge.plans import outlined_plan, written_plan
from ml.reader.reading import ReaderUnavailable
from tests.ml.judge.samples import REFUNDED, chat_with


def test_a_server_writes_a_plan(server):
    server.script = [json.dumps({"points": [p.model_dump() for p in REFUNDED.plan]}), "A plan!"]
    assert written_plan(chat_with(server), REFUNDED.title, "") == list(REFUNDED.plan)
    with pytest.raises(ReaderUnavailable, match="could not be read"):
        written_plan(chat_with(server), REFUNDED.title, "")


@pytest.mark.parametrize(
    ("guidance", "points"),
    [
        ("", []),
        (
            "Name a fee, e.g. Exit or 2.5%. Say when.",
            ["Name a fee, e.g. Exit or 2.5%.", "Say when."],
        ),
        ("Look for:\r\n- the amount\r\n2. The date\r\n---", ["the amount", "The date"]),
        ("N/A if it is free. Answer no if they guess. A guess is a fail. Be exact.", ["Be exact."]),
        ("One. Two. Three. Four.", ["One.", "Two.", "Three."]),
    ],
)
def test_without_a_server_a_plan_holds_only_the_question_and_its_guidance(guidance, points):
    question = "Did the agent explain the cancellation fee?"
    plan = outlined_plan(question, guidance)
    assert [point.description for point in plan] == [question, *points]
