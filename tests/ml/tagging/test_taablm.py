from dataclasses import astuple

import numpy as np
import pytest
import torch

from ml.tagging.corpus import Corpus
from ml.tagging.taablm import neighbours
from ml.tagging.taablm.model import PAPER_PARTS, PARTS, TAABLM
from ml.text.encoder import ENGLISH, SentenceEncoder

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
WORDINGS = {
    "apology": ["I am sorry about your {}.", "Sorry that the {} went wrong."],
    "check": ["Let me look up your {}.", "I will check the {} now."],
    "refund": ["I will refund your {}.", "You get a refund for the {}."],
}
TEXTS = [form.format(thing) for forms in WORDINGS.values() for form in forms for thing in THINGS]
CLASSES = np.repeat(list(WORDINGS), 20)
TAGS = (CLASSES[:, None] == list(WORDINGS)).astype(float)
CORPUS = Corpus(TEXTS)
UNSEEN = Corpus(["So sorry for the wait.", "Let me check that.", "We can refund the fee."])


@pytest.fixture(scope="module")
def model():
    return TAABLM().fit(CORPUS, TAGS)


@pytest.mark.parametrize("parts", [PARTS, PAPER_PARTS, ["aspects"], ["tfidf"], ["sentence"]])
def test_every_form_learns_classes_and_survives_saving(parts, tmp_path):
    model = TAABLM(parts, max_epochs=10).fit(CORPUS, CLASSES)
    model.save(tmp_path)
    loaded = TAABLM.load(tmp_path)
    assert loaded.predict(UNSEEN).tolist() == list(WORDINGS)
    assert (loaded.predict_proba(UNSEEN) == model.predict_proba(UNSEEN)).all()
    assert model.predict_proba(UNSEEN).sum(axis=1) == pytest.approx(1)


def test_a_paraphrase_without_a_shared_word_is_understood(model):
    assert model.predict_proba(Corpus(["My apologies!", "Money back."])).argmax(1).tolist() == [
        0,
        2,
    ]


def test_a_sentence_may_carry_several_tags():
    both = [f"Sorry about the {thing}, I will refund it." for thing in THINGS]
    model = TAABLM().fit(Corpus(TEXTS + both), np.vstack([TAGS, [[1, 0, 1]] * 10]))
    assert model.predict(Corpus(["Sorry about that, I will refund you."])).tolist() == [[1, 0, 1]]


def test_the_network_computes_the_papers_equations(model):
    inputs, network = (
        model.features_.inputs(Corpus(["Sorry, so sorry.", *UNSEEN.texts])),
        model.network_,
    )
    assert network.aspect_matrix.any()
    for row, logits in enumerate(network(inputs)):
        one = inputs[[row]]
        e = (one.pretrained + network.word_shifts[one.shift_rows])[one.tokens.indices]
        z = (e @ network.aspect_matrix @ e.mean(dim=0)).softmax(dim=0) @ e
        f = torch.cat([z, torch.tensor(one.tfidf.toarray()[0]), one.vectors[0]])
        w = torch.cat([network.aspect_head, network.tfidf_head, network.vector_head])
        assert torch.allclose(logits, w.T @ f + network.bias, atol=1e-4)


def test_the_neighbours_vote_is_weighted_kernel_ridge_over_each_columns_known_rows():
    generator = torch.Generator().manual_seed(0)
    vectors = torch.nn.functional.normalize(torch.randn(30, 8, generator=generator))
    targets, weights = (vectors[:, :2] > 0).float(), torch.linspace(0.2, 3, 30)
    targets[:12, 1] = torch.nan
    votes = neighbours.Neighbours.fit(vectors, targets, weights).vote(vectors)
    kernel = (neighbours.SHARPNESS * (vectors @ vectors.T - 1)).exp()
    for column, rows in enumerate([slice(None), slice(12, None)]):
        system = kernel[rows, rows] + torch.diag(neighbours.RIDGE / weights[rows])
        exact = torch.linalg.solve(system, targets[rows, column] - targets[rows, column].mean())
        assert torch.allclose(votes[:, column], kernel[:, rows] @ exact, atol=0.03)


