"""From what a judge said to a criterion's answer on the form."""

from dataclasses import replace

from ml.assessment import NOT_APPLICABLE, UNSURE, Answer, Method
from ml.dialogue import Dialogue, Span
from ml.judge.judgement import Judgement
from ml.reader.detection import NOT_CONFIRMED, NOT_READ
from ml.rubric.form import Criterion
from ml.rubric.rules import parse_rule
from ml.rubric.verdicts import Facts


def with_judgement(
    criterion: Criterion, without: Answer, judgement: Judgement, dialogue: Dialogue, facts: Facts
) -> Answer:
    """`without` is the answer that stands unless the judge is both trusted and sure."""
    if without.value == NOT_APPLICABLE:
        return without
    # Nobody fails on a question that may not apply.
    may_not_apply = criterion.na_when and facts.verdict(parse_rule(criterion.na_when)).holds is None
    is_unfair = may_not_apply and judgement.value not in (criterion.best.key, NOT_APPLICABLE)
    if not judgement.is_trusted or judgement.value == UNSURE or is_unfair:
        return Answer(UNSURE, Method.JUDGE) if without.method == Method.JUDGE else without
    spans = (Span(line, 0, len(dialogue.utterances[line].text)) for line in judgement.lines)
    return Answer(judgement.value, Method.JUDGE, judgement.confidence, tuple(spans))


def confirmed(criterion: Criterion, found: Answer, judgement: Judgement | None) -> Answer:
    """Let a rule's auto-fail stand only if the reader, asked about the whole call, agrees."""
    if found.value != criterion.worst.key or (judgement and judgement.value == found.value):
        return found
    return replace(found, value=UNSURE, note=NOT_CONFIRMED if judgement else NOT_READ)
