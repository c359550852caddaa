"""What the ranker can see of a call."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from ml.assessment import Findings
from ml.dialogue import Dialogue, Speaker
from ml.ranking.reading import log_odds
from ml.rubric.form import Rubric
from ml.text import words

WORD = re.compile(words.WORD)


class FeatureKind(StrEnum):
    # The question score or the TAABLM score, from 0 to 100, or the log-odds of the reader's P(bad).
    SCORE = "score"
    # The share of a criterion's points that were lost.
    ANSWER = "answer"
    SIGNAL = "signal"
    METRIC = "metric"
    # How many times a tag was found.
    TAG = "tag"
    # 1 if the speaker said it.
    PHRASE = "phrase"


class Feature(NamedTuple):
    kind: FeatureKind
    key: str
    speaker: str = ""


QUESTION_SCORE = Feature(FeatureKind.SCORE, "question score")
TAABLM_SCORE = Feature(FeatureKind.SCORE, "TAABLM score")
READER_P_BAD = Feature(FeatureKind.SCORE, "the reader's odds of a bad call")


def numbers_of(rubric: Rubric, findings: Findings) -> dict[Feature, float]:
    """Every feature but the phrases. One that is left out is unknown, which is not zero."""
    scores = {
        QUESTION_SCORE: findings.question_score,
        TAABLM_SCORE: findings.taablm_score,
        READER_P_BAD: None if findings.p_bad is None else log_odds(findings.p_bad),
    }
    numbers = {feature: value for feature, value in scores.items() if value is not None}
    for criterion in rubric.criteria:
        answer = findings.answers.get(criterion.key)
        if answer and (option := criterion.option(answer.value)):
            numbers[Feature(FeatureKind.ANSWER, criterion.key)] = (
                1 - option.points / criterion.best.points
            )
    counts = Counter(hit.tag for hit in findings.hits)
    numbers |= {Feature(FeatureKind.TAG, tag.key): counts[tag.key] for tag in rubric.tags}
    numbers |= {Feature(FeatureKind.METRIC, key): value for key, value in findings.metrics.items()}
    return numbers | {
        Feature(FeatureKind.SIGNAL, key): value for key, value in findings.signals.items()
    }


def sentences_of(dialogue: Dialogue) -> Iterator[tuple[Speaker, str]]:
    """The utterances in which phrases are looked for."""
    for utterance in dialogue.utterances:
        if not utterance.doubtful and utterance.speaker != Speaker.OTHER:
            yield utterance.speaker, utterance.text


def words_of(text: str) -> list[str]:
    """A text's words in lower case, spelled as they were said.

    The taggers respell words, but a phrase from these is quoted to people.
    """
    return WORD.findall(text.lower().replace("’", "'"))


def phrases_in(dialogue: Dialogue, phrases: list[Feature]) -> dict[Feature, float]:
    """Whether each phrase was said. It is unknown if its speaker is never heard."""
    if not phrases:
        return {}
    lines: dict[str, list[str]] = {}
    for speaker, text in sentences_of(dialogue):
        lines.setdefault(speaker, []).append(f" {' '.join(words_of(text))} ")
    said = {speaker: "\n".join(own) for speaker, own in lines.items()}
    return {p: float(f" {p.key} " in said[p.speaker]) for p in phrases if p.speaker in said}
