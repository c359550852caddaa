"""How many of the centre's own labels each tag has, and which tags need more."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count

from callqa.tags.agreement import Agreement, agreement_by_tag
from callqa.tags.models import Sentence
from ml.patterns.tags import Tag, lineage
from ml.tagging.examples import BAD, GOOD

ENOUGH_SENTENCES = 50
ENOUGH_OF_EACH_QUALITY = 15


@dataclass(frozen=True)
class Progress:
    tag: Tag
    sentences: int
    good: int
    bad: int
    agreement: Agreement

    @property
    def share(self) -> float:
        return min(self.sentences / ENOUGH_SENTENCES, 1)

    @property
    def need(self) -> str:
        """What is lacking, in words. Empty once there is enough."""
        if self.sentences < ENOUGH_SENTENCES:
            return f"{ENOUGH_SENTENCES - self.sentences} more"
        fewest, quality = min((self.bad, BAD), (self.good, GOOD))
        if self.tag.quality and fewest < ENOUGH_OF_EACH_QUALITY:
            return f"{ENOUGH_OF_EACH_QUALITY - fewest} more {quality}"
        return ""


def progress_by_tag(tags: Sequence[Tag]) -> dict[str, Progress]:
    parents = {tag.key: tag.parent for tag in tags}
    sentences: Counter[str] = Counter()
    qualities: Counter[tuple[str, str | None]] = Counter()
    # However many sentences there are, few combinations of tags occur.
    for labels, count in Sentence.objects.values_list("tags").annotate(Count("pk")):
        for key in {above for given in labels for above in lineage(given, parents)}:
            sentences[key] += count
            qualities[key, labels.get(key)] += count
    agreement = agreement_by_tag()
    return {
        tag.key: Progress(
            tag,
            sentences[tag.key],
            good=qualities[tag.key, GOOD],
            bad=qualities[tag.key, BAD],
            agreement=agreement.get(tag.key, Agreement()),
        )
        for tag in tags
    }
