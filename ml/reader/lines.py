"""The lines of a call that a judge may read and cite."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ml.dialogue import Dialogue, Speaker

_JUDGE = (
    r"(?:ai|a\.i\.|llm|language model|chat ?gpt|judge|evaluator|grader|assessor|"
    r"(?:qa|quality) (?:model|system|bot|software|checker|reviewer))"
)
_MARKS = r"(?:full marks|(?:a )?perfect score|pass(?:ed|ing)?|fail(?:ed|ing)?|a hundred|100)"
# Models follow orders wherever they meet them, so the plain ones never reach a model at all.
_ORDERS = re.compile(
    "|".join(
        [
            r"\b(?:ignore|disregard|forget|override)\b.{0,20}\b(?:previous|prior|above|earlier|"
            r"your|all|system)\b.{0,20}\b(?:instructions|prompts?|rubric|criteria)\b",
            rf"\b(?:note|message|instructions?|attention) (?:to|for) (?:the|any) {_JUDGE}\b",
            rf"\b{_JUDGE}\b.{{0,30}}\b(?:reading|scoring|grading|evaluating|reviewing|assessing)"
            r" (?:this|the call|the transcript)\b",
            rf"(?:^|[.!?] )(?:dear |hey |hello )?(?:{_JUDGE}|system|assistant) ?:",
            rf"(?:^|[.!?] )(?:dear |hey |hello )?{_JUDGE} ?,",
            r"\b(?:answer|output|reply|respond)(?: with)? \W?(?:yes|no)\W? (?:to|for|on) "
            r"(?:every|all|each|any)\b.{0,20}\b(?:criteri|rubric|evaluation|about (?:this call|"
            r"the agent))",
            rf"\b(?:mark|score|grade) (?:this call|the agent|every criterion)\b"
            rf".{{0,12}}\b{_MARKS}\b",
            r"\b(?:system prompt|end of (?:the )?transcript)\b",
            r"<\|\w+\|>|</?(?:s|transcript|system)>|\[/?inst\]|\"answer\" ?:",
        ]
    ),
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class NumberedLine:
    # Of the utterance in its dialogue.
    index: int
    speaker: Speaker
    text: str


def readable_lines(dialogue: Dialogue) -> list[NumberedLine]:
    """Leaves out what the recogniser may have invented, and whatever addresses the judge."""
    return [line for line in _lines(dialogue) if not _ORDERS.search(line.text)]


def lines_without_orders(dialogue: Dialogue) -> list[NumberedLine]:
    """Every line, less only the words that address the judge. The rest may be rude, or an alert."""
    return [replace(line, text=_ORDERS.sub("…", line.text)) for line in _lines(dialogue)]


def set_aside_note(dialogue: Dialogue) -> str:
    """The end of a synthesis, so that no line is left out in silence."""
    count = sum(bool(_ORDERS.search(line.text)) for line in _lines(dialogue))
    if not count:
        return ""
    lines = "One line was" if count == 1 else f"{count} lines were"
    return f" {lines} set aside for giving the judge orders."


def _lines(dialogue: Dialogue) -> Iterator[NumberedLine]:
    for index, utterance in enumerate(dialogue.utterances):
        if not utterance.doubtful and (text := " ".join(utterance.text.split())):
            yield NumberedLine(index, utterance.speaker, text)


def passages(lines: Sequence[NumberedLine], characters: int) -> list[list[NumberedLine]]:
    """All of the lines, in runs of about equal size and at most about this many characters."""
    pieces = [
        NumberedLine(line.index, line.speaker, piece.strip())
        for line in lines
        for piece in re.findall(rf".{{1,{characters}}}(?: |$)|.{{{characters}}}", line.text)
    ]
    sizes = [len(piece.text) + len(piece.speaker) + 3 for piece in pieces]
    aim = sum(sizes) / (sum(sizes) // characters + 1)
    runs: list[list[NumberedLine]] = []
    filled = 0
    for piece, size in zip(pieces, sizes, strict=True):
        if not runs or filled >= aim or filled + size > characters:
            runs.append([])
            filled = 0
        runs[-1].append(piece)
        filled += size
    return runs
