from collections import Counter

import numpy as np

from ml.patterns.heads import HEADS, UNSOLVED
from ml.reader.alerts import built_in_alerts
from ml.reader.heads import COMPONENTS, TURN_HEADS, Heads, corroborated
from ml.reader.reading import NEVER, Reading
from ml.reader.tuning import Tuning, TurnLabel, tune
from tests.factories import dialogue
from tests.ml.reader.conftest import FOLDER


def test_the_shipped_heads_have_a_column_for_every_head():
    heads = Heads.load(FOLDER / "heads.safetensors")
    for speaker, keys in TURN_HEADS.items():
        assert heads.maps[speaker].shape[1] == len(keys) + COMPONENTS
    assert heads.languages == ["de", "en", "es", "fr", "it", "nl", "pt"]


def test_every_head_has_examples_in_the_labelled_calls(labelled_calls):
    counts = Counter(label for call in labelled_calls for own in call.labels for label in own)
    assert {head for head in HEADS.keys() - {UNSOLVED} if counts[head] < 10} == set()


def reading_with(*features):
    """Turns that the head doubts equally, and that differ in one component."""
    turns = np.arange(len(features)).repeat(2).reshape(-1, 2)
    odds = {"rudeness": np.full(len(features), -3, np.float32)}
    return Reading(turns, odds, np.array(features, np.float16)[:, None], "basis")


def test_answers_that_name_no_turn_teach_a_head_which_turn_it_was(tmp_path):
    rude = [TurnLabel(reading_with(0, 3, 0), "rudeness", [0, 1, 2], True)] * 40
    polite = [TurnLabel(reading_with(0, 0, 0), "rudeness", [0, 1, 2], False)] * 40
    tune("basis", rude + polite).save(tmp_path)
    tuning = Tuning.load(tmp_path)
    plain, snide = tuning.apply(reading_with(0, 3)).chances("rudeness")
    assert plain < 0.12
    assert snide > 0.6
    other_model = Reading.from_chances(1, {"rudeness": {0: 0.5}})
    assert tuning.apply(other_model) is other_model


def test_plain_words_of_self_harm_raise_the_alert_before_the_call_is_read():
    def alerts(line):
        return [hit.tag for hit in built_in_alerts(dialogue(line), None)]

    assert alerts("Customer: Honestly I am going to kill myself.") == ["self_harm"]
    assert alerts("Customer: I am thinking of ending my life insurance.") == []
    assert alerts("Agent: Are you thinking about suicide?") == []


def test_not_listening_is_sure_only_where_the_customer_then_objects():
    # Three replies that surprise the model: one is answered calmly, one angrily, one not at all.
    odds = {
        "not_listening": np.array([6, NEVER, 6, NEVER, 6], np.float32),
        "unresolved": np.array([NEVER, -4, NEVER, -1, NEVER], np.float32),
        "upset": np.array([NEVER, -5, NEVER, 3, NEVER], np.float32),
    }
    assert corroborated(odds).tolist() == [-6, NEVER, 1, NEVER, -1]


def test_an_objection_does_not_make_a_good_reply_one_of_not_listening():
    odds = {"not_listening": np.array([-7, NEVER]), "unresolved": np.array([NEVER, 6])}
    assert corroborated(odds | {"upset": odds["unresolved"]}).tolist() == [-7, NEVER]
