"""Mining the phrases that the ranker may choose from. The paper's were listed by hand.

A chosen phrase is stored with the model and shown in the queue, so it must be nobody's own.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from ml.dialogue import Dialogue
from ml.ranking.features import WORD, Feature, FeatureKind, sentences_of, words_of
from ml.text.terms import ngrams
from ml.text.word_classes import GIVEN_NAMES

MIN_CALLS = 5
MAX_WORDS = 4
MAX_PHRASES = 3000
# A phrase too rare to show in this many calls is too rare to rank by.
MAX_MINED_CALLS = 1000

_MASK_OR_NUMBER = regex.compile(r"\[[^\[\]]*\]|\b\w*\d\w*")
# The stop in "Mrs. Okafor" ends no sentence.
_SENTENCE_END = regex.compile(r"(?<!\b\p{Lu}\p{Ll}{1,2})[.!?]")
_CONTRACTION = regex.compile(r"'(s|m|re|ve|ll|d)$")


def mine_phrases(dialogues: Sequence[Dialogue]) -> tuple[list[Feature], NDArray[np.bool_]]:
    """Common phrases of each speaker, and for each dialogue (a row) which of them it holds."""
    sample = dialogues[:: 1 + len(dialogues) // (MAX_MINED_CALLS + 1)]
    calls = Counter(phrase for dialogue in sample for phrase in _phrases(dialogue))
    private = _proper_names(sample)
    common = [
        (speaker, text)
        for (speaker, text), count in calls.items()
        if count >= MIN_CALLS and private.isdisjoint(text.split()) and _says_something(text)
    ]
    common = sorted(common, key=lambda phrase: (-calls[phrase], phrase))[:MAX_PHRASES]
    # Of phrases that always come together, the longest reads best.
    common.sort(key=lambda phrase: -phrase[1].count(" "))
    column_of = {phrase: column for column, phrase in enumerate(common)}
    said = np.zeros((len(dialogues), len(common)), bool)
    for row, dialogue in enumerate(dialogues):
        said[row, [column_of[phrase] for phrase in _phrases(dialogue) & column_of.keys()]] = True
    first: dict[bytes, int] = {}
    for column in range(len(common)):
        first.setdefault(np.packbits(said[:, column]).tobytes(), column)
    kept = list(first.values())
    return [Feature(FeatureKind.PHRASE, common[c][1], common[c][0]) for c in kept], said[:, kept]


def _phrases(dialogue: Dialogue) -> set[tuple[str, str]]:
    return {
        (speaker.value, phrase)
        for speaker, text in sentences_of(dialogue)
        for stretch in _MASK_OR_NUMBER.split(text)
        for phrase in ngrams(words_of(stretch), MAX_WORDS)
    }


def _proper_names(dialogues: Sequence[Dialogue]) -> set[str]:
    """Words that mostly have a capital inside a sentence: a frequent caller's surname, a street.

    A given name that is also a word ("bill") is one until it is mostly seen in lower case.
    """
    balance = Counter(GIVEN_NAMES)
    for dialogue in dialogues:
        for _, text in sentences_of(dialogue):
            for sentence in () if text.islower() else _SENTENCE_END.split(text):
                for word in WORD.findall(sentence)[1:]:
                    balance[" ".join(words_of(word))] += _is_name_like(word) - word.islower()
    return {word for word, count in balance.items() if count > 0}


def _is_name_like(word: str) -> bool:
    bare = _CONTRACTION.sub("", word.replace("’", "'"))
    return bare[0].isupper() and not bare.isupper()


def _says_something(phrase: str) -> bool:
    """Whether a phrase is more than one or two stop words.

    A phrase such as "of the" may predict, but it is no reason to give a supervisor.
    """
    words = [_CONTRACTION.sub("", word) for word in phrase.split()]
    return len(words) > 2 or not ENGLISH_STOP_WORDS.issuperset(words)
