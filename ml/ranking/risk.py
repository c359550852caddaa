"""A call's risk: the blend of P(bad), the question score and the TAABLM score, with its reasons."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ml.assessment import Findings, Method, Reason, Risk
from ml.dialogue import Dialogue
from ml.patterns import tags
from ml.patterns.heads import FAULTS
from ml.ranking import wording
from ml.ranking.features import (
    QUESTION_SCORE,
    READER_P_BAD,
    TAABLM_SCORE,
    Feature,
    FeatureKind,
    numbers_of,
    phrases_in,
)
from ml.ranking.ranker import Blend, Ranker
from ml.ranking.reading import SIGNS, let_down, let_down_effects
from ml.reader.detection import SIGNAL_PREFIX, THRESHOLDS
from ml.rubric.arithmetic import MIN_COVERAGE, NodeScore, score
from ml.rubric.form import Criterion, Rubric
from ml.rubric.metrics import METRICS

MAX_REASONS = 3
MIN_REASON = 0.01
# Where little is answered, a call starts as a typical one, and plain signs of trouble add to that.
TYPICAL = 0.2
PER_SIGN = 0.3
# The values at which a metric starts to be a sign of trouble, and is fully one.
TROUBLE = {"longest_dead_air": (8, 60), "longest_hold": (120, 360), "talk_over": (10, 60)}

Causes = dict[Feature, float]


class Part(NamedTuple):
    """A risk from 0 to 1, and how much of it each feature caused."""

    value: float
    causes: Causes


def rank(dialogue: Dialogue, rubric: Rubric, findings: Findings, ranker: Ranker | None) -> Risk:
    if not dialogue.utterances:
        return Risk(None)
    questions, taablm = score_parts(rubric, findings)
    values, p_bad = numbers_of(rubric, findings), by_reader(findings)
    risk = mix(Blend(), (p_bad, questions, taablm))
    typical = {Feature(FeatureKind.SIGNAL, key): sign.ordinary for key, sign in SIGNS.items()}
    # One from before the reader was never tested against it, so it keeps only the unread calls.
    if ranker and (ranker.trust is not None or p_bad is None):
        phrases = [term.feature for term in ranker.terms if term.feature.kind == FeatureKind.PHRASE]
        values |= phrases_in(dialogue, phrases)
        p_bad = _learned(
            ranker, values, {QUESTION_SCORE: questions, TAABLM_SCORE: taablm, READER_P_BAD: p_bad}
        )
        trained = mix(ranker.blend, (p_bad, questions, taablm))
        trust = 1.0 if ranker.trust is None else ranker.trust
        risk = mix((trust, 1 - trust), (trained, risk))
        typical |= {
            term.feature: term.typical if term.threshold is None else term.threshold
            for term in ranker.terms
        }
    reasons = _reasons(risk.causes, wording.Call(rubric, findings, values, typical))
    return Risk(risk.value, p_bad.value if p_bad else None, reasons)


def by_reader(findings: Findings) -> Part | None:
    """The reader's P(bad), put down to the signs of a let-down and to the likeliest fault."""
    if findings.p_bad is None:
        return None
    causes, of_fault = {}, findings.p_bad
    if effects := let_down_effects(findings.signals):
        total, raising = sum(effects.values()), {k: x for k, x in effects.items() if x > 0}
        added = let_down(total) - let_down(total - sum(raising.values()))
        causes = {key: added * x / sum(raising.values()) for key, x in raising.items()}
        of_fault -= let_down(total)
    key = max((SIGNAL_PREFIX + head for head in FAULTS), key=findings.signals.__getitem__)
    if findings.signals[key] >= THRESHOLDS[tags.TagKind.FORBIDDEN].possible:
        causes[key] = of_fault
    return Part(findings.p_bad, {Feature(FeatureKind.SIGNAL, k): x for k, x in causes.items()})


def score_parts(rubric: Rubric, findings: Findings) -> tuple[Part | None, Part | None]:
    """The two parts that need no review: from the question score and from the TAABLM score."""
    answers = {key: answer.value for key, answer in findings.answers.items()}
    total = score(rubric, answers)
    lost = dict(_points_lost(total.lines))
    by_rule = {key: x for key, x in lost.items() if findings.answers[key].method != Method.TAABLM}
    by_words = {key: x for key, x in lost.items() if not _is_measured(rubric.criterion(key))}
    questions = _from_score(findings.question_score, by_rule, QUESTION_SCORE)
    taablm = _from_score(findings.taablm_score, by_words, TAABLM_SCORE)
    if not (questions or taablm):
        return _signs(rubric, findings), None
    # One failed answer out of one is a score of 0, but it is not the worst call of the day.
    if (trust := total.coverage / MIN_COVERAGE) < 1:
        weights, signs = (trust, 1 - trust), _signs(rubric, findings)
        questions, taablm = (part and mix(weights, (part, signs)) for part in (questions, taablm))
    return questions, taablm


