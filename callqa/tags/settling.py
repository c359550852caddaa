"""What several labels of one sentence come to."""

from collections.abc import Sequence
from dataclasses import dataclass

from callqa.tags.models import Label

Tags = dict[str, str | None]


@dataclass(frozen=True)
class Settlement:
    tags: Tags
    known: list[str]
    # The tags on whose presence or quality the labels differ.
    disputed: list[str]


def settlement_of(labels: Sequence[Label]) -> Settlement:
    """What a sentence's labels settle on, tag by tag, among the labels that considered that tag.

    `labels` come oldest first. An admin's decision overrules the labels that came before it, and
    not those that come after.
    """
    tags: Tags = {}
    known, disputed = [], []
    for key in sorted({key for label in labels for key in label.known}):
        voices = [label for label in labels if key in label.known]
        decisions = [at for at, label in enumerate(voices) if label.origin == Label.Origin.DECISION]
        voices = voices[max(decisions, default=0) :]
        has_it = {key in label.tags for label in voices}
        if len(has_it) > 1:
            disputed.append(key)
            continue
        known.append(key)
        if True in has_it:
            qualities = {label.tags[key] for label in voices} - {None}
            if len(qualities) > 1:
                disputed.append(key)
            tags[key] = qualities.pop() if len(qualities) == 1 else None
    return Settlement(tags, known, disputed)
