"""Plain text: turns that each start with a name, a time or both, perhaps below a heading."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ml.dialogue import Speaker
from ml.errors import UnreadableFile
from ml.tables.numbers import parse_seconds
from ml.transcripts.clock import TOO_COARSE, from_start
from ml.transcripts.labels import (
    is_footer_title,
    is_heading_field,
    is_name,
    is_plainly_a_speaker,
    one_spelling,
    role_of,
)
from ml.transcripts.layout import Line, Opening, Openings, find_openings
from ml.transcripts.stamps import STAMP, Stamp
from ml.transcripts.turns import Reading, Turn

_FEWEST_UNLABELLED_WORDS = 10
_LONGEST_HEADING = 40
_LEADING_STAMP = re.compile(rf"{STAMP}(?:\s*[-–—|·•:](?:\s+|$)|\||\s+|$|(?<=[\])]))", re.IGNORECASE)
_TRAILING_STAMP = re.compile(rf"(?<=\s)(?=[\[(]){STAMP}$", re.IGNORECASE)
# Bullets, numbering and Markdown come from documents that the text was pasted from.
_DECORATION = re.compile(
    r"^(?:(?:[-*•]|>>?|\d{1,4}[.)])\s+(?=[^:]{1,60}:)|#{1,4} |\|\s*|\d{1,4}\t(?=.*\t))"
)
# Unlike a ruled line, "?" or an emoji may be all that someone wrote.
_SAYS_SOMETHING = re.compile(r"[^\W_]|[?!…\u2600-\u27bf\U0001f000-\U0001faff]|^(?:\.{3}|:-?[()])$")
_BOLD = re.compile(r"(?<![\d*])\*\*(?=[^\s*])([^*]{1,200})\*\*")
_LINKED_TIME = re.compile(r"\[([\d:.]{4,12})\]\(https?://[^\s()]{1,500}\)")
# A spreadsheet quotes a cell, or a whole line, that holds a comma.
_QUOTED_CELL = re.compile(r'(?<![^\t])"((?:[^"\t]|"")*+)"(?![^\t])')
# What the software says about the call, which no speaker did.
_NOTICE = re.compile(
    r"\W{0,9}(?:(?P<who>.{1,60}?) "
    r"(?:(?:has )?(?:joined|left) the (?:chat|call|meeting|conversation)"
    r"|(?:started|stopped) (?:transcription|recording))"
    r"|end of (?:the )?(?:call|chat|transcript|recording)|transcribed by \S+|exported from .{1,80}"
    r"|(?:call|chat|meeting|transcription) ended(?: (?:after|at|by) .{1,40})?)\W{0,9}",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"(?i)\b(?:i|we|you|s?he|they|it|who|some(?:one|body)|no(?:body| one))\b")


@dataclass(slots=True)
class _Typed:
    label: str
    stamp: Stamp | None
    parts: list[str] = field(default_factory=list)


def read_plain_text(text: str) -> Reading:
    written = list(_written(text))
    lines = _with_stamps(written)
    openings = find_openings(lines)
    if not openings and len(text.split(maxsplit=99)) < _FEWEST_UNLABELLED_WORDS:
        raise UnreadableFile('is not a transcript. Start each turn like "Agent: " or "Customer: "')
    sure = _sure_turns(openings)
    first, last = _end_of_heading(lines, openings, sure), _start_of_footer(lines, sure)
    cast = {o.text.casefold(): role_of(o.label) for at, o in openings.items() if at < first}
    openings = {at: opening for at, opening in openings.items() if at >= first}
    lines = _without_spoken_times(written, lines, openings)
    typed = _turns(lines[:last], openings, first)

    spelling = one_spelling(turn.label for turn in typed)
    roles = {label: _role_in(cast, label) for label in spelling}
    starts = from_start([turn.stamp.start if turn.stamp else None for turn in typed])
    turns = []
    for turn, start in zip(typed, starts, strict=True):
        end = None
        if turn.stamp and turn.stamp.end and start is not None:
            end = start + parse_seconds(turn.stamp.end) - parse_seconds(turn.stamp.start)
        said = " ".join(turn.parts)
        turns.append(Turn(spelling[turn.label], said, start, end, role=roles[turn.label]))
    lost_times = any(turn.stamp for turn in typed) and all(start is None for start in starts)
    return Reading(turns, doubts=(TOO_COARSE,) if lost_times else ())


def _written(text: str) -> Iterator[Line]:
    follows_gap = True
    for line in re.sub("[\xa0\u2009\u202f]", " ", text).splitlines():
        bare = _QUOTED_CELL.sub(lambda cell: cell[1].replace('""', '"'), line)
        bare = _LINKED_TIME.sub(r"\1", _BOLD.sub(r"\1", bare.strip(" \t\u200e\u200f")))
        bare = _DECORATION.sub("", bare).strip()
        is_written = bool(_SAYS_SOMETHING.search(bare))
        if is_written:
            yield Line(bare, None, follows_gap)
        follows_gap = not is_written


def _with_stamps(written: Sequence[Line]) -> list[Line]:
    """The lines with their time stamps set apart: at the start or, if most have one, the end."""
    endings = [_TRAILING_STAMP.search(line.text, max(0, len(line.text) - 50)) for line in written]
    # In "Dana (0:03)" the time follows the name, not the words.
    times_trail = 2 * sum(bool(m and ": " in m.string[: m.start() - 1]) for m in endings) > len(
        written
    )
    lines = []
    for line, ending in zip(written, endings, strict=True):
        if match := _LEADING_STAMP.match(line.text):
            line = Line(line.text[match.end() :].strip(), Stamp.of(match), line.follows_gap)
        elif ending and times_trail:
            line = Line(line.text[: ending.start()].strip(), Stamp.of(ending), line.follows_gap)
        lines.append(line)
    return lines


def _without_spoken_times(
    written: Sequence[Line], lines: Sequence[Line], openings: Openings
) -> list[Line]:
    """The lines, with "9:30 would suit me" whole again unless the file's times are written so."""

    def style(line: Line) -> tuple[bool, bool] | None:
        return (line.stamp.is_worded, bool(line.text)) if line.stamp else None

    timed = {at + step for at, o in openings.items() if o.shape.time for step in (-1, 0, 1)}
    styles = Counter(style(line) for at, line in enumerate(lines) if at in timed or not openings)
    usual = {kind for kind, count in styles.items() if count >= max(2, len(openings) / 2)}
    most_have_one = 2 * sum(bool(line.stamp) for line in lines) > len(lines)

    def is_spoken(at: int, line: Line) -> bool:
        if not line.stamp or line.stamp.is_certain or at in openings:
            return False
        return style(line) not in usual or (line.text[:1].islower() and not most_have_one)

    return [written[at] if is_spoken(at, line) else line for at, line in enumerate(lines)]


