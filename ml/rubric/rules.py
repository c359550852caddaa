"""The rule language: `asks_identity before account_action and longest_hold <= 120`."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

MAX_DEPTH = 20
MAX_NUMBER = 1e15

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
KEYWORDS = frozenset({"and", "or", "not", "before", "after", "good", "bad", "count", "field"})

_TOKEN = re.compile(r"""["“”][^"“”]*["“”]|'[^']*'|[<>!=]=|-?\d+(?:\.\d+)?|\w+|\S""")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


@dataclass(frozen=True, slots=True)
class Found:
    """A tag was said, or a module's steps were said in order."""

    key: str
    quality: Literal["good", "bad"] | None = None


@dataclass(frozen=True, slots=True)
class Order:
    """`before` compares the two tags' first hits and `after` their last. Both must be said."""

    left: Found
    relation: Literal["before", "after"]
    right: Found


@dataclass(frozen=True, slots=True)
class Compare:
    source: Literal["metric", "count", "field"]
    key: str
    operator: str
    value: float | str


@dataclass(frozen=True, slots=True)
class Not:
    rule: "Rule"


@dataclass(frozen=True, slots=True)
class Join:
    word: Literal["and", "or"]
    rules: tuple["Rule", ...]


Rule = Found | Order | Compare | Not | Join


class BadRule(ValueError):
    """A rule that cannot be used. The message is a sentence for the rule's author."""


@lru_cache(maxsize=4096)
def parse_rule(text: str) -> Rule:
    parser = _Parser(text)
    rule = parser.join("or", depth=0)
    if parser.peek():
        raise parser.error('"and", "or" or the end of the rule')
    return rule


def parts(rule: Rule) -> Iterator[Rule]:
    """A rule and all the rules within it."""
    yield rule
    match rule:
        case Join(_, rules):
            for inner in rules:
                yield from parts(inner)
        case Not(inner):
            yield from parts(inner)
        case Order(left, _, right):
            yield from (left, right)


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = list(_TOKEN.finditer(text))[::-1]

    def peek(self) -> str:
        return self._tokens[-1][0] if self._tokens else ""

    def error(self, wanted: str) -> BadRule:
        if not self._tokens:
            return BadRule(f"The rule ends where {wanted} should follow.")
        token = self._tokens[-1]
        return BadRule(f"Expected {wanted} at character {token.start() + 1}, not {token[0][:40]}.")

    def join(self, word: Literal["and", "or"], depth: int) -> Rule:
        rules: list[Rule] = []
        while not rules or self._takes(word):
            rules.append(self.join("and", depth) if word == "or" else self._operand(depth))
        return rules[0] if len(rules) == 1 else Join(word, tuple(rules))

    def _operand(self, depth: int) -> Rule:
        if depth > MAX_DEPTH:
            raise BadRule(f"A rule nests at most {MAX_DEPTH} deep.")
        if self._takes("not"):
            return Not(self._operand(depth + 1))
        if self._takes("("):
            rule = self.join("or", depth + 1)
            self._expect(")")
            return rule
        for source in ("count", "field"):
            if self._takes(source):
                return self._comparison(source, self._argument())
        found = self._found()
        for relation in ("before", "after"):
            if self._takes(relation):
                return Order(found, relation, self._found())
        if not found.quality and self.peek() in (*COMPARISONS, "=="):
            return self._comparison("metric", found.key)
        return found

    def _found(self) -> Found:
        for quality in ("good", "bad"):
            if self._takes(quality):
                return Found(self._argument(), quality)
        return Found(self._name())

    def _comparison(self, source: Literal["metric", "count", "field"], key: str) -> Compare:
        sign = self.peek().replace("==", "=")
        if sign not in COMPARISONS:
            raise self.error("one of < <= > >= = !=")
        self._tokens.pop()
        if _NUMBER.fullmatch(self.peek()):
            if abs(float(self.peek())) >= MAX_NUMBER:
                raise self.error("a smaller number")
            return Compare(source, key, sign, float(self._tokens.pop()[0]))
        if source != "field" or sign not in ("=", "!="):
            raise self.error("a number")
        if not self._at_text():
            raise self.error("a number, or text in quotes")
        return Compare(source, key, sign, self._tokens.pop()[0][1:-1])

    def _argument(self) -> str:
        self._expect("(")
        name = self._tokens.pop()[0][1:-1] if self._at_text() else self._name()
        self._expect(")")
        return name

    def _name(self) -> str:
        if not self.peek().isidentifier() or self.peek().lower() in KEYWORDS:
            raise self.error("a tag, a module or a metric")
        return self._tokens.pop()[0]

    def _at_text(self) -> bool:
        return len(self.peek()) >= 2 and self.peek()[0] in "\"'“”"

    def _takes(self, word: str) -> bool:
        return self.peek().lower() == word and bool(self._tokens.pop())

    def _expect(self, word: str) -> None:
        if not self._takes(word):
            raise self.error(f'"{word}"')


def tags_in(rules: Iterable[str]) -> set[str]:
    """The tags and modules that these rules name."""
    return {
        part.key
        for rule in filter(None, rules)
        for part in parts(parse_rule(rule))
        if isinstance(part, Found) or (isinstance(part, Compare) and part.source == "count")
    }
