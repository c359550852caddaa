import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from ml.tagging.corpus import Corpus
from ml.tagging.j48s.sequences import MIN_SENTENCES, PatternMiner, contains


@pytest.mark.parametrize(
    ("sentence", "found"),
    [("a b", True), ("a x b", True), ("a x y b", False), ("b a", False), ("a x y a b", True)],
)
def test_a_gap_of_two_skips_at_most_one_word(sentence, found):
    assert contains(sentence.split(), ["a", "b"], max_gap=2) == found


def test_a_pattern_never_runs_from_one_sentence_into_the_next():
    table = PatternMiner(2, 3)(Corpus(["red", "green"] * 5))
    assert sorted(table.patterns) == [("green",), ("red",)]


@pytest.mark.parametrize(("seed", "max_gap"), [(0, 1), (1, 2), (2, 2), (3, 3)])
def test_mining_finds_what_brute_force_finds(seed, max_gap):
    rng, words = random.Random(seed), list("bcdfg")
    corpus = Corpus([" ".join(rng.choices(words, k=rng.randrange(9))) for _ in range(60)])
    covers = {
        pattern: [contains(stems, pattern, max_gap) for stems in corpus.stems]
        for length in (1, 2, 3)
        for pattern in product(words, repeat=length)
    }
    support = Counter({pattern: sum(cover) for pattern, cover in covers.items()})
    generators = {
        pattern
        for pattern, count in support.items()
        if count >= MIN_SENTENCES and count not in (support[pattern[1:]], support[pattern[:-1]])
    }

    table = PatternMiner(max_gap, 3)(corpus)
    assert table.matrix.toarray().T.tolist() == [covers[pattern] for pattern in table.patterns]
    mined = table.generators(np.asarray(table.matrix.sum(axis=0)), least=0)
    assert {table.patterns[column] for column in mined} == generators


def test_a_script_read_many_times_yields_only_its_words():
    script = "this call may be recorded for training and quality purposes thank you for holding"
    table = PatternMiner(2, 20)(Corpus([script.replace("for holding", "")] * 100))
    assert table.lengths.max() == 1
