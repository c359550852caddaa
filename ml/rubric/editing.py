"""Changes to a rubric. Each gives a new value, which `check_rubric` has yet to pass."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from enum import StrEnum

from ml.assessment import NOT_APPLICABLE, UNSURE
from ml.patterns.phrases import Slot
from ml.patterns.tags import Tag, Term
from ml.rubric.checks import Flaw, Route
from ml.rubric.form import Criterion, Module, Rubric, Section, walk
from ml.rubric.metrics import CUSTOMER_PAUSE_TAG, HOLD_TAG, METRICS, NEED_HOLD_TAG
from ml.rubric.rules import KEYWORDS, Compare, Found, parse_rule, parts

Entry = Section | Criterion
Part = Rubric | Section | Criterion | Tag | Module | Term
Entries = tuple[Entry, ...]

KEY_LENGTH = 40
_RESERVED = {
    *KEYWORDS,
    *METRICS,
    NOT_APPLICABLE,
    UNSURE,
    *(slot.strip("{}") for slot in Slot),
}


class Shelf(StrEnum):
    """Where a part is kept. Keys are unique within one."""

    RUBRIC = "rubric"
    FORM = "children"
    TAGS = "tags"
    MODULES = "modules"
    TERMS = "terms"


class Step(StrEnum):
    UP = "up"
    DOWN = "down"
    IN = "in"
    OUT = "out"


def shelf_of(part: Part) -> Shelf:
    shelves = {Rubric: Shelf.RUBRIC, Tag: Shelf.TAGS, Module: Shelf.MODULES, Term: Shelf.TERMS}
    return shelves.get(type(part), Shelf.FORM)


def title_of(part: Part) -> str:
    return f"{{{part.key}}}" if isinstance(part, Term) else part.title


def all_parts(rubric: Rubric) -> dict[tuple[Shelf, str], Part]:
    every: list[Part] = [rubric, *walk(rubric.children), *rubric.tags]
    every += [*rubric.modules, *rubric.terms]
    return {(shelf_of(part), part.key): part for part in every}


def fingerprint(part: Part, whole: bool = False) -> str:
    """A short hash of a part's content. Unless `whole`, the parts within it do not count."""
    inner = None if whole else {shelf.value for shelf in Shelf}
    return hashlib.sha256(part.model_dump_json(exclude=inner).encode()).hexdigest()[:16]


def new_key(title: str, taken: Collection[str]) -> str:
    letters = unicodedata.normalize("NFKD", title.casefold()).encode("ascii", "ignore").decode()
    stem = "_".join(re.findall(r"[a-z0-9]+", letters.replace("'", "")))[:KEY_LENGTH].strip("_")
    if not stem[:1].isalpha():
        stem = f"item_{stem}".strip("_")
    key, number = stem, 1
    while key in taken or key in _RESERVED:
        number += 1
        key = f"{stem}_{number}"
    return key


def with_part(rubric: Rubric, part: Part, parent: str = "") -> Rubric:
    """The rubric with this part in place of the one with the same key.

    If there is none, the part is added last: in the section `parent`, for a section or criterion.
    """
    if isinstance(part, Rubric):
        return part
    shelf = shelf_of(part)
    is_known = (shelf, part.key) in all_parts(rubric)
    if not isinstance(part, Section | Criterion):
        kept = [part if old.key == part.key else old for old in getattr(rubric, shelf)]
        return rubric.model_copy(update={shelf.value: tuple(kept if is_known else [*kept, part])})
    if not is_known:
        return _within(rubric, parent, lambda entries: (*entries, part))
    return _within(
        rubric,
        parent_of(rubric, part.key),
        lambda entries: tuple(part if old.key == part.key else old for old in entries),
    )


def without(rubric: Rubric, part: Part) -> Rubric:
    if isinstance(part, Section | Criterion):
        return _filled(_taken_out(rubric, part))
    shelf = shelf_of(part).value
    kept = tuple(old for old in getattr(rubric, shelf) if old.key != part.key)
    return rubric.model_copy(update={shelf: kept})


