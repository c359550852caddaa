"""The rubric as a frozen value: a weighted tree of sections and criteria, with its tags."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any

from pydantic import AfterValidator, Discriminator, Field
from pydantic import Tag as Variant

from ml.assessment import NO, NOT_APPLICABLE, YES, Method
from ml.patterns.tags import Key, Tag, Term, Title, Value, Wording

MAX_PLAN_POINTS = 12
MAX_FAILURE_LENGTH = 60
# Of tags, of terms and of modules.
MAX_OF_EACH = 500


class AutoFail(StrEnum):
    NONE = "none"
    SECTION = "section"
    FORM = "form"


class Severity(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


class Option(Value):
    key: Key
    title: Title
    points: float = Field(ge=0, le=1_000_000)
    # For options between the best and the worst: tried in order once the criterion's rule fails.
    rule: str = ""


YES_OR_NO = (Option(key=YES, title="Yes", points=1), Option(key=NO, title="No", points=0))


class Condition(Value):
    """A criterion is asked only while an earlier one has one of these answers."""

    criterion: Key
    answers: tuple[Key, ...] = Field(default=(YES,), min_length=1)


class PlanPoint(Value):
    """One thing that the judge looks for before it answers a question."""

    title: Title
    description: Wording


class Criterion(Value):
    key: Key
    title: Title
    guidance: str = ""
    # What the lists call the worst answer, such as "identity not checked".
    failure: str = Field(default="", max_length=MAX_FAILURE_LENGTH)
    weight: float = Field(default=1, ge=0, le=1_000_000)
    options: tuple[Option, ...] = Field(default=YES_OR_NO, min_length=2)
    auto_fail: AutoFail = AutoFail.NONE
    severity: Severity = Severity.MEDIUM
    training: str = ""
    condition: Condition | None = None
    method: Method = Method.RULE
    # When this holds the answer is the best option.
    rule: str = ""
    na_when: str = ""
    unsure_when: str = ""
    plan: tuple[PlanPoint, ...] = Field(default=(), max_length=MAX_PLAN_POINTS)

    @property
    def best(self) -> Option:
        return max(self.options, key=lambda option: option.points)

    @property
    def worst(self) -> Option:
        return min(self.options, key=lambda option: option.points)

    @property
    def deciding_rules(self) -> tuple[str, ...]:
        """The rules that choose among its options."""
        return self.rule, *(option.rule for option in self.options)

    @property
    def answer_titles(self) -> dict[str, str]:
        """The title of every answer that a person can give, by its value."""
        return {option.key: option.title for option in self.options} | {NOT_APPLICABLE: "N/A"}

    def option(self, key: str) -> Option | None:
        """The option with this key. None for `na`, `unsure` and any other key that is no option."""
        return next((option for option in self.options if option.key == key), None)


def _variant(node: Any) -> str:
    has_children = "children" in node if isinstance(node, dict) else hasattr(node, "children")
    return "Section" if has_children else "Criterion"


Node = Annotated[
    Annotated["Section", Variant("Section")] | Annotated[Criterion, Variant("Criterion")],
    Discriminator(_variant),
]


class Section(Value):
    key: Key
    title: Title
    weight: float = Field(default=1, ge=0, le=1_000_000)
    children: tuple[Node, ...] = Field(min_length=1)

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        return tuple(node for node in walk(self.children) if isinstance(node, Criterion))


class Module(Value):
    """Tags that a script wants in this order."""

    key: Key
    title: Title
    steps: tuple[Key, ...] = Field(min_length=2)


def language_code(text: str) -> str:
    """Normalise a language code, or raise ValueError if the text is not one.

    With "German" for a code, every call would silently be in another language.
    """
    code = text.lower().replace("_", "-")
    if not re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{2,4})?", code):
        raise ValueError("Give the language as a code, such as en or de.")
    return code


class Rubric(Value):
    key: Key
    title: Title
    language: Annotated[str, AfterValidator(language_code)] = "en"
    pass_mark: float = Field(default=80, ge=0, le=100)
    # The most that a call can score once it has failed a criterion of critical severity.
    critical_cap: float | None = Field(default=None, ge=0, le=100)
    children: tuple[Node, ...] = Field(min_length=1)
    modules: tuple[Module, ...] = Field(default=(), max_length=MAX_OF_EACH)
    terms: tuple[Term, ...] = Field(default=(), max_length=MAX_OF_EACH)
    tags: tuple[Tag, ...] = Field(default=(), max_length=MAX_OF_EACH)

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        return tuple(node for node in walk(self.children) if isinstance(node, Criterion))

    @property
    def uses_reader(self) -> bool:
        """Whether any tag has a head, so that a call has no score until it is read."""
        return any(tag.head for tag in self.tags)

    def criterion(self, key: str) -> Criterion:
        return {criterion.key: criterion for criterion in self.criteria}[key]

    def tag(self, key: str) -> Tag:
        return {tag.key: tag for tag in self.tags}[key]


def walk(nodes: tuple[Section | Criterion, ...]) -> Iterator[Section | Criterion]:
    """Every section and criterion, in the order of the form."""
    for node in nodes:
        yield node
        if isinstance(node, Section):
            yield from walk(node.children)
