import itertools
from dataclasses import replace

import numpy as np
import pytest
from django.urls import reverse

from callqa.calls.models import Call
from callqa.judge.models import StoredReading
from callqa.learning import reader_training
from callqa.learning.gate import is_held_out
from callqa.learning.runs import attempt
from callqa.rubrics.models import RubricVersion
from callqa.scoring.assessment import assess_calls
from callqa.tags.labelling import label_utterance
from callqa.trained.models import ModelKind, current
from ml.reader.heads import COMPONENTS
from ml.reader.reading import Reading
from tests.factories import reviewed, scored_call, work

RUBRIC = """\
key: shop
title: Shop
children:
  - {key: polite, title: Was polite, rule: not rude}
tags:
  - {key: rude, title: Is rude, kind: forbidden, head: rudeness}
"""
BANTER, RUDE = "You again, you rascal!", "Do try to keep up."
# The shipped head takes both for rudeness, though their states differ.
STATES = {BANTER: 3, RUDE: -3}


@pytest.fixture(autouse=True)
def rubric(db):
    return RubricVersion.objects.create(number=1, text=RUBRIC)


def read_call(agent, line, held_out=False, basis="first"):
    taken = set(Call.objects.values_list("pk", flat=True))
    pk = next(n for n in itertools.count(1) if n not in taken and is_held_out(n) == held_out)
    opening = "Agent: How can I help you today?\nCustomer: It is about my order from last week."
    call = scored_call(agent, f"{opening}\nAgent: {line}\nCustomer: I see.", is_read=False, pk=pk)
    components = np.zeros((4, COMPONENTS), np.float16)
    components[2, :8] = STATES[line]
    reading = replace(
        Reading.from_chances(4, {"rudeness": {0: 0.01, 2: 0.8}}), components=components
    )
    StoredReading.objects.create(call=call, reader="test", basis=basis, data=reading.to_bytes())
    assess_calls([pk])
    return Call.objects.get(pk=pk)


def review_calls(agent, supervisor, count, banter="yes", **where):
    for _ in range(count // 2):
        reviewed(read_call(agent, BANTER, **where), supervisor, polite=banter)
        reviewed(read_call(agent, RUDE, **where), supervisor, polite="no")


def train():
    return attempt(ModelKind.READER, reader_training.train, lambda share, doing: None)


def answers(*calls):
    work()
    return [call.prefills.get(is_current=True).values["polite"] for call in calls]


def test_reviews_that_contradict_a_head_retrain_it_and_it_can_be_rolled_back(
    agent, supervisor, admin, client_of
):
    review_calls(agent, supervisor, 30)
    calls = [
        read_call(agent, BANTER, basis="other"),
        read_call(agent, BANTER),
        read_call(agent, RUDE),
    ]
    assert answers(*calls) == ["no", "no", "no"]

    run = train()
    (figure,) = run.figures
    assert (run.outcome, figure.in_turn, figure.candidate > figure.current) == (
        "promoted",
        True,
        True,
    )
    assert answers(*calls) == ["no", "yes", "no"]

    client, back = client_of(admin), reverse("learning:use_shipped_heads")
    assert back in client.get(reverse("learning:models")).text
    assert back not in client.post(back, follow=True).text
    assert (current(ModelKind.READER), answers(*calls)) == (None, ["no", "no", "no"])


def test_heads_that_do_worse_on_held_out_reviews_are_not_promoted(agent, supervisor, monkeypatch):
    monkeypatch.setattr(reader_training, "ENOUGH_HELD_OUT", 10)
    review_calls(agent, supervisor, 10)
    review_calls(agent, supervisor, 10, banter="no", held_out=True)
    run = train()
    assert (run.outcome, run.figures[0].in_turn, run.data["calls"]) == ("worse", False, 10)
    assert current(ModelKind.READER) is None


def test_labelled_sentences_teach_too_but_only_reviews_can_test(agent, annotator):
    for _ in range(10):
        line = read_call(agent, RUDE).utterances.get(position=2)
        label_utterance(line, annotator, {"rude": None}, [], "workbench")
    run = train()
    assert (run.outcome, run.data) == ("untested", {"calls": 10, "labels": 10})


def test_readings_from_a_server_teach_nothing(agent, supervisor):
    review_calls(agent, supervisor, 10, basis="")
    run = train()
    assert run.outcome == "too_little"
    assert "They have 0." in run.reason
