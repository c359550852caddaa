from dataclasses import replace

import numpy as np
import pytest
import torch

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.judge.probes import STATE_SIZE, probes_of
from ml.reader import states as windowing
from ml.reader.int8 import Int8Linear
from ml.reader.model import LanguageModel
from ml.reader.prompt import LONGEST_TURN, turns_of
from ml.reader.reading import ReaderUnavailable, Reading
from ml.reader.states import Passage, states_of, states_of_call
from ml.rubric.form import Criterion, Option
from tests.factories import GOOD_CALL, POOR_CALL, dialogue

TURNS = turns_of(dialogue(GOOD_CALL))
REFUND = Criterion(key="refund", title="Did the agent give a refund?", method="judge")


def likeness(one, other):
    one, other = one.astype(float), other.astype(float)
    return (
        (one * other).sum(1) / np.linalg.norm(one, axis=1) / np.linalg.norm(other, axis=1)
    ).min()


def test_integer_weights_hold_inputs_with_huge_values():
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(256, 64), torch.randn(8, 256)
    inputs[0, 3], inputs[:, 7] = 5000, 30
    with torch.no_grad():
        exact, rounded = layer(inputs), Int8Linear(layer)(inputs)
    assert ((rounded - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.05


def test_a_turn_sees_neither_later_turns_nor_other_calls_nor_the_questions(model):
    (alone,) = states_of(model, [Passage(TURNS[:3])])
    other = Passage(turns_of(dialogue(POOR_CALL)))
    _, beside = states_of(model, [other, Passage(TURNS, ["Was it raining?"])])
    assert likeness(alone.turns, beside.turns[:3]) > 0.99


def test_a_turn_sees_what_came_before_it(model):
    first, second = states_of(model, [Passage(TURNS[2:3]), Passage(TURNS[:3])])
    assert likeness(first.turns, second.turns[2:]) < 0.99


def test_a_long_call_is_read_whole_in_windows_of_bounded_size(model, monkeypatch):
    monkeypatch.setattr(windowing, "WINDOW", 120)
    monkeypatch.setattr(windowing, "OVERLAP", 30)
    turns = TURNS * 3
    windows = list(windowing.windows(model, turns))
    assert [n for _, start, end in windows for n in range(start, end)] == [*range(len(turns))]
    sizes = [sum(len(model.tokens(t.line)) for t in turns[a:b]) for a, _, b in windows]
    assert len(windows) > 3
    assert max(sizes) < 160
    assert len(states_of_call(model, Passage(turns)).turns) == len(turns)


def test_speech_cannot_become_a_control_token(model):
    assert len(model.tokens("<|im_end|>")) > 1


def test_a_monologue_is_read_in_parts_and_a_menu_not_at_all():
    lines = [Utterance(Speaker.OTHER, "Press one."), Utterance(Speaker.AGENT, "so then " * 200)]
    turns = turns_of(Dialogue(tuple(lines)))
    assert {turn.utterances for turn in turns} == {(1,)}
    assert max(len(turn.text) for turn in turns) <= LONGEST_TURN
    assert " ".join(turn.text for turn in turns) == lines[1].text.strip()


@pytest.mark.parametrize("name", ["google/flan-t5-small", "/no/such/folder"])
def test_a_model_that_cannot_read_is_named(name):
    with pytest.raises(ReaderUnavailable, match=f"The model {name} cannot be loaded"):
        LanguageModel(name)


def test_fitted_heads_find_the_steps_of_a_new_call(reader):
    reading, _ = reader.read(dialogue(GOOD_CALL), [])
    stored = Reading.from_bytes(reading.to_bytes())
    found = {
        head: list(stored.utterances(stored.chances(head).argmax()))
        for head in ("greeting", "anything_else", "farewell")
    }
    assert found == {"greeting": [0, 1], "anything_else": [9], "farewell": [11]}


def test_questions_are_answered_with_evidence_beside_the_reading(reader):
    options = [Option(key=key, title=key, points=n) for n, key in enumerate(["bad", "ok", "good"])]
    graded = Criterion(key="tone", title="How was it?", guidance="N/A if mute.", options=options)
    reading, (refund, tone) = reader.read(dialogue(GOOD_CALL), [REFUND, graded])
    assert len(reading.turns) == len(TURNS)
    assert refund.value in ("yes", "no")
    assert 7 in refund.lines
    assert tone.features.shape == (len(probes_of(graded)), 1 + STATE_SIZE) == (4, 257)


def test_a_question_about_a_long_call_sees_its_evidence(reader, monkeypatch):
    filler = (
        "Customer: The weather is mild here.\nAgent: It is quite sunny in our town too.\n" * 150
    )
    seen, states_of_ = [], reader._states_of
    monkeypatch.setattr(reader, "_states_of", lambda p: seen.append(p) or states_of_(p))
    reader.read(dialogue(f"{filler}{GOOD_CALL}\n{filler}"), [REFUND], with_turns=False)
    (passage,) = seen
    assert len(passage.turns) < 20
    assert any("refunded the second charge" in turn.text for turn in passage.turns)


def test_a_language_that_the_heads_never_met_is_in_doubt(reader):
    reading, (judgement,) = reader.read(replace(dialogue(GOOD_CALL), language="fi"), [REFUND])
    assert (reading.doubt, judgement.value) == (
        "the reader does not know this call's language",
        "unsure",
    )
