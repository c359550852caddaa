"""Which lines of a text open a turn.

A line may be read in several ways: "Dana: 10:30" is a name and a time, or a name and an answer.
Each way has a shape, and the shape that repeats most down the file is the file's layout.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ml.transcripts.labels import DIAL_IN, is_name, is_plainly_a_speaker, speakers_among
from ml.transcripts.stamps import STAMP, Stamp

_MOST_VOICES = 12
_LETTER = r"[^:：\t\[\]<>,?!]"
_NAME = (
    rf"(?P<label>[^\W\d_]{_LETTER}{{0,59}}?(?:, (?-i:[A-Z]){_LETTER}{{1,30}}?)?"
    rf"(?: ?[\[(][^\W\d][^:\[\]()]{{0,40}}[\])])?|{DIAL_IN}|\d{{1,6}})"
)
_BESIDE = r"[ \t]{0,8}(?::?[,;] ?|[-–—|·•@:] ?|(?:said |wrote )?at )?[ \t]{0,8}"
_NAME_AND_TIME = re.compile(
    rf"(?P<opens>[\[<])?{_NAME}(?(opens)[\]>]?)(?P<between>{_BESIDE})(?<![\d:]){STAMP}"
    r"(?P<closes>\]?(?: ?:(?!\d)|$|\s+[-–|]\s|[,;]?\s))",
    re.IGNORECASE,
)
# How a name is set off from the words. Ordinary sentences also hold all but the firm marks.
_FIRM = ("colon", "brackets")
_MARKS = {
    "colon": re.compile(rf"{_NAME} ?(?:：|:(?!//)(?!(?<=\d:)\d))"),
    "brackets": re.compile(rf"(?P<angle><)?\[?{_NAME}(?(angle)>|\])(?: ?:|(?=\s*\S))"),
    "tab": re.compile(rf"{_NAME} ?\t"),
    "bar": re.compile(rf"{_NAME} ?\|"),
    "dash": re.compile(rf"{_NAME}(?: ?>>? | [-–—]{{1,2}} )"),
    "gap": re.compile(rf"{_NAME}  "),
    "parentheses": re.compile(rf"\({_NAME}\):?(?: |$)"),
    "alone": re.compile(rf"\[?{_NAME}\]?$"),
    "space": re.compile(r"(?P<label>\w+(?: \d\d?)?) (?=[A-Z])"),
}


@dataclass(frozen=True, slots=True)
class Line:
    """`text` is what follows the time stamp that the line starts with, if it has one."""

    text: str
    stamp: Stamp | None = None
    # An empty or ruled line comes before it.
    follows_gap: bool = False


class Shape(NamedTuple):
    mark: str
    # Where the time is: "" if there is none, "before", "above" or "below" the name, or for a time
    # after the name, how it is written.
    time: str
    is_firm: bool


@dataclass(frozen=True, slots=True)
class Opening:
    """A line that starts a turn. `stamp` is a time that follows the name."""

    shape: Shape
    label: str
    text: str
    stamp: Stamp | None = None


Openings = dict[int, Opening]


def find_openings(lines: Sequence[Line], *, times_follow_names: bool = True) -> Openings:
    """The lines that start a turn, by their index."""
    shapes: dict[Shape, Openings] = defaultdict(dict)
    for at in range(len(lines)):
        for opening in _ways_to_read(lines, at, times_follow_names):
            shapes[opening.shape][at] = opening
    stamps = sum(bool(line.stamp) for line in lines)
    fitting = (_of_speakers(shape, found, lines, stamps) for shape, found in shapes.items())
    if not (main := max(fitting, key=_weight, default={})):
        return {}
    return _without_list_items(dict(sorted((_strays(main, shapes) | main).items())), lines)


def _ways_to_read(lines: Sequence[Line], at: int, times_follow_names: bool) -> Iterator[Opening]:
    line = lines[at]
    if times_follow_names and not line.stamp and (match := _NAME_AND_TIME.match(line.text)):
        stamp = Stamp.of(match)
        if ":" in match["between"]:  # What follows a colon may be an answer.
            is_firm = match["bracket"] == "[" or (stamp.start.count(":") > 1 and not match["date"])
        else:
            is_firm = stamp.is_certain or ":" in match["closes"]
        around = [(match[part] or "").strip() for part in ("opens", "between", "bracket", "closes")]
        style = (*around, stamp.is_worded, match.end() < len(line.text))
        shape = Shape("time", str(style), is_firm)
        yield Opening(shape, match["label"].strip(), line.text[match.end() :].strip(), stamp)
    for mark, pattern in _MARKS.items():
        if not (match := pattern.match(line.text)):
            continue
        text = line.text[match.end() :].strip(" \t|")
        if line.stamp:
            time = "before"
        elif _is_only_a_time(lines, at - 1) and (text or not _is_only_a_time(lines, at + 1)):
            time = "above"
        else:
            time = "below" if not text and _is_only_a_time(lines, at + 1) else ""
        yield Opening(Shape(mark, time, mark in _FIRM), match["label"].strip(), text)
        if mark == "alone" and time in {"above", "below"}:  # The time may be an answer.
            yield Opening(Shape(mark, "", is_firm=False), match["label"].strip(), text)


def _is_only_a_time(lines: Sequence[Line], at: int) -> bool:
    return 0 <= at < len(lines) and not lines[at].text


def _of_speakers(shape: Shape, found: Openings, lines: Sequence[Line], stamps: int) -> Openings:
    """The lines of one shape whose labels are speakers, if the shape could be the layout."""
    labels = [opening.label for opening in found.values()]
    follows_time = shape.time in {"before", "above"} and len(found) >= 0.9 * stamps
    are_expected = shape.is_firm and follows_time and len(set(labels)) < len(labels)
    speakers = speakers_among(labels, are_expected=are_expected)
    if shape.mark == "space":
        speakers = set(filter(is_plainly_a_speaker, labels))
    found = {at: opening for at, opening in found.items() if opening.label in speakers}
    if shape.is_firm:
        return found
    if shape.mark == "alone":
        found = _above_speech(found, lines, is_timed=bool(shape.time))
    voices = {opening.label for opening in found.values()}
    is_exchange = len(found) == 2 and not any(_runs_on(at, found[at], lines) for at in found)
    take_turns = len(voices) < len(found) or is_exchange
    if len(found) < 2 or not (take_turns or all(map(is_plainly_a_speaker, voices))):
        return {}
    if shape.time:
        is_regular = shape.mark == "time" or len(found) >= 0.6 * stamps
    else:
        is_regular = len(voices) > 1 and len(found) >= len(lines) / 8
    return found if is_regular and len(voices) <= _MOST_VOICES else {}


def _runs_on(at: int, opening: Opening, lines: Sequence[Line]) -> bool:
    """Whether the words after a label start in the middle of a sentence."""
    words = opening.text or "".join(line.text for line in lines[at + 1 : at + 3])
    return words[:1].islower()


def _without_list_items(openings: Openings, lines: Sequence[Line]) -> Openings:
    """Without the likes of "Refund: we send it back", where real turns start with a capital."""
    counts = Counter(opening.label for opening in openings.values())
    odd = {
        at
        for at, opening in openings.items()
        if counts[opening.label] == 1
        and not (opening.shape.time or is_plainly_a_speaker(opening.label))
        and (_runs_on(at, opening, lines) or opening.text[:1].isdecimal())
    }
    rest = {at: opening for at, opening in openings.items() if at not in odd}
    has_capitals = 5 * sum(_runs_on(at, rest[at], lines) for at in rest) < len(rest)
    return rest if has_capitals and len({o.label for o in rest.values()}) > 1 else openings


def _above_speech(found: Openings, lines: Sequence[Line], *, is_timed: bool) -> Openings:
    """Of the lines that hold just a name, those that are not themselves a short answer."""
    found = {at: opening for at, opening in found.items() if at + 1 < len(lines)}
    if is_timed:
        return {
            at: opening
            for at, opening in found.items()
            if opening.shape.time == "below" or not lines[at + 1].stamp
        }
    counts = Counter(opening.label for opening in found.values())
    names: Openings = {}
    for at, opening in found.items():
        if at - 1 not in names and (
            counts[opening.label] > 1 or is_plainly_a_speaker(opening.label)
        ):
            names[at] = opening
    # A name that comes only once must stand clear of the others, after a finished turn.
    first = min(names, default=len(lines))
    once = {
        at: opening
        for at, opening in found.items()
        if at > first
        and not {at - 1, at + 1} & names.keys()
        and (lines[at].follows_gap or lines[at - 1].text.endswith((".", "?", "!")))
        and is_name(opening.label)
    }
    return once | names


def _weight(openings: Openings) -> float:
    """How well a shape explains a file. A heading's "Company: Acme" counts for little."""
    counts = Counter(opening.label for opening in openings.values())

    def weight(opening: Opening) -> float:
        if opening.shape.time:
            # Times that only one voice has may be its answers.
            return 3 if opening.shape.is_firm or len(counts) > 1 else 1
        if counts[opening.label] == 1 and is_name(opening.text):
            return 0.1
        return 2 if opening.shape.is_firm else 1

    return sum(map(weight, openings.values()))


