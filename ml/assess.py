"""The only way to get machine answers: a dialogue, a rubric and models give an Assessment."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

from ml.assessment import NOT_APPLICABLE, UNSURE, Answer, Assessment, Findings, Hit, Method, Risk
from ml.dialogue import Dialogue
from ml.judge.answers import heard
from ml.judge.judgement import Judgement
from ml.patterns.matcher import matcher_for
from ml.patterns.scope import Scope, TagResult
from ml.ranking.risk import rank
from ml.rubric.answers import answer, judged
from ml.rubric.arithmetic import Score, score
from ml.rubric.form import Rubric
from ml.rubric.metrics import CUSTOMER_PAUSE_TAG, HOLD_TAG, NEED_HOLD_TAG, Measurements, measure
from ml.rubric.rules import Found, parse_rule, parts
from ml.rubric.unscorable import why_unscorable
from ml.rubric.verdicts import Facts
from ml.tagging.hybrid import Detections

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ml.ranking.ranker import Ranker
    from ml.tagging.callai import Predictions, SentenceModels


@dataclass(frozen=True, slots=True)
class Models:
    """What has been learned so far. With nothing, phrases and call metrics still answer."""

    sentences: "SentenceModels | None" = None
    ranker: "Ranker | None" = None
    # Criterion keys with the method that proved unreliable there, and so answers `unsure`.
    unreliable: frozenset[tuple[str, Method]] = frozenset()


NO_MODELS = Models()


def assess(
    dialogue: Dialogue,
    rubric: Rubric,
    models: Models = NO_MODELS,
    vectors: "NDArray[np.floating] | None" = None,
    fields: Mapping[str, str] = MappingProxyType({}),
    explain: bool = True,
    judgements: Mapping[str, Judgement] = MappingProxyType({}),
) -> Assessment:
    """Assess one call under a rubric: its answers, evidence, score and risk.

    `fields` come from the call's record, and `judgements` from the judge, by criterion key.
    `vectors` has one sentence vector per utterance. Without them, sentence models encode the text.
    Without `explain`, TAABLM's answers lack their key words, and come a little sooner.
    """
    return Assessor(dialogue, models, vectors, fields).assess(rubric, judgements, explain=explain)


@dataclass(frozen=True, slots=True)
class Form:
    """An assessment's answers and score, without its evidence and risk."""

    rubric: Rubric
    answers: Mapping[str, str]
    score: float | None
    unscorable: str

    @property
    def is_passed(self) -> bool | None:
        return None if self.score is None else self.score >= self.rubric.pass_mark


class Assessor:
    """One call under any number of rubrics. The models, which take longest, read it only once."""

    def __init__(
        self,
        dialogue: Dialogue,
        models: Models,
        vectors: "NDArray[np.floating] | None",
        fields: Mapping[str, str],
    ) -> None:
        self.dialogue, self._models = dialogue, models
        self._vectors, self._fields = vectors, fields
        self._facts: dict[Hashable, Facts] = {}

    def assess(
        self, rubric: Rubric, judgements: Mapping[str, Judgement], *, explain: bool = True
    ) -> Assessment:
        dialogue, models = self.dialogue, self._models
        scope, detected = self._search(rubric, _explained_tags(rubric) if explain else frozenset())
        facts = self._facts_from(rubric, scope, detected)
        answers = _answers(dialogue, rubric, facts, models, judgements)
        findings = _findings(rubric, answers, facts, scope, detected or Detections())
        total, unscorable = _total(dialogue, rubric, answers)
        if unscorable:
            return Assessment(findings, None, total.coverage, (), Risk(None), unscorable)
        risk = rank(dialogue, rubric, findings, models.ranker)
        return Assessment(findings, total.automatic, total.coverage, total.auto_fails, risk)

    def form(self, rubric: Rubric, judgements: Mapping[str, Judgement]) -> Form:
        # Many drafts change only rules and weights.
        sought = (rubric.language, rubric.tags, rubric.terms, rubric.modules)
        if not (facts := self._facts.get(sought)):
            facts = self._facts[sought] = self._facts_from(rubric, *self._search(rubric))
        answers = _answers(self.dialogue, rubric, facts, self._models, judgements)
        total, unscorable = _total(self.dialogue, rubric, answers)
        values = {key: answer.value for key, answer in answers.items()}
        return Form(rubric, values, None if unscorable else total.automatic, unscorable)

    def _search(
        self, rubric: Rubric, explained: frozenset[str] = frozenset()
    ) -> tuple[Scope, Detections | None]:
        """Find the rubric's tags in the call: where each counts, and what was detected.

        The detections are None for a call whose language is not the rubric's.
        """
        dialogue, learned, tags = self.dialogue, self._models.sentences, rubric.tags
        scope = Scope(dialogue, tags)
        if dialogue.language[:2].lower() not in ("", rubric.language[:2].lower()):
            return scope, None
        matches = matcher_for(tags, rubric.terms).find(dialogue.utterances)
        if not learned or not dialogue.utterances:
            return scope, Detections.by_patterns(matches, tags)
        # Imported here so that assessing without models never loads torch.
        from ml.tagging.detection import detect

        return scope, detect(self._predictions, tags, scope.inside, matches, explained)

    def _facts_from(self, rubric: Rubric, scope: Scope, detected: Detections | None) -> Facts:
        if detected:
            tag_results = scope.tag_results(detected.hits, detected.tags)
        else:
            doubt = "the call is in another language"
            tag_results = {tag.key: TagResult(doubt=doubt) for tag in rubric.tags}
        return Facts(
            tags={tag.key: tag for tag in rubric.tags},
            modules={module.key: module for module in rubric.modules},
            tag_results=tag_results,
            measurements=_measurements(self.dialogue, detected or Detections()),
            fields=self._fields,
            is_timed=self.dialogue.is_timed,
        )

    @cached_property
    def _predictions(self) -> "Predictions":
        from ml.tagging.detection import sentences_of

        assert self._models.sentences
        return self._models.sentences.predict(sentences_of(self.dialogue, self._vectors))


