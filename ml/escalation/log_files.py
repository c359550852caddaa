"""Dialogue logs as JSON Lines (a dialogue a line) or as a table (a turn a row)."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from ml.errors import UnreadableFile
from ml.escalation.turns import (
    INPUT_MODES,
    LONGEST_LABEL,
    LONGEST_SECONDS,
    LONGEST_TEXT,
    MOST_TURNS,
    STATUSES,
    Log,
    Outcome,
    Turn,
)
from ml.tables.columns import BadCell, Records, quoted, read_table
from ml.tables.json_lines import json_lines
from ml.tables.numbers import parse_number, parse_seconds
from ml.tables.rows import TABLE_SUFFIXES
from ml.tables.text import decode, read_bytes, storable

T = TypeVar("T")

SUFFIXES = TABLE_SUFFIXES | {".jsonl"}
COLUMNS = {
    "id": "id,dialogue,dialogue id,dialog id,call id,session id,conversation id",
    "turn": "turn,turn number,turn index",
    "outcome": "outcome",
    "prompt": "prompt",
    "text": "text,utterance,reply",
    "confidence": "confidence",
    "status": "status,recognition status",
    "barge_in": "barge in,barged in",
    "input_mode": "input mode",
    "reprompts": "reprompts,role index",
    "interpretation": "interpretation,intent",
    "grammar": "grammar,triggered grammar name",
    "activity": "activity,activity type",
    "duration": "duration,seconds",
}
_OUTCOMES = {outcome.value: outcome for outcome in Outcome} | {
    "partially_automated": Outcome.PARTLY_AUTOMATED
}
_STATUSES = {status: status for status in STATUSES}
_INPUT_MODES = {mode: mode for mode in INPUT_MODES} | {"voice": "speech", "dtmf": "keypad"}
_YES_OR_NO = {"yes": True, "no": False, "true": True, "false": False, "1": True, "0": False}
_YES_OR_NO |= {"y": True, "n": False}
_NOT_LOGGED = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})


@dataclass(frozen=True, slots=True)
class _Entry:
    """A turn as the file has it, with its dialogue's id and outcome."""

    location: str
    cells: Mapping[str, str]


def read_logs(path: Path) -> Records[Log]:
    """Read the dialogues in a log file, with a problem for each that cannot be used.

    A dialogue with one unusable turn is left out whole, since its later turns would shift.
    """
    problems: list[UnreadableFile] = []
    is_table = path.suffix.lower() in TABLE_SUFFIXES
    dialogues = defaultdict(list)
    for entry in _rows(path, problems) if is_table else _lines(path, problems):
        dialogues[entry.cells["id"]].append(entry)
    logs = []
    for name, entries in dialogues.items():
        try:
            logs.append(_log(name, entries))
        except UnreadableFile as problem:
            problems.append(problem)
    if not logs:
        raise problems[0] if problems else UnreadableFile("holds no dialogues")
    # Recognisers give confidence from 0 to 1 or from 0 to 100, and only the whole file tells.
    if any((turn.confidence or 0) > 1 for log in logs for turn in log.turns):
        logs = [replace(log, turns=[_from_percent(turn) for turn in log.turns]) for log in logs]
    return Records(tuple(logs), tuple(problems))


def _rows(path: Path, problems: list[UnreadableFile]) -> list[_Entry]:
    needs = [["id"], ["turn"], ["outcome"], ["text", "status", "interpretation"]]
    table = read_table(path, COLUMNS, needs=needs)
    read = table.read(
        lambda row: _Entry(
            f"row {row.number}",
            {field: table.cell(row, field) for field in table.positions}
            | {"id": table.identifier(row, "id")},
        )
    )
    problems += read.problems
    used = {entry.location for entry in read.records}
    ids = {f"row {row.number}": table.cell(row, "id") for row in table.rows}
    spoilt = {name for location, name in ids.items() if location not in used}
    return [entry for entry in read.records if ids[entry.location] not in spoilt]


