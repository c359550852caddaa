"""What real calls hold, from a bounded sample of the newest."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from callqa.calls.dialogues import dialogue_of, rows_of_calls
from callqa.calls.models import Call, Source, Utterance
from callqa.judge.models import StoredReading
from callqa.judge.stored import StoredJudgements
from callqa.trained.loading import load_tuning
from callqa.trained.models import ModelKind, ModelVersion
from ml.assess import Assessor, Models
from ml.assessment import Hit
from ml.dialogue import Span
from ml.patterns.limits import within_limits
from ml.patterns.matcher import Matcher
from ml.patterns.tags import Tag, Term
from ml.rubric.form import Rubric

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
    more_quotes: int = 0
    # For a tag with a head: calls in which it is only in doubt, and the sentences behind that.
    unsure_calls: int = 0
    unsure_quotes: list[Quote] = field(default_factory=list)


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
    found.quotes, found.more_quotes = _commonest(quotes), max(len(quotes) - SHOWN, 0)
    return found


def search_with_reader(tag: Tag, rubric: Rubric) -> Search:
    """What a tag's head, phrases and regexes find together, in calls that have been read."""
    alone = rubric.model_copy(update={"tags": (tag.model_copy(update={"parent": None}),)})
    read = StoredReading.objects.order_by("-pk").values_list("pk", flat=True)[:SAMPLED_CALLS]
    calls = list(Call.objects.latest_scored().filter(pk__in=list(read)))
    rows, stored = rows_of_calls(calls, SAMPLED_SENTENCES), StoredJudgements(calls)
    # The sentence models are left out, since the web process must not import torch.
    tuned = ModelVersion.objects.filter(kind=ModelKind.READER, is_current=True).first()
    models, found = Models(tuning=load_tuning(tuned.folder) if tuned else None), Search()
    sure: dict[str, Quote] = {}
    unsure: dict[str, Quote] = {}
    deadline = time.monotonic() + SEARCH_SECONDS
    for call in calls:
        own = rows.get(call.pk, [])
        if time.monotonic() > deadline or not (reading := stored.reading_of(call, own)):
            continue
        assessor = Assessor(dialogue_of(call, own), models, None, {}, reading)
        result = assessor.facts(alone).tag_results[tag.key]
        found.calls += 1
        found.matching_calls += bool(result.hits)
        found.unsure_calls += bool(result.doubt and not result.hits)
        _count(result.hits, own, sure)
        _count(result.suspects, own, unsure)
    found.quotes, found.unsure_quotes = _commonest(sure), _commonest(unsure)
    found.more_quotes = max(len(sure) - SHOWN, 0)
    return found


def _count(hits: Sequence[Hit], rows: Sequence[Utterance], quotes: dict[str, Quote]) -> None:
    for index, span in {span.utterance: span for hit in hits for span in hit.spans}.items():
        quotes.setdefault(rows[index].text, _quote(rows[index], span)).times += 1


def _commonest(quotes: dict[str, Quote]) -> list[Quote]:
    return sorted(quotes.values(), key=lambda quote: -quote.times)[:SHOWN]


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
