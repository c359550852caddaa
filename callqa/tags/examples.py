"""Stored sentences as the models read them. For workers: encoding imports torch."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from callqa.calls.dialogues import dialogue_of, rows_of_calls
from callqa.calls.models import Call, Utterance
from callqa.calls.vectors import vectors_of
from callqa.tags.models import Sentence
from ml.dialogue import Speaker
from ml.tagging.examples import Example

if TYPE_CHECKING:
    from ml.text.encoder import SentenceEncoder

CALLS_AT_ONCE = 100


def count_labelled_since(time: datetime | None) -> int:
    """How many sentences got or changed their settled label after a time. With None, all."""
    return Sentence.objects.labelled_since(time).count()


def labelled_examples(encoder: "SentenceEncoder", limit: int | None = None) -> list[Example]:
    """Each labelled sentence once, with its settled label. Past the limit the oldest are left."""
    newest = Sentence.objects.order_by("-settled_at", "-pk")[:limit]
    sentences = sorted(newest, key=lambda sentence: sentence.pk)
    of_calls = {s.utterance_id: s for s in sentences if s.utterance_id}
    calls = Call.objects.filter(utterances__labelled__in=newest).distinct().order_by("pk")
    read = [
        (sentence, example)
        for utterance, example in sentences_of(list(calls), encoder)
        if (sentence := of_calls.get(utterance.pk))
    ]
    read += [(s, _from_file(s)) for s in sentences if not s.utterance_id]
    return [replace(example, tags=s.tags, known=frozenset(s.known)) for s, example in read]


def _from_file(sentence: Sentence) -> Example:
    return Example(
        sentence.text,
        Speaker(sentence.speaker),
        before=sentence.before,
        call=sentence.group and f"file/{sentence.group}",
        transcriber=sentence.transcriber,
    )


def sentences_of(
    calls: Sequence[Call], encoder: "SentenceEncoder"
) -> Iterator[tuple[Utterance, Example]]:
    """Every sentence of the calls, with the turn before it and their vectors, and no label."""
    from ml.tagging import detection

    for first in range(0, len(calls), CALLS_AT_ONCE):
        batch = calls[first : first + CALLS_AT_ONCE]
        rows = rows_of_calls(batch)
        vectors = vectors_of(batch, rows, encoder)
        for call in batch:
            lines = rows[call.pk]
            sentences = detection.sentences_of(dialogue_of(call, lines), vectors.get(call.pk))
            for line, sentence in zip(lines, sentences, strict=True):
                # Copies, so that one kept sentence does not keep its whole call in memory.
                example = replace(
                    sentence,
                    vector=copy(sentence.vector),
                    before_vector=copy(sentence.before_vector),
                    call=str(call.pk),
                    transcriber=call.transcriber,
                )
                yield line, example