def test_an_unknown_cell_is_not_taken_for_a_no():
    partial = np.tile(TAGS, (4, 1))
    partial[len(TAGS) :, 0] = np.nan
    model = TAABLM(max_epochs=5).fit(CORPUS[np.tile(np.arange(60), 4)], partial)
    assert model.predict_proba(CORPUS)[:20, 0].min() > 0.8


@pytest.mark.parametrize("heavier", [0, 1])
def test_heavier_labels_win_a_disagreement(heavier):
    rows, labels = np.r_[0:20, 0:40], np.repeat([1, 0, 0], 20)
    weights = np.where(labels == heavier, 100.0, 1.0)
    model = TAABLM(max_epochs=8).fit(CORPUS[rows], labels[:, None], weights, groups=rows)
    assert (model.predict_proba(CORPUS[:20]).round() == heavier).all()


def test_the_turn_before_can_decide(tmp_path):
    replies = Corpus(["That is wonderful."] * 40, context=CORPUS[:40])
    TAABLM(context=True, max_epochs=8).fit(replies, CLASSES[:40]).save(tmp_path)
    model = TAABLM.load(tmp_path)
    assert model.predict(Corpus(replies.texts[:2], context=UNSEEN[:2])).tolist() == [
        "apology",
        "check",
    ]
    with pytest.raises(ValueError, match="no context"):
        model.predict(UNSEEN)


def test_training_stops_early_when_there_is_nothing_to_learn():
    noise = np.random.default_rng(0).integers(2, size=len(CORPUS))
    assert TAABLM().fit(CORPUS, noise).epochs_ <= 3


def test_the_telling_word_has_the_largest_effect(model):
    text = "Oh, I'm sorry about the parcel"
    [words] = model.explain(Corpus([text]), column=0)
    assert [text[word.start : word.end] for word in words] == text.replace(",", "").split()
    assert max(words, key=lambda word: word.effect) is words[2]
    assert 0.8 < sum(word.attention for word in words) <= 1


def test_a_sentence_is_explained_alike_alone_and_among_others(model):
    [alone], among = model.explain(Corpus(UNSEEN.texts[1:2]), 1), model.explain(UNSEEN, 1)[1]
    assert [astuple(word) for word in among] == [pytest.approx(astuple(word)) for word in alone]


def test_stored_vectors_spare_the_transformer(model):
    encoder = SentenceEncoder(ENGLISH)
    stored = Corpus(UNSEEN.texts, encoder=encoder, vectors=UNSEEN.vectors)
    assert (model.predict_proba(stored) == model.predict_proba(UNSEEN)).all()
    assert "_transformer" not in vars(encoder)


def test_another_encoders_vectors_are_refused(model):
    with pytest.raises(ValueError, match="was trained with"):
        model.predict(Corpus(["Lo siento"], language="es", vectors=UNSEEN.vectors[:1]))


def test_odd_sentences_get_answers_that_leave_the_others_alone(model):
    odd = Corpus(["", "…", "😀", "word " * 1000, UNSEEN.texts[0]])
    probabilities = model.predict_proba(odd)
    assert np.isfinite(probabilities).all()
    assert probabilities[-1] == pytest.approx(model.predict_proba(UNSEEN)[0], abs=0.01)
    assert [len(words) for words in model.explain(odd[:3], 0)] == [0, 0, 0]
    assert model.predict(Corpus([])).shape == (0, 3)


def test_training_is_repeatable_and_leaves_global_randomness_alone(model):
    state = torch.get_rng_state()
    assert (TAABLM().fit(CORPUS, TAGS).predict_proba(UNSEEN) == model.predict_proba(UNSEEN)).all()
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("texts", [["Sorry."], ["", ""]])
def test_the_least_data_still_gives_a_model(texts):
    model = TAABLM(max_epochs=2).fit(Corpus(texts), [[0, np.nan]] * len(texts))
    assert np.isfinite(model.predict_proba(UNSEEN)).all()
    # The second tag was never labelled.
    assert not model.predict(UNSEEN).any()
