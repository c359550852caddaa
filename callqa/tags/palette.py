"""The tags on offer for a speaker's sentence, in groups, each with its key on the keyboard."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_letters, ascii_lowercase

from ml.dialogue import Speaker
from ml.patterns.limits import speaks
from ml.patterns.tags import Tag, lineage


@dataclass(frozen=True)
class Choice:
    tag: Tag
    # Empty once the letters have run out.
    letter: str

    @property
    def title_parts(self) -> tuple[str, str, str]:
        """The title before, at and after its letter, which the page underlines."""
        title = self.tag.title
        found = self.letter and (
            re.search(rf"\b{self.letter}", title, re.I) or re.search(self.letter, title, re.I)
        )
        return (
            (title[: found.start()], found[0], title[found.end() :]) if found else (title, "", "")
        )


def labellable(tags: Sequence[Tag]) -> list[Tag]:
    """The tags that a person can choose: all but those that only group other tags.

    A sentence has a grouping tag by having one of the tags within it.
    """
    parents = {tag.parent for tag in tags}
    return [t for t in tags if t.key not in parents or t.phrases or t.regexes or t.quality]


def on_offer(tags: Sequence[Tag], speaker: str) -> list[Tag]:
    return [tag for tag in labellable(tags) if speaks(Speaker(speaker), tag)]


def groups_of(tags: Sequence[Tag], chosen: Sequence[Tag]) -> dict[str, list[Tag]]:
    """Some of a rubric's tags, under the titles of their topmost ancestors."""
    parents = {tag.key: tag.parent for tag in tags}
    titles = {tag.key: tag.title for tag in tags}
    groups: dict[str, list[Tag]] = {}
    for tag in chosen:
        top = lineage(tag.key, parents)[-1]
        loose = "Customer" if tag.speaker == "customer" else "Other"
        groups.setdefault(titles[top] if top in parents.values() else loose, []).append(tag)
    return dict(sorted(groups.items(), key=lambda group: group[0] == "Other"))


def palette_for(tags: Sequence[Tag], speaker: str) -> dict[str, list[Choice]]:
    offered = on_offer(tags, speaker)
    letters = _letters(offered)
    return {
        title: [Choice(tag, letters.get(tag.key, "")) for tag in group]
        for title, group in groups_of(tags, offered).items()
    }


def _letters(tags: Sequence[Tag]) -> dict[str, str]:
    """A distinct shortcut letter for each tag, by key.

    Every tag gets a try at a memorable letter before any falls back on a less memorable one.
    """

    def initials(tag: Tag) -> list[str]:
        return [word[0] for word in tag.title.lower().split() if len(word) > 3]

    def initials_of_its_key(tag: Tag) -> list[str]:
        words = tag.title.lower().split()
        return [word[0] for word in reversed(tag.key.split("_")) if word in words][:1]

    rounds: list[Callable[[Tag], Sequence[str]]] = [
        initials_of_its_key,
        initials,
        lambda tag: [letter for letter in tag.title.lower() if letter in ascii_lowercase],
        lambda tag: ascii_letters,
    ]
    letters: dict[str, str] = {}
    free = set(ascii_letters)
    for candidates in rounds:
        for tag in tags:
            letter = next((c for c in candidates(tag) if c in free), None)
            if letter and tag.key not in letters:
                letters[tag.key] = letter
                free.remove(letter)
    return letters
