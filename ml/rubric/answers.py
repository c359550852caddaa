"""From a criterion's rules to its answer."""

from dataclasses import replace

from ml.assessment import NOT_APPLICABLE, UNSURE, Answer, Method
from ml.patterns.scope import UNTIMED
from ml.rubric.form import Criterion
from ml.rubric.rules import parse_rule, tags_in
from ml.rubric.verdicts import NOT_HEARD, Facts, Verdict

MAX_EVIDENCE = 5
NONE_FOUND = "none found"
JUDGE_IS_SILENT = "the judge has not answered"


def answer(criterion: Criterion, facts: Facts) -> Answer:
    method = criterion.method
    excuse = _verdict(criterion.na_when, facts)
    if excuse.holds:
        return _answer(NOT_APPLICABLE, method, Verdict(True, excuse.hits))
    if method == Method.PERSON:
        return Answer(UNSURE, method, note="for a reviewer to answer")
    if method == Method.JUDGE:
        return Answer(UNSURE, method, note=JUDGE_IS_SILENT)
    value, verdict = judged(criterion, facts)
    # Nobody fails on a question that may not apply.
    if value != criterion.best.key and excuse.holds is None:
        value, verdict = UNSURE, excuse
    if value == UNSURE and verdict.note == UNTIMED:
        value = NOT_APPLICABLE
    return _answer(value, method, verdict)


def judged(criterion: Criterion, facts: Facts) -> tuple[str, Verdict]:
    """The answer to a criterion that applies, and the verdict behind it.

    It is the first option whose rule holds, or else the worst, or `unsure` if that cannot be told.
    """
    doubt = _verdict(criterion.unsure_when, facts)
    if doubt.holds:
        return UNSURE, Verdict(None, note="too little to go on")
    if doubt.holds is None and doubt.hits:
        return UNSURE, doubt  # It hangs on a turn that the reader is not sure of.
    rules = [(criterion.best, criterion.rule), *((o, o.rule) for o in criterion.options if o.rule)]
    verdicts = [(option, _verdict(rule, facts)) for option, rule in rules]
    for option, verdict in verdicts:
        if verdict.holds and verdict.note == NOT_HEARD:
            # It is earned by an absence, and "not heard" would read as a failure.
            return option.key, replace(verdict, note=NONE_FOUND)
        if verdict.holds is not False:
            return option.key if verdict.holds else UNSURE, verdict
    return criterion.worst.key, verdicts[0][1]


def tags_read(criterion: Criterion) -> set[str]:
    """The tags and modules on which a criterion's answer depends."""
    return tags_in([*criterion.deciding_rules, criterion.na_when])


def _verdict(rule: str, facts: Facts) -> Verdict:
    return facts.verdict(parse_rule(rule)) if rule else Verdict(False)


def _answer(value: str, method: Method, verdict: Verdict) -> Answer:
    hits = sorted(verdict.hits, key=lambda hit: -hit.confidence)[:MAX_EVIDENCE]
    return Answer(
        value,
        method,
        confidence=hits[0].confidence if hits else None,
        evidence=tuple(sorted({span for hit in hits for span in hit.spans})),
        stretch=verdict.stretch,
        note=verdict.note,
        key_words=tuple(sorted({span for hit in hits for span in hit.key_words})),
    )