def _strays(main: Openings, shapes: Mapping[Shape, Openings]) -> Openings:
    """The turns that depart from the layout, as typed ones do."""
    layout = next(iter(main.values())).shape
    known = {opening.label.casefold() for opening in main.values()}
    # Where names have lines of their own, "Monday: nine to five" below one is speech.
    names_are_inline = 2 * sum(bool(opening.text) for opening in main.values()) > len(main)
    usual = {
        shape: found
        for shape, found in shapes.items()
        if shape.is_firm and shape.mark in {"colon", "time", layout.mark}
    }
    alike = {shape: found for shape, found in shapes.items() if shape[:2] == layout[:2]}
    speakers = speakers_among(o.label for found in (usual | alike).values() for o in found.values())
    strays: Openings = {}
    for shape in sorted(shapes.keys() - {layout}, key=lambda shape: (shape.mark != "time", shape)):
        repeats_name = shape.time and {shape.mark, layout.mark} == {"alone", "time"}
        if not (shape.is_firm or shape.mark == layout.mark or repeats_name):
            continue
        for at, opening in shapes[shape].items():
            may_be_new = shape in alike or (
                shape in usual and (names_are_inline or is_plainly_a_speaker(opening.label))
            )
            if opening.label.casefold() in known or (may_be_new and opening.label in speakers):
                strays.setdefault(at, opening)
    return strays
