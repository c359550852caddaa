"""The settled labels as CSV or JSON Lines, a sentence at a time, in the form that imports."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Case, F, OuterRef, Subquery, Value, When

from callqa.calls.models import Utterance
from callqa.tags.files.reading import NO_TAG
from callqa.tags.models import Sentence
from ml.dialogue import Speaker
from ml.patterns.limits import speaks
from ml.patterns.tags import Tag

FIELDS = ("id", "call", "speaker", "before", "text", "tags", "known", "transcriber")
BATCH = 500


def json_lines(tags: Sequence[Tag]) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False) + "\n" for record in _records(tags))


def csv_rows(tags: Sequence[Tag]) -> Iterator[Sequence[str]]:
    yield FIELDS
    for record in _records(tags):
        labels = (f"{key}:{quality}" if quality else key for key, quality in record["tags"].items())
        cells = record | {"tags": " ".join(labels) or NO_TAG, "known": " ".join(record["known"])}
        yield [" ".join(cells[field].split()) for field in FIELDS]


def _records(tags: Sequence[Tag]) -> Iterator[dict[str, Any]]:
    """Yield each labelled sentence as a record to export.

    It leaves out tags that the rubric has lost, or that are not for the line's present speaker.
    """
    valid = {speaker: {tag.key for tag in tags if speaks(speaker, tag)} for speaker in Speaker}
    for row in _rows():
        if row["utterance"]:
            row["speaker"], row["text"] = row["said_by"], row["said"]
            row["before"], row["group"] = row["turn_before"] or "", f"call-{row['call']}"
            row["transcriber"] = row["transcribed_by"]
        if known := [key for key in row["known"] if key in valid[row["speaker"]]]:
            labels = {key: row["tags"][key] for key in known if key in row["tags"]}
            row |= {"id": row["key"], "call": row["group"], "tags": labels, "known": known}
            yield {field: row[field] for field in FIELDS}


def _rows() -> Iterator[dict[str, Any]]:
    turns_before = Utterance.objects.filter(
        call=OuterRef("utterance__call"),
        position__lt=OuterRef("utterance__position"),
        speaker=OuterRef("other_party"),
        doubtful=False,
    ).order_by("-position")
    other_party = Case(
        When(utterance__speaker=Speaker.AGENT, then=Value(Speaker.CUSTOMER.value)),
        When(utterance__speaker=Speaker.CUSTOMER, then=Value(Speaker.AGENT.value)),
    )
    rows = Sentence.objects.annotate(other_party=other_party).values(
        *("pk", "key", "utterance", "text", "before", "speaker", "group", "transcriber"),
        *("tags", "known"),
        call=F("utterance__call"),
        said=F("utterance__text"),
        said_by=F("utterance__speaker"),
        transcribed_by=F("utterance__call__transcriber"),
        turn_before=Subquery(turns_before.values("text")[:1]),
    )
    # By key and not by cursor, so that a slow download holds nothing open in the database.
    last = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk")[:BATCH]):
        last = batch[-1]["pk"]
        yield from map(dict, batch)
