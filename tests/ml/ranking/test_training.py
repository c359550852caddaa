from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from ml.patterns.heads import FAULTS
from ml.ranking.labels import Mark, Move
from ml.ranking.ranker import Blend, Ranker
from ml.ranking.risk import rank
from ml.ranking.training import concordance, train_ranker
from ml.ranking.wording import feature_list
from ml.sampling.estimates import Review


@pytest.fixture(scope="module")
def unseen(reviewed_calls):
    return reviewed_calls(300, seed=99)


@pytest.fixture(scope="module")
def ranker(reviewed_calls, form):
    return train_ranker(reviewed_calls(200, seed=1), [], form)


@pytest.fixture(scope="module")
def gain(unseen, form):
    cold = concordance(None, unseen, [], form)
    return lambda ranker: concordance(ranker, unseen, [], form) - cold


def test_it_finds_the_phrase_and_the_threshold_that_the_form_leaves_out(ranker, form):
    names = [name for name, weight in feature_list(ranker, form)[:4] if weight > 0]
    assert 'customer said "cancel my account"' in names
    assert "longest unannounced silence over 30.5" in names


def test_a_ranker_that_knows_more_than_the_form_earns_most_of_the_risk(ranker, gain):
    assert ranker.trust > 0.75
    assert gain(ranker) > 0.1


@pytest.mark.parametrize("seed", range(3))
def test_noisy_reviews_of_the_riskiest_calls_keep_the_readers_order(reviewed_calls, form, seed):
    rng = np.random.default_rng(seed)

    def read(example):
        """Only the reader knows how good the call is."""
        badness = rng.normal()
        signals = example.findings.signals | {f"reader.{head}": 0.0 for head in FAULTS}
        findings = replace(example.findings, p_bad=expit(badness - 1.4), signals=signals)
        return replace(example, findings=findings, review=Review(50 - 10 * badness, 1, True))

    calls, unseen = ([read(e) for e in reviewed_calls(200, 10 * seed + n)] for n in range(2))
    heard = sorted(calls, key=lambda e: -rank(e.dialogue, form, e.findings, None).value)[:40]
    noisy = [replace(e, review=Review(e.review.score + rng.normal(0, 20), 0, False)) for e in heard]
    ranker = train_ranker(noisy, [], form)
    assert concordance(ranker, unseen, [], form) > concordance(None, unseen, [], form) - 0.03


def test_a_few_dozen_reviews_help(reviewed_calls, form, gain):
    rankers = [train_ranker(reviewed_calls(40, seed), [], form) for seed in range(3)]
    assert np.mean([gain(ranker) for ranker in rankers]) > 0.05
    assert rankers[0].blend == Blend()


def test_little_is_lost_when_the_form_already_says_everything(reviewed_calls, form):
    unseen = reviewed_calls(300, 99, hidden=0)
    rankers = [train_ranker(reviewed_calls(30, seed, hidden=0), [], form) for seed in range(3)]
    figures = [concordance(ranker, unseen, [], form) for ranker in rankers]
    assert np.mean(figures) > concordance(None, unseen, [], form) - 0.01


def test_bad_is_a_fifth_of_all_calls_though_mostly_bad_ones_are_heard(reviewed_calls, unseen, form):
    calls = reviewed_calls(500, seed=3)
    worst = sorted(calls[80:], key=lambda e: e.findings.question_score)[:100]
    by_risk = [replace(e, review=Review(e.review.score, 0, random=False)) for e in worst]
    ranker = train_ranker(calls[:80] + by_risk, [], form)
    p_bad = [rank(e.dialogue, form, e.findings, ranker).p_bad for e in unseen]
    assert np.mean(p_bad) == pytest.approx(0.2, abs=0.06)
    assert ranker.cutoff == sorted(e.review.score for e in calls[:80])[15]


def test_marks_alone_teach(reviewed_calls, form, gain):
    def mark(score):
        return Mark.BAD if score < 55 else Mark.EXEMPLARY if score > 90 else Mark.FINE

    calls = [replace(e, review=None, mark=mark(e.review.score)) for e in reviewed_calls(100, 4)]
    ranker = train_ranker(calls, [], form)
    assert gain(ranker) > 0.05
    assert ranker.cutoff is None


def test_moves_alone_teach(reviewed_calls, form, gain):
    calls = reviewed_calls(200, 5)
    pairs = (sorted(calls[n : n + 2], key=lambda e: e.review.score) for n in range(0, 200, 2))
    moves = [Move(worse.id, better.id) for worse, better in pairs] + [Move(0, 12345)]
    assert gain(train_ranker([replace(e, review=None) for e in calls], moves, form)) > 0.05


def test_past_scores_on_another_scale_add_to_reviews(reviewed_calls, form, gain):
    calls = reviewed_calls(150, 6)
    past = [replace(e, review=None, imported_score=e.review.score / 20) for e in calls[10:]]
    assert gain(train_ranker(calls[:10] + past, [], form)) > 0.1


def test_customers_outcomes_teach_but_are_in_no_figure(reviewed_calls, form, gain):
    calls = reviewed_calls(320, 9)
    surveyed = [replace(e, review=None, let_down=e.review.score < 55) for e in calls[20:]]
    alone, helped = (train_ranker(calls[:20] + more, [], form) for more in ([], surveyed))
    assert gain(helped) > gain(alone) + 0.02
    assert train_ranker(surveyed, [], form) is None
    assert concordance(helped, surveyed, [], form) is None


def test_a_label_counts_by_its_weight(reviewed_calls, form, gain):
    calls = reviewed_calls(160, 7)

    def with_wrong_half(weight):
        wrong = [
            replace(e, review=Review(140 - e.review.score, 0, False), weight=weight)
            for e in calls[80:]
        ]
        return train_ranker(calls[:80] + wrong, [], form)

    assert gain(with_wrong_half(0.1)) > gain(with_wrong_half(1)) + 0.03


def test_too_few_labels_or_equal_ones_give_no_ranker(reviewed_calls, form):
    calls = reviewed_calls(40, 8)
    assert train_ranker([], [], form) is None
    assert train_ranker(calls[:19], [], form) is None
    assert train_ranker([replace(e, review=Review(100, 5, True)) for e in calls], [], form) is None
    assert concordance(None, calls[:5], [], form) is None


def test_a_saved_ranker_loads_unchanged(ranker, tmp_path):
    ranker.save(tmp_path / "ranker")
    assert Ranker.load(tmp_path / "ranker") == ranker
