"""A rubric as a YAML file."""

import re
from typing import Any

import yaml
from pydantic import ValidationError

from ml.errors import UnreadableFile
from ml.rubric.checks import Flaw, Route, check_rubric
from ml.rubric.form import Rubric

MAX_CHARACTERS = 500_000
# Each level of sections takes two levels of YAML.
MAX_DEPTH = 60
# Names, values and lists. The support rubric has 1,300.
MAX_VALUES = 50_000

# Both leave every value as text, so the answers "yes" and "no" do not become booleans. The one in C
# is many times as fast, and is missing only from a PyYAML that was built without libyaml.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_NOTHING = ("", "~", "null")
_TOO_DEEP = "The rubric nests too deep."


def read_rubric(text: str) -> Rubric:
    """Parse and check a rubric file's text.

    Raises `UnreadableFile`, naming the line and the part of the rubric that is wrong.
    """
    if len(text) > MAX_CHARACTERS:
        raise UnreadableFile(f"is too long for a rubric (over {MAX_CHARACTERS:,} characters)")
    lines: dict[Route, int] = {}
    fields = _plain(_document(_with_plain_spaces(text)), (), lines)
    try:
        return checked_rubric(fields)
    except Flaw as flaw:
        raise UnreadableFile(str(flaw), location=_location(flaw.path, fields, lines)) from flaw


def read_published(text: str) -> Rubric:
    """Parse a text that `read_rubric` once accepted, so that no later limit can refuse it."""
    try:
        document = yaml.compose(_with_plain_spaces(text), _LOADER)
    except yaml.YAMLError:  # The two loaders differ on odd text, and either may have accepted it.
        document = yaml.compose(_with_plain_spaces(text), yaml.BaseLoader)
    assert document
    return Rubric.model_validate(_plain(document, (), {}))


def checked_rubric(fields: Any) -> Rubric:
    """Build a rubric from dicts, lists and text, and check it.

    Raises the first `Flaw`, whether of one field or of the whole.
    """
    try:
        rubric = Rubric.model_validate(fields)
    except ValidationError as error:
        raise _first_flaw(error) from error
    check_rubric(rubric)
    return rubric


def write_rubric(rubric: Rubric) -> str:
    fields = rubric.model_dump(mode="json", exclude_defaults=True)
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=100)


def _with_plain_spaces(text: str) -> str:
    # Text pasted from a page or a document brings no-break spaces, which YAML takes for letters.
    return text.replace("\u00a0", " ")


def _document(text: str) -> yaml.MappingNode:
    try:
        depth = values = 0
        for event in yaml.parse(text, _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise UnreadableFile(_TOO_DEEP, location=_line(event.start_mark))
            values += isinstance(event, yaml.NodeEvent)
            if values > MAX_VALUES:
                raise UnreadableFile(f"is too large for a rubric (over {MAX_VALUES:,} values)")
            if isinstance(event, yaml.AliasEvent):
                cause = "A rubric cannot use YAML's aliases. Write the value out, or quote it."
                raise UnreadableFile(cause, location=_line(event.start_mark))
            if isinstance(event, yaml.ScalarEvent) and _NOT_TEXT.search(event.value):
                cause = "An escape here stands for no character. Type the character itself."
                raise UnreadableFile(cause, location=_line(event.start_mark))
        document = yaml.compose(text, _LOADER)
    except yaml.MarkedYAMLError as error:
        cause = f"This is not YAML ({error.problem}). Indent with spaces, and quote odd text."
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and can notice it first.
            cause = _TOO_DEEP
        raise UnreadableFile(cause, location=_line(error.problem_mark)) from error
    except UnreadableFile:
        raise
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # As from "\UFFFFFFFF".
        raise UnreadableFile("holds characters that are not text") from error
    if not isinstance(document, yaml.MappingNode):
        raise UnreadableFile('is not a rubric: it should have a "key", a "title" and "children"')
    return document


def _line(mark: Any) -> str:
    return f"line {mark.line + 1}"


def _plain(node: yaml.Node, path: Route, lines: dict[Route, int]) -> Any:
    """The node as dicts, lists and text, noting in `lines` where each part stands."""
    lines.setdefault(path, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*path, n), lines) for n, item in enumerate(node.value)]
    if isinstance(node, yaml.ScalarNode):
        if node.style == "|":
            filled = [n for n, line in enumerate(node.value.splitlines()) if line.strip()]
            lines.update({(*path, at): lines[path] + 1 + n for at, n in enumerate(filled)})
        return node.value
    fields = {}
    for key, value in node.value:
        if not isinstance(name := key.value, str):
            raise UnreadableFile("A field's name should be a word.", location=_line(key.start_mark))
        if (*path, name) in lines:
            raise UnreadableFile(f'"{name}" is given twice.', location=_line(key.start_mark))
        lines[*path, name] = key.start_mark.line + 1
        if not (isinstance(value, yaml.ScalarNode) and not value.style and value.value in _NOTHING):
            fields[name] = _plain(value, (*path, name), lines)
    return fields


def _first_flaw(error: ValidationError) -> Flaw:
    # A misspelt field is also a missing one, and the spelling is the better clue.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    path = tuple(step for step in problem["loc"] if step not in ("Section", "Criterion"))
    field = next((step for step in reversed(path) if isinstance(step, str)), "rubric")
    sentences = {
        "extra_forbidden": f'There is no field "{field}" here.',
        "missing": f'"{field}" is missing.',
        "string_pattern_mismatch": (
            f'"{field}" takes small letters, digits and "_", and starts with a letter.'
        ),
        "value_error": problem["msg"].removeprefix("Value error, "),
        "tuple_type": f'"{field}" should be a list.',
        "model_type": f'"{field}" should hold named fields, as in "key: value".',
        "string_type": f'"{field}" should be text. Put it in quotes.',
    }
    general = f'"{field}": {problem["msg"].replace("Tuple", "The list")}.'
    return Flaw(path, sentences.get(problem["type"], general))


def _location(path: Route, fields: Any, lines: dict[Route, int]) -> str:
    """Where a path leads in the file, such as "line 14 (greeting > agent_name)"."""
    keys = []
    line = 1
    for depth, step in enumerate(path, start=1):
        if path[:depth] not in lines:
            break
        line = lines[path[:depth]]
        fields = fields.get(step) if isinstance(fields, dict) else fields[step]
        if isinstance(fields, dict) and isinstance(fields.get("key"), str):
            keys.append(fields["key"][:64])
    return f"line {line} ({' > '.join(keys)})" if keys else f"line {line}"
