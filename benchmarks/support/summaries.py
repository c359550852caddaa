"""The customer's mood and the quoted reason, on test calls that label them."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.support.read_calls import FIXTURES, TestCall
from ml.dialogue import Dialogue, Speaker
from ml.judge.local import LocalReader
from ml.reader.labelled_calls import read_calls
from ml.reader.prompt import turns_of
from ml.summaries.mood import NEGATIVE, POSITIVE, shipped_mood_model
from ml.summaries.mood_inputs import END, START, TURNS
from ml.summaries.summary import summarise, summary_keys
from ml.text.encoder import ENGLISH, encoder_named

Figures = dict[str, float | None]


def summary_figures(calls: Sequence[TestCall], reader: LocalReader) -> dict[str, Figures]:
    """By system. The baselines learn from the same labelled calls as the shipped mood model."""
    dialogues, given = [call.dialogue for call in calls], []
    for dialogue in dialogues:
        found = summarise(dialogue, reader.read(dialogue, [])[0], shipped_mood_model())
        moods = found.mood_start, found.mood_end
        given.append(summary_keys(found.words(dialogue), found.resolution, *moods))
    taught = [call for call in read_calls(FIXTURES / "reader") if call.is_whole]
    said = {START: lambda d: _turns(d)[:TURNS], END: lambda d: _turns(d)[-TURNS:]}
    ours, learned, commonest = {}, {}, {}
    for at, edge in enumerate((START, END)):
        moods_taught = [call.headers["mood"].split()[at] for call in taught]
        predict = _text_classifier(said[edge], [call.dialogue for call in taught], moods_taught)
        ours[edge], learned[edge] = [each["mood"][edge] for each in given], predict(dialogues)
        commonest[edge] = [Counter(moods_taught).most_common(1)[0][0]] * len(calls)
    openings = [_turns(dialogue) or [""] for dialogue in dialogues]
    return {
        "CallQA": _figures(calls, ours, [each["reason"] for each in given]),
        "Words alone": _figures(calls, learned, [max(turns[:3], key=len) for turns in openings]),
        "Trivial": _figures(calls, commonest, [turns[0] for turns in openings]),
    }


def _turns(dialogue: Dialogue) -> list[str]:
    return [turn.text for turn in turns_of(dialogue) if turn.speaker == Speaker.CUSTOMER]


def _text_classifier(
    turns: Callable[[Dialogue], list[str]], dialogues: Sequence[Dialogue], moods: Sequence[str]
) -> Callable[[Sequence[Dialogue]], list[str]]:
    """Logistic regression on the TF-IDF of the characters in some of the customer's turns."""
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    model = make_pipeline(vectorizer, LogisticRegression(C=10))
    model.fit([" ".join(turns(dialogue)) for dialogue in dialogues], moods)
    return lambda tested: list(model.predict([" ".join(turns(each)) for each in tested]))


def _figures(calls: Sequence[TestCall], moods: dict[str, list[str]], reasons: list[str]) -> Figures:
    start, end = (
        [(call.mood[edge], given) for call, given in zip(calls, moods[edge], strict=True)]
        for edge in (START, END)
    )
    return {
        "mood_accuracy": fmean(right == given for right, given in end),
        "mood_opposite": fmean({*pair} == {NEGATIVE, POSITIVE} for pair in end),
        "mood_start_accuracy": fmean(right == given for right, given in start),
        "reason_identified": _identified([call.reason for call in calls], reasons),
        "reason_words": fmean(len(reason.split()) for reason in reasons),
    }


def _identified(labels: list[str], quoted: list[str]) -> float | None:
    """The share of quotations that are nearer in meaning to their call's label than to another."""
    if not all(labels):
        return None
    encode = encoder_named(ENGLISH).encode
    nearest = (encode(quoted).astype(np.float32) @ encode(labels).astype(np.float32).T).argmax(1)
    return fmean(labels[at] == label for at, label in zip(nearest, labels, strict=True))
