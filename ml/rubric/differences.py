"""What changed from one rubric to another, in the editor's words."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from ml.assessment import Method
from ml.patterns.heads import HEADS
from ml.patterns.tags import Position, Tag, Term
from ml.rubric.editing import Part, all_parts, parent_of, title_of
from ml.rubric.form import AutoFail, Criterion, Module, Rubric, Section, walk
from ml.rubric.rows import plain_number
from ml.rubric.sentences import in_words

METHODS = {
    Method.RULE: "A rule",
    Method.TAABLM: "A rule on the trained models",
    Method.JUDGE: "The judge",
    Method.PERSON: "A person",
}
AUTO_FAILS = {
    AutoFail.NONE: "No",
    AutoFail.SECTION: "Zeroes its section",
    AutoFail.FORM: "Zeroes the whole form",
}
NOUNS = {
    Rubric: "rubric",
    Section: "section",
    Criterion: "criterion",
    Tag: "tag",
    Module: "script",
    Term: "word list",
}


@dataclass(frozen=True, slots=True)
class Detail:
    """The lines of one setting that went, and those that came."""

    label: str
    removed: list[str]
    added: list[str]


@dataclass(frozen=True, slots=True)
class Change:
    what: Literal["added", "removed", "changed"]
    noun: str
    title: str
    details: list[Detail]


def differences(old: Rubric, new: Rubric) -> list[Change]:
    """The parts that were added, changed or removed between two rubrics.

    Parts are matched by key, so a renamed or moved criterion is still the same one.
    """
    before, after = all_parts(old), all_parts(new.model_copy(update={"key": old.key}))
    changes = []
    for name, part in after.items():
        noun, title = NOUNS[type(part)], title_of(part)
        if name not in before:
            shown = [d for d in _details({}, _settings(part, new)) if d.label != "Title"]
            changes.append(Change("added", noun, title, shown))
        elif details := _changed(before[name], part, old, new):
            changes.append(Change("changed", noun, title, details))
    gone = (part for name, part in before.items() if name not in after)
    return changes + [Change("removed", NOUNS[type(part)], title_of(part), []) for part in gone]


def _changed(was: Part, now: Part, old: Rubric, new: Rubric) -> list[Detail]:
    # Both sides are worded with the new titles, or renaming a tag would change every rule.
    names = old.model_copy(
        update={"tags": old.tags + new.tags, "modules": old.modules + new.modules}
    )
    details = _details(_settings(was, names), _settings(now, new))
    if isinstance(now, Section | Criterion):
        parents = (parent_of(old, now.key), parent_of(new, now.key))
        if parents[0] != parents[1]:
            sections = [_section_title(old, parents[0])], [_section_title(new, parents[1])]
            details.append(Detail("Moved", *sections))
    if isinstance(was, Rubric | Section) and isinstance(now, Rubric | Section):
        titles = {child.key: child.title for child in now.children}
        order = [child.key for child in was.children if child.key in titles]
        if order != (new_order := [key for key in titles if key in order]):
            lines = ([", ".join(titles[key] for key in keys)] for keys in (order, new_order))
            details.append(Detail("Order", *lines))
    return details


def _section_title(rubric: Rubric, key: str) -> str:
    return next((node.title for node in walk(rubric.children) if node.key == key), "The top level")


def _details(old: dict[str, list[str]], new: dict[str, list[str]]) -> list[Detail]:
    details = []
    for label in new | old:
        was, now = ([line for line in side.get(label, []) if line] for side in (old, new))
        if was != now:
            edits = [e for e in SequenceMatcher(None, was, now).get_opcodes() if e[0] != "equal"]
            removed = [line for _, start, end, _, _ in edits for line in was[start:end]]
            added = [line for _, _, _, start, end in edits for line in now[start:end]]
            details.append(Detail(label, removed, added))
    return details


def _settings(part: Part, rubric: Rubric) -> dict[str, list[str]]:
    if isinstance(part, Term):
        return {"Phrases": list(part.phrases)}
    tags = {tag.key: tag.title for tag in rubric.tags}
    settings = {"Title": [part.title]}
    match part:
        case Rubric():
            cap = part.critical_cap
            settings |= {
                "Language": [part.language],
                "Pass mark": [plain_number(part.pass_mark)],
                "Highest score after a critical failure": [
                    "" if cap is None else plain_number(cap)
                ],
            }
        case Section():
            settings |= {"Weight": [plain_number(part.weight)]}
        case Module():
            settings |= {"Steps": [" → ".join(tags[step] for step in part.steps)]}
        case Criterion():
            settings |= _criterion_settings(part, rubric)
        case Tag():
            quality = part.quality
            settings |= {
                "Description": [part.description],
                "Within": [tags.get(part.parent or "", "")],
                "Said by": [part.speaker],
                "Where": [where(part.position)],
                "Kind": [part.kind],
                "Found by the reader as": [HEADS[part.head].title if part.head else ""],
                "Raises an alert": ["yes" if part.alert else ""],
                "Well put": [quality.good if quality else ""],
                "Poorly put": [quality.bad if quality else ""],
                "Phrases": list(part.phrases),
                "Regexes": list(part.regexes),
                "Exceptions": list(part.unless),
                "Examples": list(part.examples),
                "Counterexamples": list(part.counterexamples),
                "Counts after “not”": ["yes" if part.despite_negation else ""],
            }
    return settings


def _criterion_settings(criterion: Criterion, rubric: Rubric) -> dict[str, list[str]]:
    options = [
        f"{option.title}: {plain_number(option.points)}"
        + (f", when {in_words(option.rule, rubric)}" if option.rule else "")
        for option in criterion.options
    ]
    auto_fail = auto_fail_titles(criterion, rubric)[criterion.auto_fail]
    return {
        "Guidance": [criterion.guidance],
        "A failure is called": [criterion.failure],
        "Weight": [plain_number(criterion.weight)],
        "Answers": options,
        "Auto-fail": ["" if criterion.auto_fail == AutoFail.NONE else auto_fail],
        "Severity": [criterion.severity],
        "Training": [criterion.training],
        "Asked only if": [condition_in_words(criterion, rubric)],
        "Answered by": [METHODS[criterion.method]],
        "Rule": [in_words(criterion.rule, rubric)],
        "N/A when": [in_words(criterion.na_when, rubric)],
        "Unsure when": [in_words(criterion.unsure_when, rubric)],
        "Plan": [f"{point.title}: {point.description}" for point in criterion.plan],
    }


def auto_fail_titles(criterion: Criterion, rubric: Rubric) -> dict[AutoFail, str]:
    if any(child.key == criterion.key for child in rubric.children):
        return AUTO_FAILS | {AutoFail.SECTION: "Zeroes the whole form, as it is in no section"}
    return AUTO_FAILS


def condition_in_words(criterion: Criterion, rubric: Rubric) -> str:
    if not criterion.condition:
        return ""
    earlier = rubric.criterion(criterion.condition.criterion)
    answers = (earlier.answer_titles[key] for key in criterion.condition.answers)
    return f"“{earlier.title}” is {' or '.join(answers)}"


def where(position: Position | None) -> str:
    if position is None:
        return "anywhere"
    limits = ((position.turns, "turns"), (position.seconds, "seconds"))
    amounts = [f"{plain_number(amount)} {unit}" for amount, unit in limits if amount]
    return f"the {position.edge} {' or '.join(amounts)}"
