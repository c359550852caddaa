"""The only way to get machine answers: a dialogue, a rubric and models give an Assessment."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

from ml.assessment import (
    NOT_APPLICABLE,
    UNSURE,
    Answer,
    Assessment,
    Findings,
    Hit,
    Method,
    Reason,
    Risk,
)
from ml.dialogue import Dialogue, Speaker
from ml.judge.answers import confirmed, with_judgement
from ml.judge.judgement import Judgement, needs_confirming
from ml.patterns.matcher import matcher_for
from ml.patterns.scope import Scope
from ml.patterns.tags import Tag, lineage
from ml.ranking.reading import p_bad_of, signals_of
from ml.ranking.risk import rank
from ml.reader.alerts import built_in_alerts, surest_of_each
from ml.reader.detection import NOT_CONFIRMED, auto_fail_tags, with_reading
from ml.reader.reading import Reading
from ml.reader.tuning import Tuning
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
    # What reviews have taught the reader's heads.
    tuning: Tuning | None = None


NO_MODELS = Models()
# An auto-fail that a rule finds and the reader denies is still worth a person's time.
CONTESTED_P_BAD = 0.5


def assess(
    dialogue: Dialogue,
    rubric: Rubric,
    models: Models = NO_MODELS,
    vectors: "NDArray[np.floating] | None" = None,
    fields: Mapping[str, str] = MappingProxyType({}),
    explain: bool = True,
    judgements: Mapping[str, Judgement] = MappingProxyType({}),
    reading: Reading | None = None,
) -> Assessment:
    """Fill in a rubric's form for one call, and give its score, risk and alerts.

    `reading` and `judgements`, by criterion key, come from the reader. Without them, whatever
    relies on it is `unsure`. `fields` come from the call's record. `vectors` has one sentence
    vector per utterance; without them, sentence models encode the text. Without `explain`, TAABLM's
    answers lack their key words, and come a little sooner.
    """
    assessor = Assessor(dialogue, models, vectors, fields, reading)
    return assessor.assess(rubric, judgements, explain=explain)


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
        reading: Reading | None = None,
    ) -> None:
        self.dialogue, self._models = dialogue, models
        self._vectors, self._fields = vectors, fields
        self._untuned = reading
        self.reading = models.tuning.apply(reading) if reading and models.tuning else reading
        self._facts: dict[Hashable, Facts] = {}

    def assess(
        self, rubric: Rubric, judgements: Mapping[str, Judgement], *, explain: bool = True
    ) -> Assessment:
        dialogue, models = self.dialogue, self._models
        scope, detected = self._search(rubric, _explained_tags(rubric) if explain else frozenset())
        facts = self._facts_from(rubric, scope, detected)
        answers = _answers(dialogue, rubric, facts, models, judgements)
        findings = _findings(rubric, answers, facts, scope, detected)
        # Untuned, because tuning shifts the heads, and the queue's order would shift with them.
        if self._untuned and not (self._untuned.doubt or scope.doubt_about(Speaker.AGENT)):
            is_contested = any(each.note == NOT_CONFIRMED for each in answers.values())
            p_bad = max(p_bad_of(self._untuned), CONTESTED_P_BAD * is_contested)
            signals = {**findings.signals, **signals_of(self._untuned)}
            findings = replace(findings, p_bad=p_bad, signals=signals)
        total, unscorable = _total(dialogue, rubric, answers)
        is_unread = self._awaits_reading(rubric)
        risk = Risk(None) if unscorable else rank(dialogue, rubric, findings, models.ranker)
        if self.reading and self.reading.doubt and not unscorable:
            risk = replace(risk, reasons=(Reason(self.reading.doubt, 0), *risk.reasons))
        return Assessment(
            findings,
            score=None if unscorable or is_unread else total.automatic,
            coverage=total.coverage,
            suspected_auto_fails=total.auto_fails,
            risk=risk,
            unscorable=unscorable,
            alerts=self._alerts(rubric.tags, facts),
            awaits_reading=is_unread and not unscorable,
        )

    def alerts(self, rubric: Rubric) -> tuple[Hit, ...]:
        """The built-in alerts and this rubric's own, without filling in its form."""
        return self._alerts(rubric.tags, self.facts(rubric))

    def built_in_alerts(self) -> list[Hit]:
        """The alerts of the shipped heads. Reviews never check alerts, so tuning has no say."""
        return list(built_in_alerts(self.dialogue, self._untuned))

    def facts(self, rubric: Rubric) -> Facts:
        """All that the rubric's rules can look at in this call."""
        # Many drafts change only rules and weights.
        sought = (
            rubric.language,
            rubric.tags,
            rubric.terms,
            rubric.modules,
            auto_fail_tags(rubric),
        )
        if sought not in self._facts:
            self._facts[sought] = self._facts_from(rubric, *self._search(rubric))
        return self._facts[sought]

    def _alerts(self, tags: Sequence[Tag], facts: Facts) -> tuple[Hit, ...]:
        own = (
            replace(hit, tag=tag.key)
            for tag in tags
            if tag.alert
            for hit in facts.tag_results[tag.key].hits
        )
        return surest_of_each([*self.built_in_alerts(), *own])

    def _awaits_reading(self, rubric: Rubric) -> bool:
        return self.reading is None and rubric.uses_reader

    def form(self, rubric: Rubric, judgements: Mapping[str, Judgement]) -> Form:
        answers = _answers(self.dialogue, rubric, self.facts(rubric), self._models, judgements)
        total, unscorable = _total(self.dialogue, rubric, answers)
        values = {key: answer.value for key, answer in answers.items()}
        has_score = not (unscorable or self._awaits_reading(rubric))
        return Form(rubric, values, total.automatic if has_score else None, unscorable)

    def _search(
        self, rubric: Rubric, explained: frozenset[str] = frozenset()
    ) -> tuple[Scope, Detections]:
        """Find the rubric's tags. In another language than the rubric's, only the reader can."""
        dialogue, tags = self.dialogue, rubric.tags
        scope, found = Scope(dialogue, tags), Detections()
        if _is_in_language(dialogue, rubric):
            matches = matcher_for(tags, rubric.terms).find(dialogue.utterances)
            found = Detections.by_patterns(matches, tags)
            if self._models.sentences and dialogue.utterances:
                # Imported here so that assessing without models never loads torch.
                from ml.tagging.detection import detect

                found = detect(self._predictions, tags, scope.inside, matches, explained)
        return scope, with_reading(found, self.reading, dialogue, rubric, scope.inside)

    def _facts_from(self, rubric: Rubric, scope: Scope, detected: Detections) -> Facts:
        results = scope.tag_results(detected.hits, detected.tags)
        parents = {tag.key: tag.parent for tag in rubric.tags}
        for doubted, doubt in detected.doubts.items():
            for key in lineage(doubted, parents):
                results[key].doubt = results[key].doubt or doubt
                results[key].suspects += (hit for hit in detected.suspects if hit.tag == doubted)
        if not _is_in_language(self.dialogue, rubric):
            for key in results.keys() - detected.tags:
                results[key].doubt = "the call is in another language"
        return Facts(
            tags={tag.key: tag for tag in rubric.tags},
            modules={module.key: module for module in rubric.modules},
            tag_results=results,
            measurements=_measurements(self.dialogue, detected),
            fields=self._fields,
            is_timed=self.dialogue.is_timed,
        )

    @cached_property
    def _predictions(self) -> "Predictions":
        from ml.tagging.detection import sentences_of

        assert self._models.sentences
        return self._models.sentences.predict(sentences_of(self.dialogue, self._vectors))


def _is_in_language(dialogue: Dialogue, rubric: Rubric) -> bool:
    return dialogue.language[:2].lower() in ("", rubric.language[:2].lower())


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
        suspects=detected.suspects,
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
        if needs_confirming(criterion, rubric):
            answers[key] = confirmed(criterion, answers[key], judgements.get(key))
        if method == Method.JUDGE and key in judgements:
            answers[key] = with_judgement(criterion, answers[key], judgements[key], dialogue, facts)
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
