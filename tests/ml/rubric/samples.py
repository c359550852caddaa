"""Dialogues and rubrics, written briefly."""

from functools import cache
from pathlib import Path

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.reader.reading import Reading
from ml.rubric.file import read_rubric

FIXTURES = Path(__file__).parents[3] / "fixtures"
STARTER_TEXT = (FIXTURES / "rubrics" / "support.yaml").read_text(encoding="utf-8")
STARTER = read_rubric(STARTER_TEXT)
SURE = 0.95

SPEAKERS = {"A": Speaker.AGENT, "C": Speaker.CUSTOMER, "O": Speaker.OTHER, "U": Speaker.UNKNOWN}


@cache
def shipped(name):
    return read_rubric((FIXTURES / "rubrics" / f"{name}.yaml").read_text(encoding="utf-8"))


def every_shipped():
    return [shipped(path.stem) for path in sorted(FIXTURES.glob("rubrics/*.yaml"))]


def call(*lines, duration=None, language="en"):
    """Lines such as "A: Hello", "C 3-4.5: Hi" or, for a doubtful one, "A?: Thanks"."""
    return Dialogue(tuple(map(_utterance, lines)), duration, language)


def _utterance(line):
    head, text = line.split(": ", 1)
    who, _, times = head.partition(" ")
    start, end = map(float, times.split("-")) if times else (None, None)
    return Utterance(SPEAKERS[who[0]], text, start, end, doubtful=who.endswith("?"))


def read_call(*lines, **fields):
    """A call and its reading. "A: Pay now. #pressure #rudeness=0.3" gives a line's heads."""
    parts, chances = [line.split(" #") for line in lines], {}
    for index, (_, *marks) in enumerate(parts):
        for head, _, chance in (mark.partition("=") for mark in marks):
            chances.setdefault(head, {})[index] = float(chance or SURE)
    return call(*(part[0] for part in parts), **fields), Reading.from_chances(len(lines), chances)


def values(assessment):
    return {key: answer.value for key, answer in assessment.findings.answers.items()}


def quoted(dialogue, spans):
    return [dialogue.utterances[span.utterance].text[span.start : span.end] for span in spans]
