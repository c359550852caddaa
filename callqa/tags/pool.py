"""The workbench's pool: recent calls' sentences, in the order in which labels help most."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from callqa.calls.models import Call, Encoding, Utterance
from callqa.rubrics.scopes import all_rubrics
from callqa.tags.examples import count_labelled_since, sentences_of
from callqa.tags.models import Filling, Offer, Sentence
from callqa.tags.palette import on_offer
from callqa.trained.loading import current_models
from callqa.trained.models import ModelKind, current
from ml.dialogue import Speaker
from ml.patterns.limits import speaks
from ml.patterns.tags import Tag
from ml.tagging.examples import Example
from ml.tagging.selection import NEAR_DUPLICATE, next_to_label

if TYPE_CHECKING:
    from ml.tagging.callai import SentenceModels
    from ml.text.encoder import SentenceEncoder

SIZE = 300
LOW = 100
LABELS_BETWEEN_FILLINGS = 100
RECENT_CALLS = 500
MAX_SENTENCES = 20_000
# The pool holds no near-duplicate of this many of the latest labelled sentences.
REMEMBERED_LABELS = 10_000
# For this long a skipped sentence stays out, and a second opinion waits for someone to give it.
KEEP_OFFERS = timedelta(days=14)


def is_stale() -> bool:
    filling, newest_call = Filling.objects.first(), _newest_call()
    if filling is None:
        return newest_call is not None
    version = current(ModelKind.SENTENCES)
    if filling.model != (version and version.number):
        return True
    has_new_calls = newest_call != filling.newest_call
    if (filling.has_more or has_new_calls) and _waiting().count() < LOW:
        return True
    if has_new_calls and timezone.now() - filling.at > timedelta(days=1):
        return True
    return count_labelled_since(filling.at) >= LABELS_BETWEEN_FILLINGS


def _newest_call() -> int | None:
    return Call.objects.latest_scored().values_list("pk", flat=True).first()


def _waiting() -> QuerySet[Offer]:
    return Offer.objects.filter(state=Offer.State.OPEN, annotator=None, is_second=False)


def fill_pool(progress: Callable[[float], None] = lambda share: None) -> None:
    """Put a fresh order in place of what nobody has been dealt yet."""
    from ml.text.encoder import encoder_for

    filling = Filling(pk=1, at=timezone.now(), newest_call=_newest_call())
    rubric, loaded = all_rubrics(), current_models()
    models, filling.model = loaded.models.sentences, loaded.versions.get(ModelKind.SENTENCES)
    encoder = models.encoder if models else encoder_for(rubric.language)
    Offer.objects.filter(changed_at__lt=filling.at - KEEP_OFFERS).delete()

    candidates = dict(islice(_candidates(rubric.tags, encoder, progress), MAX_SENTENCES))
    vectors = {pk: s.vector for pk, s in candidates.items() if s.vector is not None}
    chosen: list[int] = []
    if vectors:
        spent = _spent()
        earlier = list(_stored_vectors(spent - vectors.keys(), encoder))
        probabilities = _probabilities(models, rubric.tags, list(candidates.values()), len(earlier))
        done = [pk in spent for pk in vectors] + [True] * len(earlier)
        rows = next_to_label(np.array([*vectors.values(), *earlier]), probabilities, done, SIZE)
        ids = list(vectors)
        chosen = [ids[row] for row in rows]
    filling.has_more = len(chosen) == SIZE
    _replace_waiting(chosen, vectors, filling)


def _candidates(
    tags: tuple[Tag, ...], encoder: "SentenceEncoder", progress: Callable[[float], None]
) -> Iterator[tuple[int, Example]]:
    speakers = {speaker for speaker in Speaker if on_offer(tags, speaker)}
    calls = list(Call.objects.latest_scored()[:RECENT_CALLS])
    shares = {call.pk: 0.8 * done / len(calls) for done, call in enumerate(calls)}
    for utterance, sentence in sentences_of(calls, encoder):
        progress(shares[utterance.call_id])
        if sentence.speaker in speakers and not utterance.doubtful:
            yield utterance.pk, sentence


def _spent() -> set[int]:
    """The utterances that are labelled, skipped, or in someone's hand."""
    labelled = Sentence.objects.exclude(utterance=None).order_by("-pk")[:REMEMBERED_LABELS]
    dealt = Offer.objects.exclude(annotator=None).exclude(state=Offer.State.LABELLED)
    return {
        *labelled.values_list("utterance", flat=True),
        *dealt.values_list("utterance", flat=True),
    }


def _stored_vectors(ids: set[int], encoder: "SentenceEncoder") -> Iterator[NDArray[np.float16]]:
    positions = defaultdict(list)
    for call, position in Utterance.objects.filter(pk__in=ids).values_list("call", "position"):
        positions[call].append(position)
    stored = Encoding.objects.filter(call__in=positions, encoder=encoder.name)
    for call, data in stored.values_list("call", "vectors").iterator(200):
        yield from np.frombuffer(data, np.float16).reshape(-1, encoder.dimensions)[positions[call]]


def _probabilities(
    models: "SentenceModels | None", tags: tuple[Tag, ...], sentences: list[Example], padding: int
) -> NDArray[np.floating] | None:
    """A column for each learned tag: NaN for another speaker's sentence, and in the padding."""
    found = models.predict(sentences).found if models else {}
    columns = [
        np.where([speaks(sentence.speaker, tag) for sentence in sentences], found[tag.key], np.nan)
        for tag in tags
        if tag.key in found
    ]
    if not columns:
        return None
    return np.pad(np.column_stack(columns), [(0, padding), (0, 0)], constant_values=np.nan)


@transaction.atomic
def _replace_waiting(
    chosen: list[int], vectors: dict[int, NDArray[np.floating]], filling: Filling
) -> None:
    _waiting().delete()
    # Annotators went on with the old order, and calls may have gone, while this one was worked out.
    dealt = Offer.objects.filter(changed_at__gte=filling.at).values_list("utterance", flat=True)
    if chosen and (meanwhile := [vectors[pk] for pk in dealt if pk in vectors]):
        cosines = np.array([vectors[pk] for pk in chosen], "f") @ np.array(meanwhile, "f").T
        chosen = [pk for pk, row in zip(chosen, cosines, strict=True) if row.max() < NEAR_DUPLICATE]
    free = Utterance.objects.filter(pk__in=chosen, labelled=None, offers=None)
    Offer.objects.bulk_create(
        Offer(utterance_id=pk, rank=1 + chosen.index(pk))
        for pk in free.values_list("pk", flat=True)
    )
    filling.save()
