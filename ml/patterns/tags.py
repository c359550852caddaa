"""A tag: something that a sentence can show, and the limits within which it counts."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

MAX_EXAMPLES = 50

Key = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=64)]
Title = Annotated[str, StringConstraints(min_length=1, max_length=200)]
Wording = Annotated[str, StringConstraints(min_length=1, max_length=1000)]


def _one_a_line(value: object) -> object:
    if isinstance(value, str):
        return [line for line in value.splitlines() if line.strip()]
    return value


# A list, or a block of text with one a line, which needs no quotes in YAML.
Wordings = Annotated[tuple[Wording, ...], BeforeValidator(_one_a_line)]


class Value(BaseModel):
    """A frozen part of a rubric. A misspelt field is an error, never silently dropped."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        str_strip_whitespace=True,
    )


class TagKind(StrEnum):
    WANTED = "wanted"
    FORBIDDEN = "forbidden"
    NEUTRAL = "neutral"


class Position(Value):
    """The first or last stretch of a call. With both limits, being inside either is enough."""

    edge: Literal["first", "last"]
    # Turns of the tag's own speaker.
    turns: int | None = Field(default=None, gt=0)
    seconds: float | None = Field(default=None, gt=0)


class Quality(Value):
    """What makes a sentence with this tag a good one or a bad one."""

    good: Wording
    bad: Wording


class Tag(Value):
    key: Key
    title: Title
    description: str = ""
    parent: Key | None = None
    speaker: Literal["agent", "customer", "either"] = "agent"
    position: Position | None = None
    kind: TagKind = TagKind.WANTED
    quality: Quality | None = None
    # The reader's head that finds this tag, and that confirms what its other detectors find.
    head: Key | None = None
    # Finding it raises an alert, whatever the score.
    alert: bool = False
    phrases: Wordings = ()
    regexes: Wordings = ()
    # A match that overlaps one of these phrases does not count.
    unless: Wordings = ()
    # For words that count whatever stands before them, as swearing does.
    despite_negation: bool = False
    # Whole sentences. One that means much the same counts, unless a counterexample is nearer.
    examples: Wordings = Field(default=(), max_length=MAX_EXAMPLES)
    counterexamples: Wordings = Field(default=(), max_length=MAX_EXAMPLES)


class Term(Value):
    """Wordings that several phrases share, written in them as `{key}`."""

    key: Key
    phrases: Wordings = Field(min_length=1)


def lineage(key: str, parents: Mapping[str, str | None]) -> list[str]:
    """A tag's key, then its parent's, and so on up."""
    keys = [key]
    while (parent := parents.get(keys[-1])) and parent not in keys:
        keys.append(parent)
    return keys