def mix(weights: Sequence[float], parts: Sequence[Part | None]) -> Part:
    """The weighted mean of the parts that exist."""
    present = [(weight, part) for weight, part in zip(weights, parts, strict=True) if part]
    total = sum(weight for weight, _ in present)
    causes: Causes = {}
    for weight, part in present:
        for feature, amount in part.causes.items():
            causes[feature] = causes.get(feature, 0) + amount * weight / total
    return Part(sum(weight * part.value for weight, part in present) / total, causes)


def _points_lost(lines: Iterable[NodeScore]) -> Iterator[tuple[str, float]]:
    for line in lines:
        if isinstance(line.node, Criterion) and line.earned < line.share:
            yield line.node.key, line.share - line.earned
        yield from _points_lost(line.children)


def _is_measured(criterion: Criterion) -> bool:
    """Whether a criterion's rule uses a call metric.

    TAABLM cannot answer such a rule: it reads words, so it knows nothing of a silence.
    """
    return not METRICS.keys().isdisjoint(wording.names_in(criterion.rule))


def _from_score(value: float | None, lost: dict[str, float], itself: Feature) -> Part | None:
    """The risk that a score implies and its causes, or None without a score.

    The failed criteria share the risk, in proportion to the points that each lost.
    """
    if value is None:
        return None
    risk, total = 1 - value / 100, sum(lost.values())
    causes = {
        Feature(FeatureKind.ANSWER, key): risk * points / total for key, points in lost.items()
    }
    return Part(risk, causes or {itself: risk})


def _signs(rubric: Rubric, findings: Findings) -> Part:
    """Trouble that shows without knowing who spoke."""
    signs = {
        Feature(FeatureKind.METRIC, key): min(1.0, (findings.metrics[key] - low) / (high - low))
        for key, (low, high) in TROUBLE.items()
        if findings.metrics.get(key, low) > low
    }
    forbidden = {tag.key for tag in rubric.tags if tag.kind == tags.TagKind.FORBIDDEN}
    signs |= {
        Feature(FeatureKind.TAG, hit.tag): 1.0
        for hit in (*findings.hits, *findings.suspects)
        if hit.tag in forbidden
    }
    each = min(PER_SIGN, (1 - TYPICAL) / max(sum(signs.values()), 1))
    causes = {feature: each * strength for feature, strength in signs.items()}
    return Part(TYPICAL + sum(causes.values()), causes)


def _learned(
    ranker: Ranker, values: dict[Feature, float], scores: dict[Feature, Part | None]
) -> Part:
    effects = ranker.effects(values)
    p_bad = ranker.p_bad(sum(effects))
    raising = sum(effect for effect in effects if effect > 0)
    # What P(bad) would lose without the terms that raise it, shared out by their effects.
    scale = (p_bad - ranker.p_bad(sum(effects) - raising)) / (raising or 1)
    causes: Causes = {}
    for term, effect in zip(ranker.terms, effects, strict=True):
        behind = scores.get(term.feature)
        if behind and behind.value > 0 and effect > 0:
            shares = {feature: amount / behind.value for feature, amount in behind.causes.items()}
        else:
            shares = {} if term.feature in scores else {term.feature: 1.0}
        for feature, share in shares.items():
            causes[feature] = causes.get(feature, 0) + scale * effect * share
    return Part(p_bad, causes)


def _reasons(causes: Causes, call: wording.Call) -> tuple[Reason, ...]:
    """The largest causes of a call's risk, as reasons in words.

    Features that tell of the same thing, such as one silence, or in the same words make one reason.
    """
    weights: dict[str, float] = {}
    texts: dict[str, str] = {}
    subjects: dict[str, str] = {}
    for feature, amount in sorted(causes.items(), key=lambda cause: -cause[1]):
        if amount > 0 and (said := call.describe(feature)):
            subject = subjects.setdefault(said.text.casefold(), said.subject)
            texts.setdefault(subject, said.text)
            weights[subject] = weights.get(subject, 0) + amount
    largest = sorted(weights.items(), key=lambda item: -item[1])[:MAX_REASONS]
    return tuple(Reason(texts[each], w, each) for each, w in largest if w >= MIN_REASON)
