"""Drafting a plan for a question (Ingle et al. 2024, figure 7), for a person to edit."""

import re

from pydantic import BaseModel, Field, ValidationError

from ml.judge.chat import Chat, object_in, object_of
from ml.reader.reading import ReaderUnavailable
from ml.rubric.form import PlanPoint

FEWEST_POINTS, MOST_POINTS = 2, 4
LONGEST_POINT = 300
# Such a sentence says how to score, and is not something that a good call shows.
_ABOUT_SCORING = re.compile(
    r"(?i)\bn/a\b|not applicable|\b(?:does not|doesn't|only) appl(?:y|ies)\b|"
    r"^(?:answer|mark|score|choose|say)\b.{0,12}\b(?:yes|no)\b|^\W?(?:yes|no|pass|fail)\b|"
    r"\b(?:is|as|means) (?:an? )?\W?(?:no|fail|failure|auto-fail)\W*$"
)

INSTRUCTIONS = f"""\
You are an expert in contact-centre quality. Break the question into {FEWEST_POINTS} to \
{MOST_POINTS} points that can each be checked in a transcript. Give each a title of a few words, \
and as its description one short sentence, beginning "The agent" or "The customer", that is true \
of a call which deserves the best answer."""


class _Reply(BaseModel):
    points: list[PlanPoint] = Field(min_length=1)


def written_plan(chat: Chat, question: str, guidance: str) -> list[PlanPoint]:
    """The plan that a server's model writes. Raises `ReaderUnavailable` if it gives none."""
    point = object_of(
        title={"type": "string", "maxLength": 60}, description={"type": "string", "maxLength": 200}
    )
    points = {"type": "array", "items": point, "minItems": FEWEST_POINTS, "maxItems": MOST_POINTS}
    asked = f"Question: {question}\nGuidance: {guidance or 'none'}"
    reply = chat.ask(INSTRUCTIONS, asked, object_of(points=points))
    try:
        return _Reply.model_validate_json(object_in(reply)).points[:MOST_POINTS]
    except ValidationError:
        raise ReaderUnavailable("The model's reply could not be read.") from None


def outlined_plan(question: str, guidance: str) -> list[PlanPoint]:
    """A plan in the question's and its guidance's own words, for when no model can write one."""
    # A sentence ends at a line's end, or before any word that is not in lower case.
    pieces = re.split(r"\n|(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.)\s+(?![a-z])", guidance)
    sentences = dict.fromkeys(
        re.sub(r"^\s*(?:[-*•]|\d+[.)])(?:\s|$)", "", x).strip() for x in pieces
    )
    kept = [
        sentence
        for sentence in sentences
        if re.search(r"\w", sentence)
        and len(sentence) <= LONGEST_POINT
        and not (sentence == question or sentence.endswith(":") or _ABOUT_SCORING.search(sentence))
    ]
    points = enumerate(kept[: MOST_POINTS - 1], 1)
    return [
        PlanPoint(title="The question", description=question),
        *(PlanPoint(title=f"Guidance {number}", description=text) for number, text in points),
    ]
