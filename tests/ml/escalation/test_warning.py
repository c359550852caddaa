from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from ml.escalation import training
from ml.escalation.features import Features
from ml.escalation.rules import terms_of
from ml.escalation.turns import Outcome, Scheme, Turn, turns_of
from ml.escalation.warning import EarlyWarning
from ml.patterns.tags import Tag
from tests.factories import POOR_CALL, dialogue

FINE, LOST = Turn("Is it on?", "yes"), Turn("Is it on?", "operator", status="no_match")
THREAT = Tag(key="threat", title="Threatens to leave", speaker="customer", phrases=("cancel",))


@pytest.fixture(scope="module")
def model():
    failed = [True, False] * 20
    dialogues = [[FINE, LOST if fails else FINE] for fails in failed]
    return training.train_warning(dialogues, failed, (THREAT,))


def test_a_turns_model_knows_nothing_of_later_turns(model):
    assert model.forecast([FINE]).risk == pytest.approx(0.5)
    assert model.forecast([FINE]).reasons == []
    assert model.forecast([FINE, LOST]).risk > 0.9
    assert model.forecast([FINE, FINE]).risk < 0.1


def test_past_the_last_model_the_latest_turns_are_read(model):
    assert model.forecast([FINE] * 30 + [LOST]) == model.forecast([FINE, LOST])


def test_a_word_that_came_late_in_failed_calls_counts_when_it_comes_early():
    rng, words = np.random.default_rng(0), [f"{a}{b}x" for a in "bcdfghjk" for b in "aeiou"]

    def call(fails, turns):
        odds = np.where(np.arange(len(words)) % 2 == fails, 4.0, 1)
        return [Turn("Yes?", " ".join(rng.choice(words, 4, p=odds / odds.sum()))) for _ in turns]

    failed, features = [True, False] * 20, Features()
    calls = [call(fails, range(8)) for fails in failed]
    unseen = [features.of(call(fails, range(1))) for fails in failed * 10]
    learned = (
        training.rules_after(1, training.examples_of(known, failed, features), features)
        for known in ([turns[:1] for turns in calls], calls)
    )
    without, with_later = (
        roc_auc_score(failed * 10, [rules.log_odds(facts) for facts in unseen]) for rules in learned
    )
    assert with_later > max(0.95, without + 0.02)


def test_the_scorecard_weighs_amounts_and_the_last_step():
    facts = {"{} silences": 5, "{} barge-ins": 0, "the last activity was {}": "pin"}
    silences = [f"{{}} silences >= {count}" for count in (1, 2, 4)]
    assert terms_of(facts) == [*silences, "the last activity was pin"]


def test_a_word_of_one_dialogue_is_not_kept_however_many_turns_follow_it():
    dialogues = [[Turn("Name?", "zebedee"), *[FINE] * 9], *[[FINE]] * 9]
    (rules,) = training.train_warning(dialogues, [True, False] * 5).by_turn
    assert not any("zebedee" in term for term in rules.scorecard.terms)


@pytest.mark.parametrize(("of_failed", "risk"), [(1, 0.5), (0.25, 0.2), (0, 0.5)])
def test_risks_are_those_of_all_calls_though_bad_ones_were_labelled_more_often(of_failed, risk):
    model = training.train_warning([[FINE]] * 20, [True, False] * 10, weights=[of_failed, 1] * 10)
    assert model.forecast([FINE]).risk == pytest.approx(risk, abs=0.01)


def test_a_saved_model_forecasts_the_same(model, tmp_path):
    model.save(tmp_path)
    assert EarlyWarning.load(tmp_path) == model


def test_l2_also_escalates_partly_automated_calls():
    assert [Scheme.L1.escalates(outcome) for outcome in Outcome] == [False, False, True]
    assert [Scheme.L2.escalates(outcome) for outcome in Outcome] == [False, True, True]


def test_a_human_call_gives_words_repetition_and_tags():
    turns = turns_of(dialogue(POOR_CALL))[:3]
    assert [turn.duration for turn in turns] == [9, 10, 10]
    facts = Features((THREAT,)).of([*turns, replace(turns[-1], prompt="Pardon?")])
    assert facts["the tag {} was found"] == {"Threatens to leave"}
    assert facts["{} repeated replies"] == 1
    assert "charged twice" in facts["the caller said {}"]
    assert "a mean confidence of {%}" not in facts


def test_a_released_model_without_a_scorecard_gives_the_risk_that_it_gave(tmp_path):
    condition = '{"feature": "{} no-matches", "test": ">=", "value": 1}'
    rule = f'{{"conditions": [{condition}], "confidence": 1.5}}'
    (tmp_path / "rules.json").write_text(f'{{"by_turn": [{{"rules": [{rule}], "default": -1}}]}}')
    assert EarlyWarning.load(tmp_path).forecast([LOST]).risk == pytest.approx(0.6225, abs=1e-4)
