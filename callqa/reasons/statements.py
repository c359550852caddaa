"""What each call's summary quotes as its reason, as text and as a vector."""

from collections.abc import Collection, Iterable

import numpy as np

from callqa.accounts.models import Centre
from callqa.calls.models import Source, Utterance
from callqa.summaries.models import Summary
from ml.reasons.clustering import Vectors
from ml.reasons.naming import Statement
from ml.text.encoder import (
    ENGLISH,
    MULTILINGUAL,
    SentenceEncoder,
    base_language,
    encoder_named,
)


def current_encoder() -> SentenceEncoder:
    """One for all calls, since the vectors of two encoders cannot be compared."""
    languages = {Centre.current().language}
    languages.update(Source.objects.exclude(language="").values_list("language", flat=True))
    return encoder_named(ENGLISH if languages == {"en"} else MULTILINGUAL)


def statements_of(ids: Collection[int]) -> dict[int, Statement]:
    """By call id, for the calls in which a reason is stated."""
    summaries = Summary.objects.filter(call__in=ids).values_list(
        "call", "quotes", "call__language", "call__caller__phone_key"
    )
    wanted = [line for _, quotes, _, _ in summaries for line, _, _ in quotes.get("reason", ())]
    texts = dict(Utterance.objects.filter(pk__in=wanted).values_list("pk", "text"))
    statements = {}
    for pk, quotes, language, phone_key in summaries:
        said = (texts.get(line, "")[start:end] for line, start, end in quotes.get("reason", ()))
        if text := " ".join(said).strip():
            statements[pk] = Statement(text, language or "en", phone_key or pk)
    return statements


def encode_calls(ids: Collection[int], encoder: SentenceEncoder) -> dict[int, bytes]:
    """The vectors to store, by call id."""
    texts = {
        pk: said.text
        for pk, said in statements_of(ids).items()
        # To the English encoder, all calls in another language look alike.
        if encoder.name != ENGLISH or base_language(said.language) == "en"
    }
    vectors = encoder.encode(list(texts.values())) if texts else ()
    return {pk: vector.tobytes() for pk, vector in zip(texts, vectors, strict=True)}


def stacked(stored: Iterable[bytes | memoryview | None]) -> Vectors:
    rows = [np.frombuffer(each, np.float16) for each in stored if each]
    return np.array(rows, np.float32, ndmin=2)[: len(rows)]
