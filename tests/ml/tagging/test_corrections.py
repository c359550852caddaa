import numpy as np
import pytest

from ml.assess import assess
from ml.patterns.tags import Quality, Tag
from ml.rubric.form import Criterion, Rubric
from ml.tagging.examples import Example
from ml.tagging.labels import presence
from ml.tagging.training.bags import witnesses
from ml.tagging.training.corrections import Given, ReviewedCall, examples_from
from ml.tagging.training.sentence_models import _usable
from ml.text.encoder import encoder_for
from tests.ml.rubric.samples import call

TAGS = [
    Tag(key="care", title="Care"),
    Tag(
        key="sorry",
        title="Apologises",
        parent="care",
        phrases=["sorry"],
        quality=Quality(good="Warm", bad="Curt"),
    ),
    Tag(key="rude", title="Is rude", parent="care", phrases=["shut up"]),
    Tag(key="hold", title="Asks to hold", parent="care", phrases=["please hold"]),
    Tag(key="upset", title="Is upset", speaker="customer", phrases=["angry"]),
]
LINES = ("A: Sorry, what?", "C: I am angry.", "A: Please hold.")
SORRY, ANGRY, HOLD = (line[3:] for line in LINES)


def inferred(rule, given, **criterion):
    rubric = Rubric(
        key="r",
        title="R",
        children=[Criterion(key="c", title="C", rule=rule, **criterion)],
        tags=TAGS,
    )
    dialogue = call(*LINES)
    sentences = [Example(u.text, u.speaker, call="1") for u in dialogue.utterances]
    findings = assess(dialogue, rubric).findings
    reviewed = ReviewedCall(rubric, dialogue, sentences, {"c": given}, findings.hits)
    return examples_from([reviewed], rubric, [], encoder_for("en"))


def labels(*arguments, **criterion):
    return {
        (e.text, key): e.tags.get(key, "absent") or "present"
        for e in inferred(*arguments, **criterion)
        for key in e.known
    }


@pytest.mark.parametrize(
    ("rule", "value", "expected"),
    [
        ("sorry", "no", {(SORRY, "sorry"): "absent", (HOLD, "sorry"): "absent"}),
        ("not sorry", "yes", {(SORRY, "sorry"): "absent", (HOLD, "sorry"): "absent"}),
        ("count(sorry) = 0", "yes", {(SORRY, "sorry"): "absent", (HOLD, "sorry"): "absent"}),
        ("count(sorry) <= 2", "yes", {}),
        ("sorry", "yes", {(SORRY, "sorry"): "present"}),
        ("sorry", "na", {}),
        ("good(sorry)", "no", {(SORRY, "sorry"): "bad", (HOLD, "sorry"): "absent"}),
        ("not bad(sorry)", "yes", {(SORRY, "sorry"): "good"}),
        ("sorry or rude", "yes", {(SORRY, "sorry"): "present"}),
        ("sorry before hold", "yes", {(SORRY, "sorry"): "present", (HOLD, "hold"): "present"}),
        ("sorry before hold", "no", {}),
        # Either could be the false alarm.
        ("sorry and hold", "no", {}),
        ("sorry and rude", "no", {(SORRY, "rude"): "absent", (HOLD, "rude"): "absent"}),
    ],
)
def test_an_answer_labels_only_what_follows_from_its_rule(rule, value, expected):
    assert labels(rule, Given(value)) == expected


def test_na_denies_what_would_have_made_the_criterion_apply():
    assert labels("sorry", Given("na"), na_when="not upset") == {(ANGRY, "upset"): "absent"}
    assert labels("sorry", Given("na"), na_when="not sorry and rude") == {}


def test_answering_a_question_said_not_to_apply_denies_the_excuse():
    assert labels("sorry", Given("yes"), na_when="upset")[ANGRY, "upset"] == "absent"


def test_evidence_moves_a_tag_to_another_sentence():
    given = Given("yes", added=frozenset({1, 2}), struck=frozenset({0}))
    assert labels("sorry", given) == {(SORRY, "sorry"): "absent", (HOLD, "sorry"): "present"}


def test_evidence_for_a_no_does_not_have_the_tag():
    assert labels("sorry", Given("no", added=frozenset({2})))[HOLD, "sorry"] == "absent"


def test_an_answer_left_standing_counts_for_less():
    assert [e.weight for e in inferred("sorry", Given("yes", is_touched=False))] == [0.3]


def test_denying_most_of_a_section_spares_a_sentence_with_another_of_its_tags():
    examples = inferred("not sorry and not rude", Given("yes"))
    assert presence(examples, TAGS)[:, 0].tolist() == [0, 1]


def test_a_corrected_false_alarm_displaces_the_starter_sentence():
    starter = Example(SORRY, tags={"sorry": None}, starter=True)
    assert starter not in _usable([starter, *inferred("sorry", Given("no"))], "en")


def test_the_witness_is_what_the_bags_share_and_other_calls_lack():
    greeting, offer, *topics = np.eye(6, dtype=np.float32)
    bags = [np.roll([offer, greeting, topic], n, axis=0) for n, topic in enumerate(topics[:3])]
    nothing = np.zeros((0, 6), np.float32)
    picks = witnesses(bags, nothing, np.array([greeting] * 3), topics[3])
    assert [row for row, _ in picks] == [0, 1, 2]
