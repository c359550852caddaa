"""WebVTT and SRT, which differ in little that matters here."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from ml.errors import UnreadableFile
from ml.tables.numbers import parse_seconds
from ml.transcripts.labels import is_name, one_spelling
from ml.transcripts.layout import Line, find_openings
from ml.transcripts.stamps import Stamp
from ml.transcripts.turns import Reading, Turn, ends_sentence

_TIME = r"(?:\d{1,3}:)?\d\d?:\d\d?(?:[.,]\d{1,6})?"
_TIMING = re.compile(rf"({_TIME})\s*-->\s*({_TIME})(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,99})?\s([^<>]{1,200})>")
_MARKUP = re.compile(r"</?(?:[ibuvc]|font|lang|ruby|rt|\d[\d:.]+)(?:[\s.][^<>]{0,99})?>|\{\\\w+\}")
_NAME_IN_ID = re.compile(r'\d+ "([^"]{1,100})".*')
_LONGEST_JOINED = 200


@dataclass(frozen=True, slots=True)
class _Cue:
    id: str
    start: float
    end: float
    lines: list[str]


def are_captions(text: str) -> bool:
    top = text[:2000].lstrip()
    return top.startswith("WEBVTT") or any(_TIMING.fullmatch(s.strip()) for s in top.splitlines())


def read_captions(text: str) -> Reading:
    cues = list(_cues(text))
    said = list(_tagged(cues) if _VOICE.search(text) else _labelled(cues))
    spelling = one_spelling(voice for _, voice, _ in said)
    turns: list[Turn] = []
    for (at, voice), parts in groupby(said, key=lambda part: (part[0], spelling[part[1]])):
        if words := " ".join(line for _, _, line in parts).strip():
            _add(turns, Turn(voice, words, cues[at].start, cues[at].end))
    return Reading(turns)


def _tagged(cues: Sequence[_Cue]) -> Iterator[tuple[int, str, str]]:
    """Each stretch of speech with its cue's index and its voice, where `<v>` gives the voices."""
    for at, cue in enumerate(cues):
        parts = ["", *_VOICE.split(" ".join(cue.lines))]
        for voice, words in zip(parts[::2], parts[1::2], strict=True):
            yield at, _plain(voice), _plain(words)


def _labelled(cues: Sequence[_Cue]) -> Iterator[tuple[int, str, str]]:
    """The same, where a voice is named in the cue's text or in its id."""
    lines: list[Line] = []
    places: list[tuple[int, str]] = []
    ids = Counter(cue.id for cue in cues)
    for at, cue in enumerate(cues):
        texts = [text for text in map(_plain, cue.lines) if text]
        if named := _NAME_IN_ID.fullmatch(cue.id):
            texts[:1] = [f"{named[1]}: {''.join(texts[:1])}"]
        elif len(ids) < len(cues) and "" not in ids and is_name(cue.id) and not cue.id.isdecimal():
            texts.insert(0, cue.id)
        lines += [Line("", Stamp("")), *(Line(re.sub(r"^(?:-|>>) ?", "", t) or t) for t in texts)]
        places += [(at, text) for text in ("", *texts)]
    openings = find_openings(lines, times_follow_names=False)
    labels = [opening.label for opening in openings.values()]
    # Where nearly every cue repeats its name, one without a name is by a voice that was not known.
    names_each_cue = len(labels) >= 0.8 * len(cues) and any(a == b for a, b in pairwise(labels))
    voice = ""
    for index, (at, text) in enumerate(places):
        if opening := openings.get(index):
            voice, text = opening.label, opening.text
        elif text.startswith(">>"):  # The speaker changes.
            voice, text = "", lines[index].text
        elif names_each_cue and text[:1].isupper() and lines[index - 1].stamp:
            voice = ""
        if text:
            yield at, voice, text


def _cues(text: str) -> Iterator[_Cue]:
    lines = [line.strip() for line in text.splitlines()]
    timings = [at for at, line in enumerate(lines) if "-->" in line and line[0].isdecimal()]
    # Teams once wrote 12.030 as "0:0:12.30" and 17.900 as "0:0:17.900".
    counts_milliseconds = any(re.match(r"\d:\d:\d\d?\.\d\d0\b", lines[at]) for at in timings)

    def seconds(time: str) -> float:
        whole, _, fraction = time.partition(".")
        return parse_seconds(
            f"{whole}.{fraction:0>3}" if counts_milliseconds and fraction else time
        )

    name = lines[timings[0] - 1] if timings and timings[0] else ""
    for at, following in zip(timings, [*timings[1:], len(lines)], strict=False):
        if not (timing := _TIMING.match(lines[at])):
            raise UnreadableFile("The cue's times cannot be read.", location=f"line {at + 1}")
        block = lines[at + 1 : following]
        # The last line before the next cue's times may be that cue's number or id.
        is_named = following < len(lines) and block[1:] and (block[-1].isdecimal() or not block[-2])
        next_name = block.pop() if is_named else ""
        paragraphs = "\n".join(block).strip().split("\n\n")
        spoken = [p for p in paragraphs if not re.match(r"\s*(?:NOTE|STYLE|REGION)\b|\d+$", p)]
        if paragraphs[0].isdecimal():
            spoken.insert(0, paragraphs[0])
        yield _Cue(name, seconds(timing[1]), seconds(timing[2]), "\n".join(spoken).splitlines())
        name = next_name


def _plain(line: str) -> str:
    return html.unescape(_MARKUP.sub("", line)).replace("\xa0", " ").strip()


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
