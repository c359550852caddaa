"""Several rubrics as one, for what they share: sentence labels, models and reports."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from ml.patterns.tags import Tag, Term
from ml.rubric.form import Criterion, Module, Rubric, Section

Part = TypeVar("Part", Criterion, Module, Tag, Term)


def combined(main: Rubric, others: Sequence[Rubric]) -> Rubric:
    """The main rubric with the others' criteria, modules, terms and tags added.

    A key means the same thing in every rubric, so the first wording of each is kept. The others'
    criteria carry no weight: the score stays the main rubric's.
    """
    for number, other in enumerate(others, start=1):
        # Word lists have no labels to share, and each rubric's phrases need their own.
        other = _with_term_prefix(other, f"rubric{number}_")
        criteria = _new(other.criteria, main.criteria)
        key = f"other_rubric_{number}"
        added = (
            [Section(key=key, title=other.title, weight=0, children=criteria)] if criteria else []
        )
        main = main.model_copy(
            update={
                "children": (*main.children, *added),
                "modules": main.modules + _new(other.modules, main.modules),
                "terms": main.terms + other.terms,
                "tags": main.tags + _new(other.tags, main.tags),
            }
        )
    return main


def with_borrowed_tag(rubric: Rubric, lender: Rubric, key: str) -> Rubric:
    """The rubric with a tag copied from `lender`, along with the word lists that it uses.

    The tag keeps its key, and so its labels and models.
    """
    own = {term.key: term for term in rubric.terms}
    if any(own.get(term.key, term) != term for term in lender.terms):
        lender = _with_term_prefix(lender, f"{key[:20]}_")
    tag = lender.tag(key)
    phrases = " ".join(tag.phrases + tag.unless)
    needed: list[Term] = []
    # A word list can use only those above it.
    for term in reversed(lender.terms):
        if f"{{{term.key}}}" in phrases:
            needed.insert(0, term)
            phrases += " ".join(term.phrases)
    if tag.parent not in {other.key for other in rubric.tags}:
        tag = tag.model_copy(update={"parent": None})
    terms, tags = rubric.terms + _new(needed, rubric.terms), rubric.tags + _new([tag], rubric.tags)
    return rubric.model_copy(update={"terms": terms, "tags": tags})


def _new(parts: Iterable[Part], known: Iterable[Part]) -> tuple[Part, ...]:
    keys = {part.key for part in known}
    return tuple(part for part in parts if part.key not in keys)


def _with_term_prefix(rubric: Rubric, prefix: str) -> Rubric:
    slots = {f"{{{term.key}}}": f"{{{prefix}{term.key}}}" for term in rubric.terms}

    def renamed(phrases: Iterable[str]) -> tuple[str, ...]:
        return tuple(re.sub(r"\{\w+\}", lambda m: slots.get(m[0], m[0]), text) for text in phrases)

    terms = tuple(
        term.model_copy(update={"key": prefix + term.key, "phrases": renamed(term.phrases)})
        for term in rubric.terms
    )
    tags = tuple(
        tag.model_copy(update={"phrases": renamed(tag.phrases), "unless": renamed(tag.unless)})
        for tag in rubric.tags
    )
    return rubric.model_copy(update={"terms": terms, "tags": tags})
