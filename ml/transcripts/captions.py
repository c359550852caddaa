"""WebVTT and SRT, which differ in little that matters here."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from ml.errors import UnreadableFile
from ml.tables.numbers import parse_seconds
from ml.transcripts.labels import one_spelling, speakers_among
from ml.transcripts.turns import Reading, Turn, ends_sentence

_TIME = r"(?:\d{1,3}:)?\d\d?:\d\d?(?:[.,]\d{1,6})?"
_TIMING = re.compile(rf"({_TIME}) *--> *({_TIME})(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,99})?\s([^<>]{1,200})>")
_MARKUP = re.compile(r"</?(?:[ibuvc]|font|lang|ruby|rt|\d[\d:.]+)(?:[\s.][^<>]{0,99})?>|\{\\\w+\}")
_NAME = re.compile(r"(?:- ?|>> ?)?\[?([^\W\d_][^:\[\],?!]{0,59}|\+?\d{7,15})(?:\]:?|:)(?: |$)")
_LONGEST_JOINED = 200


def are_captions(text: str) -> bool:
    top = text[:2000].lstrip()
    return top.startswith("WEBVTT") or any(_TIMING.fullmatch(s.strip()) for s in top.splitlines())


def read_captions(text: str) -> Reading:
    cues = list(_cues(text))
    has_voices = bool(_VOICE.search(text))
    names = (_NAME.match(_plain(line)) for _, _, lines in cues for line in lines)
    # "[Music]" is a sound; a name in brackets has words after it.
    labels = [n[1].strip() for n in names if n and (":" in n[0] or n.end() < len(n.string))]
    speakers = set() if has_voices else speakers_among(labels)
    spelling = one_spelling(labels)
    turns: list[Turn] = []
    voice = ""
    for start, end, lines in cues:
        said: list[tuple[str, list[str]]] = []
        if has_voices:
            parts = ["", *_VOICE.split(" ".join(lines))]
            said = [(_plain(v), [_plain(t)]) for v, t in zip(parts[::2], parts[1::2], strict=True)]
        for line in () if has_voices else map(_plain, lines):
            if (name := _NAME.match(line)) and name[1].strip() in speakers:
                voice, line = spelling[name[1].strip()], line[name.end() :]
            if not said or said[-1][0] != voice:
                said.append((voice, []))
            said[-1][1].append(line)
        for speaker, texts in said:
            if words := " ".join(texts).strip():
                _add(turns, Turn(speaker, words, start, end))
    return Reading(turns)


def _cues(text: str) -> Iterator[tuple[float, float, list[str]]]:
    lines = [line.strip() for line in text.splitlines()]
    timings = [at for at, line in enumerate(lines) if "-->" in line and line[0].isdecimal()]
    for at, following in zip(timings, [*timings[1:], len(lines)], strict=False):
        if not (timing := _TIMING.match(lines[at])):
            raise UnreadableFile("The cue's times cannot be read.", location=f"line {at + 1}")
        block = lines[at + 1 : following]
        # The last line before the next cue's times may be that cue's number or id.
        if following < len(lines) and len(block) > 1 and (block[-1].isdecimal() or not block[-2]):
            block.pop()
        paragraphs = "\n".join(block).strip().split("\n\n")
        spoken = [p for p in paragraphs if not re.match(r"\s*(?:NOTE|STYLE|REGION)\b|\d+$", p)]
        if paragraphs[0].isdecimal():
            spoken.insert(0, paragraphs[0])
        yield parse_seconds(timing[1]), parse_seconds(timing[2]), "\n".join(spoken).splitlines()


def _plain(line: str) -> str:
    return html.unescape(_MARKUP.sub("", line)).strip()


def _add(turns: list[Turn], cue: Turn) -> None:
    """Add a cue as a new turn, or join it to the last turn if it continues that sentence.

    Captions break a sentence where the screen is full.
    """
    if (
        turns
        and (last := turns[-1]).voice == cue.voice
        and 0 <= (cue.start or 0) - (last.end or 0) < 0.3
        and cue.text[0].islower()
        and not ends_sentence(last.text)
        and len(last.text) + len(cue.text) < _LONGEST_JOINED
    ):
        turns[-1] = replace(last, text=f"{last.text} {cue.text}", end=cue.end)
    else:
        turns.append(cue)
