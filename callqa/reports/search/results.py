"""A page of calls, each with the lines that answer the search."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.paginator import Paginator

from callqa.accounts.models import User
from callqa.calls.models import Utterance
from callqa.reports.models import Fact
from callqa.reports.search.words import Phrase, phrases_in, pieces
from callqa.reports.selection import Selection

PAGE_SIZE = 25
LINES_SHOWN = 3
MOST_LISTED = 1000


@dataclass(frozen=True)
class Snippet:
    pk: int
    speaker: str
    start: float | None
    text: str
    phrases: list[Phrase]

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        return list(pieces(self.text, self.phrases))


@dataclass(frozen=True)
class Result:
    fact: Fact
    lines: list[Snippet]
    more_lines: int


class Search:
    def __init__(self, user: User, selection: Selection, page: str | None) -> None:
        ids = selection.calls_of(user).values_list("pk", flat=True)
        # Counting every call that ever said "thanks" would take long, and tell little.
        is_limited = bool(selection.q or not selection.since)
        newest = list(ids[: MOST_LISTED + 1]) if is_limited else []
        self.has_more = len(newest) > MOST_LISTED
        self.page = Paginator(newest[:MOST_LISTED] if is_limited else ids, PAGE_SIZE).get_page(page)
        shown = list(self.page)
        facts = Fact.objects.select_related("queue_entry__call", "agent", "team").in_bulk(shown)
        lines = _lines(shown, selection) if selection.phrases else defaultdict(list)
        self.results = [_result(facts[pk], lines[pk]) for pk in shown if pk in facts]


def _lines(calls: Sequence[int], selection: Selection) -> dict[int, list[Snippet]]:
    """The lines that hold any of the search's phrases, by call id.

    They are read from the transcript as it is now, never from the index.
    """
    rows = Utterance.objects.filter(call__in=calls)
    rows = rows.filter(speaker=selection.speaker) if selection.speaker else rows
    found, phrases = defaultdict(list), selection.phrases
    for call, pk, speaker, start, text in rows.values_list(
        "call", "pk", "speaker", "start", "text"
    ):
        if said := phrases_in(text, phrases):
            found[call].append(Snippet(pk, speaker, start, text, said))
    return found


def _result(fact: Fact, lines: list[Snippet]) -> Result:
    # Each phrase's first line before any other, so that a common word cannot crowd out a rare one.
    firsts = {phrase: line.pk for line in reversed(lines) for phrase in line.phrases}
    chosen = sorted(lines, key=lambda line: line.pk not in firsts.values())[:LINES_SHOWN]
    return Result(fact, sorted(chosen, key=lines.index), len(lines) - len(chosen))
