"""What real calls hold, from a bounded sample of the newest."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from callqa.calls.dialogues import dialogue_of, rows_of_calls
from callqa.calls.models import Call, Source, Utterance
from ml.dialogue import Span
from ml.patterns.limits import within_limits
from ml.patterns.matcher import Matcher
from ml.patterns.tags import Tag, Term

SAMPLED_CALLS = 150
SAMPLED_SENTENCES = 6000
# However many phrases were typed, a search gives up on further calls after this long.
SEARCH_SECONDS = 1.5
SHOWN = 25
RECORDS = 2000
FIELDS_SHOWN = 50
VALUES_SHOWN = 30


@dataclass(slots=True)
class Quote:
    speaker: str
    before: str
    match: str
    after: str
    times: int = 0


@dataclass(slots=True)
class Search:
    calls: int = 0
    matching_calls: int = 0
    # Matches that do not count, being too early or too late in their call.
    misplaced: int = 0
    quotes: list[Quote] = field(default_factory=list)


def search(tag: Tag, terms: Sequence[Term]) -> Search:
    """The redacted sentences that a tag's phrases and regexes find, the commonest first."""
    matcher, found = Matcher([tag], terms), Search()
    calls = list(Call.objects.latest_scored()[:SAMPLED_CALLS])
    rows = rows_of_calls(calls, SAMPLED_SENTENCES)
    quotes: dict[str, Quote] = {}
    deadline = time.monotonic() + SEARCH_SECONDS
    for call in calls:
        if call.pk not in rows or time.monotonic() > deadline:
            continue
        utterances = dialogue_of(call, rows[call.pk]).utterances
        inside = set(within_limits(utterances, tag))
        spans = {hit.spans[0].utterance: hit.spans[0] for hit in matcher.find(utterances).hits}
        found.calls += 1
        found.matching_calls += not inside.isdisjoint(spans)
        found.misplaced += len(spans.keys() - inside)
        for index in sorted(spans.keys() & inside):
            row = rows[call.pk][index]
            quotes.setdefault(row.text, _quote(row, spans[index])).times += 1
    found.quotes = sorted(quotes.values(), key=lambda quote: -quote.times)[:SHOWN]
    return found


def _quote(row: Utterance, span: Span) -> Quote:
    text = row.text
    return Quote(row.speaker, text[: span.start], text[span.start : span.end], text[span.end :])


def field_values() -> dict[str, list[str]]:
    """The call records' fields, each with its commonest values."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for fields in Call.objects.latest_scored().values_list("fields", flat=True)[:RECORDS]:
        for name, value in fields.items():
            seen[name][value] += 1
    return {
        name: [value for value, _ in seen[name].most_common(VALUES_SHOWN)]
        for name in sorted(seen)[:FIELDS_SHOWN]
    }


def known_sites() -> set[str]:
    of_calls = Call.objects.latest_scored().values_list("site", flat=True)[:RECORDS]
    return {*of_calls, *Source.objects.values_list("site", flat=True)} - {""}
