"""What a file that was read gave."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from django.template.defaultfilters import pluralize

from callqa.calls.models import Call
from ml.errors import UnreadableFile

T = TypeVar("T")
# Few enough for one query's parameters, and for a transaction that keeps nobody waiting.
CHUNK = 400
MOST_LISTED = 1000

# Is told how many of a file's calls or rows are done, and of how many. Its first call comes before
# anything is stored.
Progress = Callable[[int, int], None]


class Interrupted(Exception):
    """Raised by a `Progress` to stop the import, which is no fault of the file's."""


@dataclass(frozen=True)
class ImportResult:
    noun: str
    count: int
    new: int
    problems: Sequence[UnreadableFile] = ()
    call: Call | None = None
    doubts: Sequence[str] = ()

    def summary(self) -> str:
        """The result in words, for example: 12 call records, 2 known already; 1 left out."""
        noun = "people" if self.noun == "person" and self.count != 1 else self.noun
        text = f"{self.count:,} {noun}{'' if noun == 'people' else pluralize(self.count)}"
        if known := self.count - self.new:
            text += f", {known:,} known already"
        if self.problems:
            text += f"; {len(self.problems):,} left out"
        if len(self.problems) > MOST_LISTED:
            text += f", of which the first {MOST_LISTED:,} are listed"
        return f"{text}."


def unwatched(done: int, total: int) -> None:
    pass


def with_progress(items: Collection[T], progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(done, len(items))
        yield item


def in_chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk
