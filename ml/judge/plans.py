"""Drafting a plan for a question (Ingle et al. 2024, figure 7), for a person to edit."""

import re
from pathlib import Path

import numpy as np
import yaml
from pydantic import BaseModel, Field, ValidationError

from ml.judge.chat import Chat, object_in, object_of
from ml.reader.reading import ReaderUnavailable
from ml.rubric.form import PlanPoint
from ml.text.encoder import ENGLISH, encoder_named

FEWEST_POINTS, MOST_POINTS = 2, 4
# A cosine, below which a known point has little to do with the question.
LEAST_NEARNESS = 0.6

INSTRUCTIONS = f"""\
You are an expert in contact-centre quality. Break the question into {FEWEST_POINTS} to \
{MOST_POINTS} points that can each be checked in a transcript. Give each a title of a few words, \
and as its description one short sentence, beginning "The agent" or "The customer", that is true \
of a call which deserves the best answer."""


class _Reply(BaseModel):
    points: list[PlanPoint] = Field(min_length=1)


def written_plan(chat: Chat, question: str, guidance: str) -> list[PlanPoint]:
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


def borrowed_plan(question: str, guidance: str) -> list[PlanPoint]:
    """The local judge cannot write, so this takes the known plan that is nearest in meaning.

    For a question like none of them, it starts from the question and its guidance.
    """
    known = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    # Every question is about the agent or the customer, which would make them all look alike.
    subjects = r"(?i)\b(?:did|was|the|agent|customer)(?:'s)?\b"
    texts = [re.sub(subjects, "", text) for text in (question, *known)]
    vectors = encoder_named(ENGLISH).encode(texts).astype(np.float32)
    nearness = vectors[1:] @ vectors[0]
    if nearness.max() >= LEAST_NEARNESS:
        plan = list(known.values())[nearness.argmax()]
        return [PlanPoint(title=title, description=text) for title, text in plan.items()]
    sentences = [question, *re.split(r"(?<=[.?!])\s+", guidance.strip())]
    return [
        PlanPoint(title=f"Point {number}", description=sentence[:200])
        for number, sentence in enumerate(filter(None, sentences[:MOST_POINTS]), 1)
    ]
