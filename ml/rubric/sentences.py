"""A rule read back in plain words."""

from ml.rubric.form import Rubric
from ml.rubric.metrics import METRICS
from ml.rubric.rows import plain_number
from ml.rubric.rules import Compare, Found, Join, Not, Order, Rule, parse_rule

OPERATORS = {
    "<=": "at most",
    "<": "under",
    ">=": "at least",
    ">": "over",
    "=": "exactly",
    "!=": "other than",
}
QUALITIES = {None: "", "good": " (well put)", "bad": " (poorly put)"}
UNITS = {"s": " s", "%": "%", "a minute": " words a minute", "": ""}


def in_words(rule: str, rubric: Rubric) -> str:
    """A rule in plain words, such as: “Greets” is heard and the longest hold is at most 120 s."""
    return _Reader(rubric).read(parse_rule(rule), is_inner=False) if rule else ""


def as_clause(rule: str, rubric: Rubric) -> str:
    """A rule in plain words that begin with "when" or, to save a double negative, "unless"."""
    match parse_rule(rule) if rule else None:
        case Not(Join() as inner):
            return f"unless {_Reader(rubric).read(inner, is_inner=False)}"
    return f"when {in_words(rule, rubric)}"


class _Reader:
    def __init__(self, rubric: Rubric) -> None:
        self._modules = {module.key: module.title for module in rubric.modules}
        self._tags = {tag.key: tag.title for tag in rubric.tags}

    def read(self, rule: Rule, negated: bool = False, is_inner: bool = True) -> str:
        is_ = "is not" if negated else "is"
        match rule:
            case Not(inner):
                return self.read(inner, not negated, is_inner)
            case Join("or", rules) if negated and (tags := self._only_tags(rules)):
                return f"neither {' nor '.join(tags)} is heard"
            case Join(word, rules):
                text = f" {word} ".join(self.read(inner) for inner in rules)
                if negated:
                    return f"it is not so that ({text})"
                return f"({text})" if is_inner else text
            case Found(key) if key in self._modules:
                return f"the script “{self._modules[key]}” {is_} followed in order"
            case Found():
                return f"{self._tag(rule)} {is_} heard"
            case Order(left, relation, right):
                turn = "first" if relation == "before" else "last"
                return f"{self._tag(left)} {is_} {turn} heard {relation} {self._tag(right)}"
            case Compare():
                return self._comparison(rule, is_)

    def _only_tags(self, rules: tuple[Rule, ...]) -> list[str]:
        tags = [self._tag(r) for r in rules if isinstance(r, Found) and r.key in self._tags]
        return tags if len(tags) == len(rules) else []

    def _tag(self, found: Found) -> str:
        return f"“{self._tags.get(found.key, found.key)}”{QUALITIES[found.quality]}"

    def _comparison(self, rule: Compare, is_: str) -> str:
        if isinstance(rule.value, str):
            other = "" if rule.operator == "=" else "other than "
            return f"the call record's “{rule.key}” {is_} {other}“{rule.value}”"
        amount = f"{OPERATORS[rule.operator]} {plain_number(rule.value)}"
        if rule.source == "count":
            times = "time" if rule.value == 1 else "times"
            return f"{self._tag(Found(rule.key))} {is_} heard {amount} {times}"
        if rule.source == "field":
            return f"the call record's “{rule.key}” {is_} {amount}"
        metric = METRICS[rule.key]
        return f"“{metric.title}” {is_} {amount}{UNITS[metric.unit]}"
