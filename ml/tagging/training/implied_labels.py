"""What a person's answer says about a call's tags, found by reading its rule backwards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ml.assessment import NOT_APPLICABLE
from ml.rubric.form import Criterion
from ml.rubric.rules import (
    COMPARISONS,
    Compare,
    Found,
    Join,
    Not,
    Order,
    Rule,
    parse_rule,
    tags_in,
)
from ml.rubric.verdicts import Facts


@dataclass(frozen=True, slots=True)
class Said:
    """Some sentence of the call shows one of these."""

    one_of: tuple[Found, ...]


@dataclass(frozen=True, slots=True)
class Unsaid:
    """No sentence of the call shows this."""

    found: Found


ImpliedLabel = Said | Unsaid


def implied_labels(criterion: Criterion, value: str, facts: Facts) -> Iterator[ImpliedLabel]:
    """Yield what a person's answer to a criterion implies was or was not said in the call.

    `facts` are what the machine found.
    """
    if value == NOT_APPLICABLE and criterion.na_when:
        # People give `na` for many reasons, so it points at no sentence. But it does deny what
        # would have made the criterion apply, which other answers only ever affirm.
        implied = _implied(parse_rule(criterion.na_when), True, facts)
        judged = tags_in([criterion.rule])
        yield from (c for c in implied if isinstance(c, Unsaid) and c.found.key not in judged)
    if not criterion.option(value):
        return
    if criterion.na_when and facts.verdict(excuse := parse_rule(criterion.na_when)).holds:
        yield from _implied(excuse, False, facts)
    rules = [(criterion.best, criterion.rule), *((o, o.rule) for o in criterion.options)]
    tried = [(option.key, parse_rule(rule)) for option, rule in rules if rule]
    # An option that no rule gives is a judgement of the person's own.
    if value != criterion.worst.key and value not in dict(tried):
        return
    for key, rule in tried:
        yield from _implied(rule, key == value, facts)
        if key == value:
            return


def _implied(rule: Rule, holds: bool, facts: Facts) -> Iterator[ImpliedLabel]:
    match rule:
        case Not(inner):
            yield from _implied(inner, not holds, facts)
        case Join(word, rules) if (word == "and") == holds:
            for part in rules:
                yield from _implied(part, holds, facts)
        case Join(_, rules):
            yield from _one_is_enough(rules, holds, facts)
        case Found(key) if key in facts.modules:
            if holds:
                yield from (Said((Found(step),)) for step in facts.modules[key].steps)
        case Found():
            yield Said((rule,)) if holds else Unsaid(rule)
        case Order(left, _, right) if holds:
            yield from (Said((left,)), Said((right,)))
        case Compare("count", key, sign, limit):
            counts = (0, 1, max(float(limit), 1), max(float(limit), 1) + 1)
            none, *some = (COMPARISONS[sign](count, float(limit)) == holds for count in counts)
            if not none:
                yield Said((Found(key),))
            elif not any(some):
                yield Unsaid(Found(key))


def _one_is_enough(rules: Sequence[Rule], holds: bool, facts: Facts) -> Iterator[ImpliedLabel]:
    """The part that already explains the answer, or else those on which a detector could err."""
    verdicts = [facts.verdict(rule).holds for rule in rules]
    suspects = [rule for rule, verdict in zip(rules, verdicts, strict=True) if verdict == holds]
    is_explained = bool(suspects)
    if not is_explained:
        suspects = [
            rule
            for rule, verdict in zip(rules, verdicts, strict=True)
            if verdict is None or not (isinstance(rule, Compare) and rule.source != "count")
        ]
    each = [list(_implied(rule, holds, facts)) for rule in suspects]
    if len(each) == 1:
        yield from each[0]
    elif not is_explained:
        said = [own[0] for own in each if len(own) == 1 and isinstance(own[0], Said)]
        if said and len(said) == len(each):
            yield Said(tuple(found for label in said for found in label.one_of))
