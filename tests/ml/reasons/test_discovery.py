from collections import Counter

import numpy as np
import pytest

from ml.reasons.clustering import cluster
from ml.reasons.discovery import discover, successors
from ml.reasons.examples import NO_REASON, Examples
from ml.text.encoder import encoder_for
from tests.ml.reasons.requests import requests_by_reason

KINDS = ["password", "power cut", "refund", "moving home", "slow internet", "direct debit"]


def encoded(texts):
    return encoder_for("en").encode(texts).astype(np.float32)


@pytest.fixture(scope="module")
def calls():
    said = requests_by_reason()
    pairs = [(kind, text) for kind in [*KINDS, "gas leak"] for text in said[kind]]
    return np.array([kind for kind, _ in pairs]), encoded([text for _, text in pairs])


@pytest.fixture(scope="module")
def known(calls):
    kinds, vectors = calls
    is_old = kinds != "gas leak"
    return Examples(vectors[is_old], np.array([KINDS.index(kind) for kind in kinds[is_old]]))


def test_reasons_are_found_without_labels_or_a_count(calls):
    kinds, vectors = calls
    commonest = [Counter(kinds[group]).most_common(1)[0] for group in discover(vectors).new]
    assert {kind for kind, _ in commonest} == set(kinds)
    assert len(commonest) <= len(set(kinds)) + 1
    assert sum(count for _, count in commonest) >= 0.85 * len(kinds)


def test_only_what_is_unlike_every_known_reason_is_new(calls, known):
    kinds, vectors = calls
    [new] = discover(vectors, known, is_taken=kinds != "gas leak").new
    assert list(kinds[new]) == ["gas leak"] * 8


def test_more_calls_of_the_same_kinds_only_add_examples(calls, known):
    kinds, vectors = (each[calls[0] != "gas leak"] for each in calls)
    is_taken = np.arange(len(kinds)) % 3 > 0
    found = discover(vectors, Examples(vectors[is_taken], known.reasons[is_taken]), is_taken)
    assert found.new == []
    assert found.more
    assert all(set(kinds[group]) == {KINDS[pk]} for pk, group in found.more.items())


def test_a_call_that_fits_no_reason_gets_none(known):
    texts = ["I have lost the password for my login.", "Is the zoo open on Sundays?"]
    assert list(known.classify(encoded(texts))) == [KINDS.index("password"), NO_REASON]


@pytest.mark.parametrize("copies", [1, 40])
def test_stock_phrases_are_grouped_however_few(calls, copies):
    labels = cluster(np.repeat(calls[1][[0, 12]], copies, axis=0))
    assert sorted(Counter(labels).values()) == [copies, copies]
    assert labels[0] != labels[-1]


def test_a_group_continues_the_reason_with_which_it_shares_most_calls():
    before = np.array([7, 7, 7, 7, 7, 9, 9, NO_REASON])
    groups = [np.array(each) for each in ([0, 1], [2, 3, 4], [5, 6], [7])]
    assert successors(groups, before) == {1: 7, 2: 9}
