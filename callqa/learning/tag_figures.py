"""How well the reader's tags were found in calls, by the reader and their detectors together.

Training measures a detector on lone sentences, which the reader cannot read. So these figures
compare people's labels with the hits that were stored when each call was last scored.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from callqa.learning.gate import is_held_out
from callqa.reviews.models import Prefill
from callqa.rubrics.models import RubricVersion
from callqa.tags.models import Sentence
from callqa.tags.palette import labellable
from ml.patterns.tags import Tag, lineage

# The newest, which bounds the page's time however long the history.
MAX_SENTENCES = 3000


@dataclass
class InCalls:
    # Of the hits whose sentences are all labelled. The reader's hit is a whole turn.
    hits: int = 0
    right: int = 0
    # Of the sentences that are labelled with the tag.
    sentences: int = 0
    found: int = 0

    @property
    def precision(self) -> float | None:
        return self.right / self.hits if self.hits else None

    @property
    def recall(self) -> float | None:
        return self.found / self.sentences if self.sentences else None

    def add(self, hits: Collection[frozenset[int]], has_tag: Mapping[int, bool]) -> None:
        """Count one call, from each hit's utterances and the labels by utterance."""
        checked = [hit for hit in hits if hit.issubset(has_tag)]
        tagged = {utterance for utterance, has_it in has_tag.items() if has_it}
        self.hits += len(checked)
        self.right += sum(not tagged.isdisjoint(hit) for hit in checked)
        self.sentences += len(tagged)
        self.found += len(tagged & set().union(*hits))


def readers_tags(tags: Sequence[Tag]) -> set[str]:
    """The keys of the tags that have a head, and of the tags above them."""
    parents = {tag.key: tag.parent for tag in tags}
    return _with_parents((tag.key for tag in tags if tag.head), parents)


def figures_in_calls(tags: Sequence[Tag]) -> dict[str, InCalls]:
    """By key, for each of `readers_tags` that the labels of held-out calls can measure."""
    labels, parents = _held_out_labels(), {tag.key: tag.parent for tag in tags}
    read = Prefill.objects.filter(call__in=labels, is_current=True, call__reading__doubt="")
    forms = list(read.filter(awaits_reading=False).values_list("call", "version", "hits"))
    measured = {}
    for pk, version in RubricVersion.objects.in_bulk({pk for _, pk, _ in forms}).items():
        # A call that was scored before a tag was edited says nothing of the tag as it is now.
        edited = (tag.key for tag in tags if tag not in version.rubric.tags)
        measured[pk] = readers_tags(tags) - _with_parents(edited, parents)
    choosable = {tag.key for tag in labellable(tags)}
    figures: dict[str, InCalls] = defaultdict(InCalls)
    for call, pk, stored_hits in forms:
        hits, has_tag = defaultdict(set), defaultdict[str, dict[int, bool]](dict)
        for found, _, spans in stored_hits:
            for key in lineage(found, parents):
                hits[key].add(frozenset(utterance for utterance, _, _ in spans))
        for utterance, given, known in labels[call]:
            present = _with_parents(given, parents)
            # Nobody labels a tag that only groups others. It is known once they all are.
            unknown = _with_parents(choosable.difference(known), parents).difference(known)
            for key in parents.keys() - unknown:
                has_tag[key][utterance] = key in present
        for key in measured[pk]:
            figures[key].add(hits[key], has_tag[key])
    return {key: own for key, own in figures.items() if own.hits or own.sentences}


def _with_parents(keys: Iterable[str], parents: Mapping[str, str | None]) -> set[str]:
    return {above for key in keys for above in lineage(key, parents)}


def _held_out_labels() -> dict[int, list[tuple[int, list[str], list[str]]]]:
    """By call: each labelled utterance's id, its tags, and the tags that were considered."""
    newest = Sentence.objects.exclude(utterance=None).order_by("-settled_at")[:MAX_SENTENCES]
    rows = newest.values_list("utterance__call", "utterance", "tags", "known")
    labels = defaultdict(list)
    for call, utterance, tags, known in rows:
        if is_held_out(call):
            labels[call].append((utterance, list(tags), known))
    return labels