def _sure_turns(openings: Openings) -> Openings:
    """The openings that cannot be a heading's or a footer's "Outcome: refunded"."""
    labels = Counter(opening.label for opening in openings.values())
    shapes = Counter(opening.shape for opening in openings.values())

    def is_sure(opening: Opening) -> bool:
        is_speaker = labels[opening.label] > 1 or is_plainly_a_speaker(opening.label)
        if opening.shape.time or not opening.text:
            return is_speaker or shapes[opening.shape] > 1
        return is_speaker and not is_name(opening.text)

    return {at: opening for at, opening in openings.items() if is_sure(opening)}


def _end_of_heading(lines: Sequence[Line], openings: Openings, sure: Openings) -> int:
    """Where the turns begin. A heading's "Agent: Dana Reyes" looks like a turn, but is none."""
    names = {opening.label.casefold() for opening in openings.values()}
    styles = {(opening.shape.mark, bool(opening.shape.time)) for opening in sure.values()}
    end, has_fields = 0, False
    for at, line in enumerate(lines[: min(min(sure, default=0), _LONGEST_HEADING)]):
        if not (opening := openings.get(at)):
            if is_heading_field(line.text.partition(":")[0]) and not line.stamp:
                end, has_fields = at + 1, True
        elif not opening.shape.time and opening.text:
            said = opening.text.casefold()
            names_speaker = not names.isdisjoint([said, said.split()[0]])
            # "Agent: Acme Support" is a greeting if the other side answers it at once.
            is_answered = (
                at + 1 in sure
                and sure[at + 1].label != opening.label
                and line.follows_gap >= lines[at + 1].follows_gap
            )
            is_value = is_name(opening.text) and (names_speaker or (has_fields and not is_answered))
            if is_value or (opening.shape.mark, False) not in styles:
                end = at + 1
    return end


