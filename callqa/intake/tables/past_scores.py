"""Scores that people gave before CallQA, tied to their calls whichever comes first."""

from collections.abc import Collection
from pathlib import Path

from django.db import transaction
from django.db.models import Q

from callqa.calls.keys import keyed, name_key
from callqa.calls.models import Call, Key, PastScore
from callqa.intake.formats import without_suffixes
from callqa.intake.masking import masked_label
from callqa.intake.models import Import
from callqa.intake.results import ImportResult, Progress, in_chunks, with_progress
from callqa.pacing import with_pauses
from ml.tables import past_scores


def import_past_scores(batch: Import, path: Path, progress: Progress) -> ImportResult:
    read = past_scores.read_past_scores(path, zone=batch.zone, date_order=batch.order_of_dates)
    latest = {row.fingerprint: row for row in map(_row, read.records)}
    new = 0
    for chunk in with_pauses(in_chunks(with_progress(latest.values(), progress))):
        with transaction.atomic():
            known = PastScore.objects.filter(fingerprint__in=[row.fingerprint for row in chunk])
            scores = dict(known.values_list("fingerprint", "score"))
            rows = [row for row in chunk if scores.get(row.fingerprint) != row.score]
            keys = Key.objects.filter(digest__in=[k for r in rows for k in (r.id_key, r.file_key)])
            calls = dict(keys.order_by("pk").values_list("digest", "call"))
            for row in rows:
                row.call_id = calls.get(row.id_key) or calls.get(row.file_key)
            PastScore.objects.bulk_create(
                rows, update_conflicts=True, unique_fields=["fingerprint"], update_fields=["score"]
            )
        new += len(rows)
    return ImportResult("past score", len(read.records), new, read.problems, doubts=read.doubts)


def _row(score: past_scores.PastScore) -> PastScore:
    id_key, file_key = name_key(score.call_id), name_key(without_suffixes(score.file_name))
    day = score.reviewed_at and score.reviewed_at.date()
    return PastScore(
        fingerprint=keyed("past score", id_key or file_key, score.reviewer.casefold(), day),
        id_key=id_key,
        file_key=file_key,
        score=score.score,
        reviewer=masked_label(score.reviewer),
        reviewed_at=score.reviewed_at,
    )


def attach_past_scores(call: Call, keys: Collection[str]) -> None:
    # Asked by key alone: with `call=None` in the query, it would walk every score that waits.
    scores = PastScore.objects.filter(Q(id_key__in=keys) | Q(file_key__in=keys))
    if waiting := [pk for pk, owner in scores.values_list("pk", "call") if owner is None]:
        PastScore.objects.filter(pk__in=waiting).update(call=call)