def _total(dialogue: Dialogue, rubric: Rubric, answers: Mapping[str, Answer]) -> tuple[Score, str]:
    """The answers' score, and the reason, if there is one, why the call cannot be scored."""
    total = score(rubric, {key: answer.value for key, answer in answers.items()})
    # However short the call, a suspected auto-fail must reach a supervisor.
    return total, "" if total.auto_fails else why_unscorable(dialogue)


def _findings(
    rubric: Rubric, answers: dict[str, Answer], facts: Facts, scope: Scope, detected: Detections
) -> Findings:
    by_rule = {key: a.value for key, a in answers.items() if a.method != Method.TAABLM}
    taablm = _taablm_score(rubric, answers, facts, scope, detected)
    tag_results = facts.tag_results.items()
    return Findings(
        answers=answers,
        hits=tuple(hit for key, seen in tag_results for hit in seen.hits if hit.tag == key),
        metrics=facts.measurements.values,
        question_score=score(rubric, by_rule).value,
        taablm_score=taablm.value if taablm else None,
        taablm_sections={
            line.node.key: line.value
            for line in (taablm.lines if taablm else ())
            if line.value is not None
        },
        signals=detected.signals,
    )


def _explained_tags(rubric: Rubric) -> frozenset[str]:
    return frozenset(
        part.key
        for criterion in rubric.criteria
        if criterion.method == Method.TAABLM and criterion.rule
        for part in parts(parse_rule(criterion.rule))
        if isinstance(part, Found) and part.quality
    )


def _measurements(dialogue: Dialogue, detected: Detections) -> Measurements:
    found = measure(
        dialogue,
        holds=_utterances(detected.hits, HOLD_TAG),
        customer_pauses=_utterances(detected.hits, CUSTOMER_PAUSE_TAG),
    )
    if HOLD_TAG not in detected.tags:
        found.values = {key: x for key, x in found.values.items() if key not in NEED_HOLD_TAG}
    return found


def _utterances(hits: Sequence[Hit], tag: str) -> set[int]:
    return {hit.spans[-1].utterance for hit in hits if hit.tag == tag}


def _answers(
    dialogue: Dialogue,
    rubric: Rubric,
    facts: Facts,
    models: Models,
    judgements: Mapping[str, Judgement],
) -> dict[str, Answer]:
    answers: dict[str, Answer] = {}
    for criterion in rubric.criteria:
        key, method, condition = criterion.key, criterion.method, criterion.condition
        if condition and (given := answers[condition.criterion].value) not in condition.answers:
            value = UNSURE if given == UNSURE else NOT_APPLICABLE
            answers[key] = Answer(value, method, note="depends on another answer")
            continue
        if (key, method) in models.unreliable:
            answers[key] = Answer(UNSURE, method, note="reviewers often disagree with the machine")
        elif method == Method.TAABLM and not models.sentences:
            answers[key] = Answer(UNSURE, method, note="the sentence models are not trained yet")
        elif method == Method.JUDGE and criterion.rule:
            answers[key] = answer(criterion.model_copy(update={"method": Method.RULE}), facts)
        else:
            answers[key] = answer(criterion, facts)
        if method == Method.JUDGE and key in judgements:
            answers[key] = heard(criterion, answers[key], judgements[key], dialogue, facts)
    return answers


def _taablm_score(
    rubric: Rubric, answers: Mapping[str, Answer], facts: Facts, scope: Scope, detected: Detections
) -> Score | None:
    """CallAI's dialogue score: the form as TAABLM alone fills it in, with no phrase or metric."""
    if not detected.taablm_tags:
        return None
    alone = replace(
        facts,
        tag_results=scope.tag_results(detected.taablm_hits, detected.taablm_tags),
        measurements=Measurements(),
        fields={},
    )
    values = {
        criterion.key: judged(criterion, alone)[0]
        for criterion in rubric.criteria
        if criterion.rule and criterion.option(answers[criterion.key].value)
    }
    return score(rubric, values)
