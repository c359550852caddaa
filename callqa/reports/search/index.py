"""The full-text index: FTS5 on SQLite, a tsvector on PostgreSQL.

A call is one document. Each term begins with its speaker's letter, so that a search by speaker is
an ordinary search.
"""

import json
import time
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import BooleanField, OuterRef, QuerySet
from django.db.models.expressions import RawSQL

from callqa.calls.models import Call
from callqa.jobs.queue import enqueue
from callqa.reports.models import Document
from callqa.reports.search.words import Phrase, terms_of
from callqa.reviews.models import QueueEntry
from ml.dialogue import Speaker

Ids = RawSQL | QuerySet[Document, Any]

LETTERS = {Speaker.AGENT.value: "a", Speaker.CUSTOMER.value: "c"}
ANYONE_ELSE = "o"
# A term that no query holds, so that a phrase cannot run from one line into the next.
LINE_BREAK = " x "
# A tsvector holds a megabyte. This is some twelve hours of speech.
MOST_BYTES = 900_000
# With more hits than these, reading the newest calls fills a page sooner than fetching every hit.
# A phrase's hits cost more, since each one's text is read.
RARE_WORD_CALLS = 20_000
RARE_PHRASE_CALLS = 5000
# About a year's. With more hits than these, reading one agent's calls is quicker.
CALLS_OF_AN_AGENT = 5000
PAGES_AT_ONCE = 500
# The longest that a waiting SQLite writer sleeps before it tries again.
PAUSE_SECONDS = 0.1


def document_of(lines: Iterable[tuple[str, str]]) -> str:
    """The text to index for a transcript, made from each line's speaker and text."""
    said = (_spoken(LETTERS.get(who, ANYONE_ELSE), terms_of(text)) for who, text in lines)
    terms = LINE_BREAK.join(" ".join(line) for line in said if line)
    return terms.encode()[:MOST_BYTES].decode(errors="ignore").rstrip()


def _spoken(letter: str, terms: Sequence[str]) -> list[str]:
    return [letter + term for term in terms]


def index_call(call: Call, is_first: bool, **_: object) -> None:
    lines = list(call.utterances.values_list("pk", "speaker", "text"))
    terms = document_of(line[1:] for line in lines)
    if not is_first:
        outdated = Document.objects.filter(call=call)
        if _words(outdated.values_list("terms", flat=True).first() or "") != _words(terms):
            enqueue("reports.purge_index")
        outdated.delete()
    if lines:
        Document.objects.create(call=call, first_line_id=lines[0][0], terms=terms)


def _words(terms: str) -> list[str]:
    return [term[1:] for term in terms.split()]


def calls_saying(phrases: Sequence[Phrase], speaker: str = "", agent: int | None = None) -> Ids:
    """A subquery for `pk__in` of the calls that hold every phrase.

    The phrases' terms must be only letters and digits. If just one `agent`'s calls are wanted,
    others may be left out.
    """
    letters = [LETTERS[speaker]] if speaker else [*LETTERS.values(), ANYONE_ELSE]
    wanted = [[_spoken(letter, phrase) for letter in letters] for phrase in phrases]
    return _in_fts5(wanted) if connection.vendor == "sqlite" else _in_tsvector(wanted, agent)


def _in_fts5(wanted: list[list[list[str]]]) -> RawSQL:
    either = (" OR ".join(f'"{" ".join(terms)}"' for terms in ways) for ways in wanted)
    query = " AND ".join(f"({each})" for each in either)
    return RawSQL("SELECT rowid FROM reports_index WHERE reports_index MATCH %s", [query])


def _in_tsvector(wanted: list[list[list[str]]], agent: int | None) -> Ids:
    """A PostgreSQL subquery of the calls that hold every phrase.

    It fetches every hit of a rare search, and tries call after call for a common one. Left to
    choose between the two, PostgreSQL chooses wrongly.
    """
    either = (" | ".join("'" + "' & '".join(terms) + "'" for terms in ways) for ways in wanted)
    query = " & ".join(f"({each})" for each in either)
    hits = Document.objects.filter(_holds("vector @@ %s::tsquery", query))
    phrases = [[" ".join(terms) for terms in ways] for ways in wanted if len(ways[0]) > 1]
    for ways in phrases:
        # A tsvector forgets positions in a long call, so the order of words is checked on the text.
        found = " OR ".join(["strpos(' ' || terms || ' ', %s) > 0"] * len(ways))
        hits = hits.filter(_holds(found, *(f" {way} " for way in ways)))
    if not phrases:
        expected = json.loads(hits.explain(format="json"))[0]["Plan"]["Plan Rows"]
        is_rare = expected <= RARE_WORD_CALLS
        if is_rare and agent and expected > CALLS_OF_AN_AGENT:
            sql, values = (
                QueueEntry.objects.filter(agent=agent).values("pk").query.sql_with_params()
            )
            hits = hits.filter(_holds(f"call_id = ANY(ARRAY({sql}))", *values))
    elif is_rare := len(few := _with_pairs_of(phrases)) <= RARE_PHRASE_CALLS:
        hits = hits.filter(_holds("call_id = ANY(%s::bigint[])", few))
    if not is_rare:
        return hits.filter(call=OuterRef("pk")).values("call")[:1]
    sql, values = hits.values("call").query.sql_with_params()
    return RawSQL(f"SELECT unnest(ARRAY({sql}))", values)


def _holds(condition: str, *values: object) -> RawSQL:
    return RawSQL(condition, values, BooleanField())


def _with_pairs_of(phrases: list[list[str]]) -> list[int]:
    """The ids of calls that hold every pair of neighbouring words in the phrases, up to a limit.

    A rare phrase of common words would otherwise be looked for in the text of every call.
    """
    documents = Document.objects.all()
    for ways in phrases:
        has_pairs = " OR ".join(["reports_pairs_of(terms) @> reports_pairs_of(%s)"] * len(ways))
        documents = documents.filter(_holds(has_pairs, *ways))
    return list(documents.values_list("call", flat=True)[: RARE_PHRASE_CALLS + 1])


def purge() -> None:
    """Rewrite the index, in whose files both databases keep words that can no longer be found."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("REINDEX INDEX CONCURRENTLY reports_index")
            cursor.execute("REINDEX INDEX CONCURRENTLY reports_pairs")
            cursor.execute("VACUUM reports_document")
            return
        # FTS5's "optimize" in steps, so that others can write in between. A negative count starts
        # it, and a step that changes fewer than two rows had nothing left to do.
        merge = "INSERT INTO reports_index(reports_index, rank) VALUES ('merge', %s)"
        pages, changes = -PAGES_AT_ONCE, 2
        while changes >= 2:
            before = connection.connection.total_changes
            cursor.execute(merge, [pages])
            pages, changes = PAGES_AT_ONCE, connection.connection.total_changes - before
            time.sleep(PAUSE_SECONDS)
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
