"""A learned rule as a sentence: two or more no-matches and the caller said “operator”."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from ml.escalation.rules import Condition, Rule
from ml.speech.wer import STOP_WORDS

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_REWORDED = {
    "the caller said {} in two turns": "the caller repeated {}",
    "{} words from the caller": "the caller said {} words in all",
    "{} words in the last reply": "the last reply had {} words",
    "{} words in the longest reply": "the longest reply had {} words",
    "a mean confidence of {%}": "confidence averaged {%}",
    "a lowest confidence of {%}": "the lowest confidence was {%}",
    "a last confidence of {%}": "confidence in the last reply was {%}",
    "a length so far of { s}": "the call had lasted { s}",
    "a last turn of { s}": "the last turn took { s}",
    "the last status was {}": "the last reply was {}",
    "the last input was {}": "the last reply was {}",
}
_NAMES = {
    "the last status was {}": {
        "complete": "understood",
        "no_match": "a no-match",
        "no_input": "silence",
    },
    "the last input was {}": {"speech": "spoken", "keypad": "keyed in", "text": "typed"},
}
_NEGATIONS = {
    " said ": " never said ",
    " repeated ": " did not repeat ",
    " had ": " did not have ",
    " was ": " was not ",
}
_SPEECH = re.compile(r"the (?:caller|agent) said|the last (?:reply|prompt) had")


def sentence(rule: Rule) -> str:
    """Put a rule into words.

    Conditions on one feature make one clause. Amounts come first, and what is absent last.
    """
    groups: dict[tuple[bool, bool, str], list[Condition]] = defaultdict(list)
    for each in rule.conditions:
        groups[_is_absence(each), isinstance(each.value, str), each.feature].append(each)
    clauses = [
        _of_words(group) if is_words else _of_amount(group)
        for (_, is_words, _), group in sorted(groups.items())
    ]
    has_lists = any(" and " in clause or "” or " in clause for clause in clauses)
    return _listed(clauses, ", and " if has_lists else " and ")


def explains(rule: Rule) -> bool:
    """Whether it tells a person anything, unlike "the caller said “to”" or a mere absence."""
    return any(
        not _is_absence(each)
        and not (_SPEECH.match(each.feature) and STOP_WORDS["en"] >= set(str(each.value).split()))
        for each in rule.conditions
    )


def _is_absence(condition: Condition) -> bool:
    is_none = condition.test == "<" and "{}" in condition.feature and float(condition.value) <= 1
    return is_none or condition.test in ("is not", "lacks")


def _of_words(group: Sequence[Condition]) -> str:
    feature, is_absent = group[0].feature, _is_absence(group[0])
    values = [str(each.value) for each in group]
    if _SPEECH.match(feature):
        # Whoever said “the wifi” said “wifi”, so one of the two adds nothing.
        nested = [(a, b) for a in values for b in values if a != b and a in b.split()]
        needless = {pair if is_absent else word for word, pair in nested}
        values = [value for value in values if value not in needless]
    wording = _REWORDED.get(feature, feature)
    if is_absent:
        plain = next(words for words in _NEGATIONS if words in wording)
        wording = wording.replace(plain, _NEGATIONS[plain])
    named = [_NAMES.get(feature, {}).get(value, f"“{value}”") for value in values]
    if len(named) > 1 and not wording.endswith("{}"):
        # "The tag A was found and the tag B was found" needs no plural.
        return " and ".join(wording.replace("{}", name) for name in named)
    return wording.replace("{}", _listed(named, " or " if is_absent else " and "))


def _of_amount(group: Sequence[Condition]) -> str:
    before, unit, after = re.split("[{}]", _REWORDED.get(group[0].feature, group[0].feature))
    least = max((float(each.value) for each in group if each.test == ">="), default=None)
    under = min((float(each.value) for each in group if each.test == "<"), default=None)
    amount = _measure(least, under, unit) if unit else _count(least, under)
    return f"{before}{amount}{after}"


def _measure(least: float | None, under: float | None, unit: str) -> str:
    if under is None:
        return f"{least:g}{unit} or more"
    return f"under {under:g}{unit}" if least is None else f"{least:g} to {under:g}{unit}"


def _count(least: float | None, under: float | None) -> str:
    if under is None:
        return f"{_spelled(least or 0)} or more"
    if least is None:
        return f"fewer than {_spelled(under)}" if under > 1 else "no"
    first, last = _spelled(least), _spelled(under - 1)
    if first == last == "one":  # Every feature is named in the plural.
        return "some but fewer than two"
    return f"exactly {first}" if first == last else f"{first} to {last}"


def _spelled(threshold: float) -> str:
    count = math.ceil(threshold)
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def _listed(items: Sequence[str], last_joint: str) -> str:
    *others, last = items
    return f"{', '.join(others)}{last_joint}{last}" if others else last