def stepped(rubric: Rubric, entry: Entry, step: Step) -> Rubric:
    """The rubric with an entry moved by one step.

    It goes up or down among its siblings, into the section beside it, or out of its own.
    """
    parent = parent_of(rubric, entry.key)
    siblings = _children(rubric, parent)
    at = siblings.index(entry)
    if step in (Step.UP, Step.DOWN):
        return _placed(rubric, entry, parent, max(at - 1, 0) if step == Step.UP else at + 1)
    if step == Step.OUT:
        if not parent:
            raise Flaw((), f"“{entry.title}” is in no section.")
        above = parent_of(rubric, parent)
        keys = [uncle.key for uncle in _children(rubric, above)]
        return _placed(rubric, entry, above, keys.index(parent) + bool(at))
    if at and isinstance(before := siblings[at - 1], Section):
        return _placed(rubric, entry, before.key, len(before.children))
    if at + 1 < len(siblings) and isinstance(siblings[at + 1], Section):
        return _placed(rubric, entry, siblings[at + 1].key, 0)
    raise Flaw((), f"There is no section beside “{entry.title}” to move it into.")


def placed_before(rubric: Rubric, entry: Entry, other: Entry) -> Rubric:
    if other in walk((entry,)):
        return rubric
    parent = parent_of(rubric, other.key)
    rest = [sibling for sibling in _children(rubric, parent) if sibling != entry]
    return _placed(rubric, entry, parent, rest.index(other))


def parent_of(rubric: Rubric, key: str) -> str:
    """The key of the section that holds an entry. Empty at the top."""
    sections = (node for node in walk(rubric.children) if isinstance(node, Section))
    return next((s.key for s in sections if any(child.key == key for child in s.children)), "")


def part_at(rubric: Rubric, path: Route) -> tuple[Part, Route]:
    """The innermost part on a flaw's path, and the rest of the path."""
    part: Part = rubric
    while len(path) > 1 and path[0] in tuple(Shelf):
        part, path = getattr(part, str(path[0]))[path[1]], path[2:]
    return part, path


def users_of(rubric: Rubric, part: Part) -> list[Part]:
    """The other parts that name this one, or something within it."""
    own = list(walk((part,))) if isinstance(part, Section | Criterion) else [part]
    names = {(shelf_of(each), each.key) for each in own}
    return [
        other
        for name, other in all_parts(rubric).items()
        if name not in names and not names.isdisjoint(_named_by(other))
    ]


def _named_by(part: Part) -> Iterator[tuple[Shelf, str]]:
    if isinstance(part, Module):
        yield from ((Shelf.TAGS, step) for step in part.steps)
    if isinstance(part, Tag) and part.parent:
        yield Shelf.TAGS, part.parent
    if isinstance(part, Tag | Term):
        phrases = " ".join(part.phrases + (part.unless if isinstance(part, Tag) else ()))
        yield from ((Shelf.TERMS, key) for key in re.findall(r"\{(\w+)\}", phrases))
    if not isinstance(part, Criterion):
        return
    if part.condition:
        yield Shelf.FORM, part.condition.criterion
    rules = (part.rule, part.na_when, part.unsure_when, *(option.rule for option in part.options))
    for inner in (inner for rule in rules if rule for inner in parts(parse_rule(rule))):
        match inner:
            case Found(key) | Compare("count", key):
                yield from ((Shelf.TAGS, key), (Shelf.MODULES, key))
            case Compare("metric", key) if key in NEED_HOLD_TAG:
                yield from ((Shelf.TAGS, HOLD_TAG), (Shelf.TAGS, CUSTOMER_PAUSE_TAG))


def _children(rubric: Rubric, parent: str) -> Entries:
    sections = (node for node in walk(rubric.children) if isinstance(node, Section))
    return next((s.children for s in sections if s.key == parent), rubric.children)


def _within(rubric: Rubric, parent: str, change: Callable[[Entries], Entries]) -> Rubric:
    def changed(entries: Entries, owner: str) -> Entries:
        if owner == parent:
            return change(entries)
        return tuple(
            entry.model_copy(update={"children": changed(entry.children, entry.key)})
            if isinstance(entry, Section)
            else entry
            for entry in entries
        )

    return rubric.model_copy(update={"children": changed(rubric.children, "")})


def _taken_out(rubric: Rubric, entry: Entry) -> Rubric:
    parent = parent_of(rubric, entry.key)
    return _within(rubric, parent, lambda entries: tuple(e for e in entries if e.key != entry.key))


def _placed(rubric: Rubric, entry: Entry, parent: str, at: int) -> Rubric:
    rest = _taken_out(rubric, entry)
    return _filled(_within(rest, parent, lambda entries: (*entries[:at], entry, *entries[at:])))


def _filled(rubric: Rubric) -> Rubric:
    if not rubric.children:
        raise Flaw((), "A rubric needs a criterion. Add another first.")
    for node in walk(rubric.children):
        if isinstance(node, Section) and not node.children:
            raise Flaw((), f"That would leave “{node.title}” empty. Add to it first, or delete it.")
    return rubric
