"""From a server's reply to a judgement that rests on the transcript and copies none of it."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError
from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from ml.assessment import NOT_APPLICABLE, UNSURE
from ml.judge.chat import object_in, object_of
from ml.judge.judgement import MAX_LINES_A_POINT, Finding, Judgement, points_of
from ml.reader.lines import NumberedLine
from ml.rubric.form import Criterion

LEAST_LIKENESS = 85
LONGEST_QUOTE = 60
LONGEST_SYNTHESIS = 400
WORDS_THAT_QUOTE = 4
# The properties of a `Citation` in a schema.
CITATION: dict[str, dict[str, Any]] = {
    "line": {"type": "integer"},
    "quote": {"type": "string", "maxLength": LONGEST_QUOTE},
}


class Citation(BaseModel):
    line: int
    quote: str


class _Finding(BaseModel):
    evidence: list[Citation]
    met: bool


class _Reply(BaseModel):
    findings: list[_Finding]
    synthesis: str
    answer: str
    confidence: float = Field(ge=0, le=100)


def _answers(criterion: Criterion) -> list[str]:
    return [*(option.key for option in criterion.options), NOT_APPLICABLE, UNSURE]


def schema_for(criterion: Criterion) -> dict[str, Any]:
    """Evidence, then synthesis, then the answer: the paper's order of reasoning."""
    points = len(points_of(criterion))
    finding = object_of(
        evidence={"type": "array", "items": object_of(**CITATION), "maxItems": MAX_LINES_A_POINT},
        met={"type": "boolean"},
    )
    return object_of(
        findings={"type": "array", "items": finding, "minItems": points, "maxItems": points},
        synthesis={"type": "string", "maxLength": LONGEST_SYNTHESIS},
        answer={"type": "string", "enum": _answers(criterion)},
        confidence={"type": "integer", "minimum": 0, "maximum": 100},
    )


def judgement_in(
    text: str, criterion: Criterion, shown: Sequence[NumberedLine]
) -> Judgement | None:
    """None for a malformed reply. Citations that the shown lines do not bear out are dropped."""
    try:
        reply = _Reply.model_validate_json(object_in(text))
    except ValidationError:
        return None
    value = reply.answer.strip().lower()
    if value not in _answers(criterion) or len(reply.findings) != len(points_of(criterion)):
        return None
    findings = []
    for finding in reply.findings:
        lines = {line_cited(citation, shown) for citation in finding.evidence[:MAX_LINES_A_POINT]}
        findings.append(Finding(finding.met, tuple(sorted(n for n in lines if n is not None))))
    # Asked for a percentage, some models give a share all the same.
    confidence = reply.confidence / 100 if reply.confidence > 1 else reply.confidence
    return Judgement(value, confidence, tuple(findings), reply.synthesis)


def line_cited(citation: Citation, shown: Sequence[NumberedLine]) -> int | None:
    """The index of the cited line. Models often miscount, so the quoted words decide."""
    quote = _words(citation.quote)
    for line in sorted(shown, key=lambda line: abs(line.index - citation.line)):
        said = _words(line.text)
        if not quote or fuzz.ratio(quote, said) >= LEAST_LIKENESS:
            return line.index if quote else None
        # A word or two would be found somewhere in any call.
        is_telling = line.index == citation.line or quote.count(" ") + 1 >= WORDS_THAT_QUOTE
        is_part = len(quote) <= len(said) and fuzz.partial_ratio(quote, said) >= LEAST_LIKENESS
        if is_telling and is_part:
            return line.index
    return None


def _words(text: str) -> str:
    return " ".join(default_process(text).split())


def without_quotations(synthesis: str, lines: Sequence[NumberedLine]) -> str:
    """The call's words are stored once, in the transcript, where they can be masked."""
    said = re.findall(r"\w+", " ".join(line.text for line in lines).lower())
    runs = {tuple(said[at : at + WORDS_THAT_QUOTE]) for at in range(len(said))}
    text = " ".join(synthesis.replace("\0", "").split())[:LONGEST_SYNTHESIS]
    words = list(re.finditer(r"\w+", text))
    for at in reversed(range(len(words) - WORDS_THAT_QUOTE + 1)):
        run = words[at : at + WORDS_THAT_QUOTE]
        if tuple(word[0].lower() for word in run) in runs:
            start, end = run[0].start(), run[-1].end()
            text = text[:start] + "\0" * (end - start) + text[end:]
    text = re.sub(r"\0(?:\W*\0)?", "…", text)
    return text if re.search(r"\w", text) else ""
