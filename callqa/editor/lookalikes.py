"""The stored sentences that lie nearest to a tag's examples. Finding them is a worker's job."""

from callqa.calls.dialogues import dialogue_of, rows_of_calls
from callqa.calls.models import Call, Utterance
from callqa.calls.vectors import vectors_of
from callqa.editor.samples import SAMPLED_CALLS, SHOWN
from callqa.trained.loading import current_models
from ml.patterns.limits import within_limits
from ml.patterns.tags import Tag
from ml.tagging.likeness import likeness

NEAR_MISSES = 5


def find_lookalikes(tag: Tag) -> list[tuple[int, bool]] | None:
    """Utterance ids, the nearest first, each with whether it counts. None without models."""
    models = current_models().models.sentences
    if models is None:
        return None
    calls = list(Call.objects.latest_scored()[:SAMPLED_CALLS])
    rows = rows_of_calls(calls)
    nearest: dict[str, tuple[float, int, bool]] = {}
    for pk, vectors in vectors_of(calls, rows, models.encoder).items():
        [call] = (call for call in calls if call.pk == pk)
        nearness, counts = likeness(tag, vectors, models.encoder)
        for at in within_limits(dialogue_of(call, rows[pk]).utterances, tag):
            nearest[rows[pk][at].text] = (float(nearness[at]), rows[pk][at].pk, bool(counts[at]))
    ranked = [(pk, counts) for _, pk, counts in sorted(nearest.values(), reverse=True)]
    counted = [each for each in ranked if each[1]]
    # The weakest matches are where false alarms hide.
    counted[SHOWN // 2 : max(SHOWN // 2, len(counted) - SHOWN // 2)] = []
    return counted + [each for each in ranked if not each[1]][:NEAR_MISSES]


def sentences_of(found: list[tuple[int, bool]]) -> list[tuple[Utterance, bool]]:
    """Load the utterances that a search found, each with whether it counts.

    They are read afresh, since a sentence may have been masked or erased since it was found.
    """
    rows = Utterance.objects.only("speaker", "text").in_bulk([pk for pk, _ in found])
    return [(rows[pk], counts) for pk, counts in found if pk in rows]