def _start_of_footer(lines: Sequence[Line], openings: Openings) -> int:
    """Where a summary or the like begins, set off below the last of these turns."""
    last = max(openings, default=len(lines))
    first_words = last + 1 if last in openings and not openings[last].text else last
    for at in range(first_words + 1, len(lines)):
        title, colon, _ = lines[at].text.partition(":")
        is_title = is_footer_title(title) and (colon or is_name(title))
        if lines[at].follows_gap and (is_title or _is_notice(lines[at].text)):
            return at
    return len(lines)


def _is_notice(text: str) -> bool:
    """Whether the software wrote it: "Dana started recording", but not "I've started recording"."""
    if not (notice := _NOTICE.fullmatch(text)):
        return False
    who = notice["who"]
    return not who or ((is_name(who) or " " not in who) and not _PRONOUN.search(who))


def _turns(lines: Sequence[Line], openings: Openings, first: int) -> list[_Typed]:
    opens_untimed = bool(openings) and not next(iter(openings.values())).shape.time
    times_trail = opens_untimed and not lines[-1].text
    typed: list[_Typed] = []
    waiting = None  # A time on a line of its own.
    for at, line in enumerate(lines[first:], first):
        current = typed[-1] if typed else None
        if opening := openings.get(at):
            if current:
                _drop_badge(current, opening.label)
            stamp, words = opening.stamp or line.stamp or waiting, opening.text
            typed.append(_Typed(opening.label, stamp, [words] if words else []))
        elif not line.text:
            if current and not current.stamp and (times_trail or not current.parts):
                current.stamp = line.stamp
            else:
                waiting = line.stamp
            continue
        elif _is_notice(line.text) and (not current or current.parts):
            pass
        elif not openings or (current and (waiting or line.stamp)):
            if current and not openings and current.stamp and not (waiting or line.stamp):
                current.parts.append(line.text)
            else:
                label = current.label if current else ""
                typed.append(_Typed(label, line.stamp or waiting, [line.text]))
        elif current:  # Whatever comes before the first turn is a heading.
            current.parts.append(line.text)
        waiting = None
    if not openings and 2 * sum(bool(turn.stamp) for turn in typed) > len(typed):
        return [turn for turn in typed if turn.stamp]
    return [turn for turn in typed if turn.parts]


def _drop_badge(turn: _Typed, next_speaker: str) -> None:
    """Drop the next speaker's initials, which a page's text has in place of their picture."""
    words = next_speaker.split()
    if len(words) > 1 and len(turn.parts) > 1 and turn.parts[-1] == words[0][0] + words[-1][0]:
        turn.parts.pop()


def _role_in(cast: dict[str, Speaker], label: str) -> Speaker:
    """The role that a heading gives to a speaker's whole name or first name."""
    found = {role for name, role in cast.items() if label.casefold() in (name, *name.split()[:1])}
    return found.pop() if len(found) == 1 else Speaker.UNKNOWN
