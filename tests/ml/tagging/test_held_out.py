import numpy as np
import pytest

from ml.tagging.examples import Example
from ml.tagging.training.held_out import MIN_TO_JUDGE_CONTEXT, fit_taablm, lessons_of
from ml.text.encoder import encoder_for

VECTOR = np.zeros(384)


def lessons(befores, own):
    examples = [
        Example("Fine.", before=before, vector=VECTOR, before_vector=VECTOR, starter=row >= own)
        for row, before in enumerate(befores)
    ]
    return lessons_of(examples, "en", encoder_for("en"))


@pytest.mark.parametrize(
    ("own", "judges"), [(MIN_TO_JUDGE_CONTEXT - 1, 0), (MIN_TO_JUDGE_CONTEXT, MIN_TO_JUDGE_CONTEXT)]
)
def test_only_enough_of_the_centres_own_labels_decide_on_the_turn_before(own, judges):
    assert lessons(["Why?"] * 1000, own).context_judges(np.ones(1000, bool)).sum() == judges


def test_starter_sentences_never_have_the_turn_before_read():
    given = lessons(["My mother died.", "I won a prize."] * 15, own=0)
    model, _ = fit_taablm(given, np.tile([1.0, 0.0], 15)[:, None])
    assert not model.context


def test_the_turn_before_is_read_where_it_decides_the_label():
    given = lessons(["My mother died.", "I won a prize."] * 15, own=30)
    labels = np.tile([1.0, 0.0], 15)[:, None]
    model, held_out = fit_taablm(given, labels)
    assert model.context
    assert (held_out.round() == labels).all()