def _lines(path: Path, problems: list[UnreadableFile]) -> Iterator[_Entry]:
    for location, line in json_lines(decode(read_bytes(path))):
        try:
            whole = json.loads(line)
        except (ValueError, RecursionError):
            cause = "This is not JSON. Put each dialogue on one line."
            problems.append(UnreadableFile(cause, location=location))
            continue
        match whole:
            case {"turns": [_, *_] as turns} if all(isinstance(turn, dict) for turn in turns):
                shared = {field: _as_cell(whole.get(field)) for field in ("id", "outcome")}
                for at, turn in enumerate(turns, 1):
                    cells = {field: _as_cell(turn[field]) for field in COLUMNS if field in turn}
                    yield _Entry(location, cells | shared | {"turn": str(at)})
            case _:
                cause = 'Give an object with "id", "outcome" and a list of "turns".'
                problems.append(UnreadableFile(cause, location=location))


def _as_cell(value: object) -> str:
    return "" if value is None else storable(str(value)).strip()


def _log(name: str, entries: list[_Entry]) -> Log:
    turns: dict[float, Turn] = {}
    outcomes = set()
    entry = entries[0]
    try:
        if not name:
            raise BadCell("There is no id.")
        if len(entries) > MOST_TURNS:
            raise BadCell(f"The dialogue has over the limit of {MOST_TURNS} turns.")
        for entry in entries:
            number, turn = parse_number(entry.cells["turn"], whole=True), _turn(entry.cells)
            if turns.setdefault(number, turn) != turn:
                raise BadCell(f"The dialogue has another turn {number:g}.")
            outcomes.add(_choice(entry.cells, "outcome", _OUTCOMES))
        if min(turns) > 1 or any(b - a != 1 for a, b in pairwise(sorted(turns))):
            raise BadCell("The dialogue lacks a turn. Number them from 1, with none left out.")
        if len(stated := [outcome for outcome in outcomes if outcome]) != 1:
            raise BadCell(f"The dialogue needs one outcome: {', '.join(Outcome)}.")
        if all(turn == Turn() for turn in turns.values()):
            raise BadCell('The turns hold no known field, such as "text" or "status".')
    except BadCell as error:
        raise UnreadableFile(str(error), location=entry.location) from None
    return Log(name, [turns[number] for number in sorted(turns)], stated[0])


def _turn(cells: Mapping[str, str]) -> Turn:
    reprompts = _number(cells, "reprompts", MOST_TURNS)
    return Turn(
        prompt=_text(cells, "prompt", LONGEST_TEXT),
        text=_text(cells, "text", LONGEST_TEXT),
        confidence=_number(cells, "confidence", 100),
        status=_choice(cells, "status", _STATUSES) or "",
        barge_in=_choice(cells, "barge_in", _YES_OR_NO),
        input_mode=_choice(cells, "input_mode", _INPUT_MODES) or "",
        reprompts=None if reprompts is None else int(reprompts),
        interpretation=_text(cells, "interpretation", LONGEST_LABEL),
        grammar=_text(cells, "grammar", LONGEST_LABEL),
        activity=_text(cells, "activity", LONGEST_LABEL),
        duration=_number(cells, "duration", LONGEST_SECONDS),
    )


def _text(cells: Mapping[str, str], field: str, longest: int) -> str:
    if len(text := cells.get(field, "")) > longest:
        raise BadCell(f"The {field} is over the limit of {longest:,} characters.")
    return text


def _number(cells: Mapping[str, str], field: str, most: int) -> float | None:
    if (text := cells.get(field, "")).casefold() in _NOT_LOGGED:
        return None
    value = parse_seconds(text) if field == "duration" else parse_number(text.removesuffix("%"))
    if not 0 <= value <= most:
        raise BadCell(f"The {field} {quoted(text)} is not between 0 and {most:,}.")
    return value


def _choice(cells: Mapping[str, str], field: str, choices: Mapping[str, T]) -> T | None:
    if (text := cells.get(field, "")).casefold() in _NOT_LOGGED:
        return None
    letters = re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", text).casefold())
    for name, value in choices.items():
        if letters == name.replace("_", ""):
            return value
    raise BadCell(f"The {field} {quoted(text)} is none of: {', '.join(choices)}.")


def _from_percent(turn: Turn) -> Turn:
    return turn if turn.confidence is None else replace(turn, confidence=turn.confidence / 100)
