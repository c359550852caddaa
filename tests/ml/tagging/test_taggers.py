import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from ml.tagging.corpus import Corpus
from ml.tagging.j48s.tree import J48S
from ml.tagging.logistic import LogisticTagger

THINGS = [
    "order",
    "bill",
    "parcel",
    "router",
    "card",
    "booking",
    "claim",
    "meter",
    "ticket",
    "plan",
]
SORRY = [
    f"{start} the {thing}" for start in ("I apologise for", "Apologising for") for thing in THINGS
]
OTHER = [f"{start} the {thing}" for start in ("I looked for", "Waiting for") for thing in THINGS]
CORPUS, LABELS = Corpus(SORRY + OTHER), np.repeat([1.0, 0.0], 20)
UNSEEN = Corpus(["We apologised for the wait", "We looked for the van"])

each_tagger = pytest.mark.parametrize("tagger", [LogisticTagger, J48S])


@each_tagger
def test_a_tag_is_found_in_another_form_of_the_word(tagger):
    assert tagger().fit(CORPUS, LABELS).predict(UNSEEN).tolist() == [True, False]


@each_tagger
def test_scikit_learn_can_cross_validate_it(tagger):
    assert cross_val_score(tagger(), CORPUS, LABELS > 0, cv=4).mean() == 1


@each_tagger
def test_a_saved_model_answers_as_before(tagger, tmp_path):
    model = tagger().fit(CORPUS, LABELS)
    model.save(tmp_path)
    loaded = tagger.load(tmp_path)
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".json", ".safetensors"]
    assert (loaded.predict_proba(UNSEEN) == model.predict_proba(UNSEEN)).all()
    assert loaded.threshold_ == model.threshold_


@each_tagger
@pytest.mark.parametrize("heavier", [0, 1])
def test_heavier_labels_win_a_disagreement(tagger, heavier):
    labels = np.repeat([1, 0, 0], 20)
    weights = np.where(labels == heavier, 9.0, 1.0)
    model = tagger().fit(Corpus(SORRY + SORRY + OTHER), labels, weights)
    assert round(model.predict_proba(UNSEEN)[0, 1]) == heavier


@each_tagger
def test_unknown_labels_are_not_negatives(tagger):
    labels = [*LABELS, *[np.nan] * 100]
    model = tagger().fit(Corpus(SORRY + OTHER + SORRY * 5), labels)
    expected = tagger().fit(CORPUS, LABELS).predict_proba(UNSEEN)
    assert model.predict_proba(UNSEEN) == pytest.approx(expected, abs=0.001)


@each_tagger
@pytest.mark.parametrize("texts", [OTHER, ["", "..."], ["one"]])
def test_with_no_positives_nothing_is_tagged(tagger, texts):
    model = tagger().fit(Corpus(texts), np.zeros(len(texts)))
    assert model.predict(Corpus(["I apologise", ""])).tolist() == [False, False]
    assert model.predict(Corpus([])).shape == (0,)


@each_tagger
def test_no_labels_at_all_is_an_error(tagger):
    with pytest.raises(ValueError, match="no labelled sentences"):
        tagger().fit(CORPUS, LABELS * np.nan)


def test_top_terms_are_whole_words_and_selection_keeps_the_telling_ones():
    terms = dict(LogisticTagger(max_terms=3).fit(CORPUS, LABELS).top_terms())
    assert set(terms) == {"apologise", "apologise for", "apologise for the"}
    assert min(terms.values()) > 0


def test_the_tree_tells_word_order_across_a_gap():
    texts = [f"call {thing} back" for thing in THINGS] + [f"back {thing} call" for thing in THINGS]
    model = J48S().fit(Corpus(texts), np.repeat([1, 0], 10))
    unseen = Corpus(["I will call you back", "back to call"])
    assert model.predict(unseen).tolist() == [True, False]


def test_the_tree_reads_in_plain_words_and_splits_on_numbers_and_categories(tmp_path):
    rows = [
        (t, s, p) for t in ("greetings", "thanks") for s in ("agent", "other") for p in range(8)
    ]
    texts, speakers, places = zip(*rows * 3, strict=True)
    corpus = Corpus(texts, numbers={"place": places}, categories={"speaker": speakers})
    labels = [row[:2] == ("greetings", "agent") and row[2] > 4 for row in rows * 3]
    J48S().fit(corpus, labels).save(tmp_path)
    model = J48S.load(tmp_path)
    assert model.predict(corpus).tolist() == labels
    assert model.describe().splitlines() == [
        "If place is over 4:",
        '    If it says "greetings":',
        "        If speaker is agent: tag it (9 of 9 had the tag)",
        "        Otherwise: leave it (0 of 9 had the tag)",
        "    Otherwise: leave it (0 of 18 had the tag)",
        "Otherwise: leave it (0 of 60 had the tag)",
    ]


def test_pruning_removes_splits_that_only_fit_slips():
    labels = np.tile(LABELS, 3)
    labels[[0, 23, 47]] = 1 - labels[[0, 23, 47]]
    assert J48S().fit(Corpus((SORRY + OTHER) * 3), labels).describe().splitlines() == [
        'If it says "apologise": tag it (58 of 60 had the tag)',
        "Otherwise: leave it (1 of 60 had the tag)",
    ]
