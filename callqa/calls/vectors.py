"""Sentence vectors, encoded once for each call and then read from the database."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from callqa.calls.models import Call, Encoding, Utterance

if TYPE_CHECKING:
    from ml.text.encoder import SentenceEncoder

Vectors = NDArray[np.float16]


def vectors_of(
    calls: Sequence[Call], rows: Mapping[int, Sequence[Utterance]], encoder: "SentenceEncoder"
) -> dict[int, Vectors]:
    """Each call's sentence vectors by call id, encoding those that are not stored yet.

    `rows` has all of each call's utterances, by call id. The result has a row for each of them.
    """
    spoken = [call for call in calls if rows[call.pk]]
    stored = Encoding.objects.filter(call__in=spoken, encoder=encoder.name)
    found = {
        pk: np.frombuffer(data, np.float16).reshape(len(rows[pk]), -1)
        for pk, data in stored.values_list("call", "vectors")
    }
    if missing := [call for call in spoken if call.pk not in found]:
        encoded = encoder.encode([row.text for call in missing for row in rows[call.pk]])
        ends = np.cumsum([len(rows[call.pk]) for call in missing])
        found |= zip((call.pk for call in missing), np.split(encoded, ends[:-1]), strict=True)
        _keep(missing, found, encoder.name)
    return found


@transaction.atomic
def _keep(calls: Sequence[Call], vectors: Mapping[int, Vectors], encoder: str) -> None:
    # A call that was masked or corrected meanwhile must not get the old text's vectors back.
    now = Call.objects.select_for_update().filter(pk__in=[c.pk for c in calls]).order_by("pk")
    revisions = dict(now.values_list("pk", "revision"))
    Encoding.objects.bulk_create(
        (
            Encoding(call=call, encoder=encoder, vectors=vectors[call.pk].tobytes())
            for call in calls
            if revisions.get(call.pk) == call.revision
        ),
        update_conflicts=True,
        unique_fields=["call"],
        update_fields=["encoder", "vectors"],
    )
