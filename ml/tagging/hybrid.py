"""How a tag's detectors combine (Brunello et al., "A combined approach to the analysis of speech
conversations in a contact center domain", section 6.5): a phrase or a model firing is enough.

Departure: for something forbidden a false alarm accuses an agent, so a model must be far surer.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from ml.assessment import Hit
from ml.patterns.matcher import Matches
from ml.patterns.tags import Tag


class Detector(StrEnum):
    # The tag's own wording: its phrases, regexes and examples.
    PATTERN = "pattern"
    LOGISTIC = "logistic"
    J48S = "j48s"
    TAABLM = "taablm"
    HYBRID = "hybrid"

    @property
    def uses_patterns(self) -> bool:
        return self in (Detector.PATTERN, Detector.HYBRID)


LEARNED = (Detector.TAABLM, Detector.LOGISTIC, Detector.J48S)


@dataclass(frozen=True, slots=True)
class Detections:
    """What was found in one call, and which tags were looked for."""

    hits: tuple[Hit, ...] = ()
    tags: frozenset[str] = frozenset()
    # The same for TAABLM on its own, from which the dialogue score is worked out.
    taablm_hits: tuple[Hit, ...] = ()
    taablm_tags: frozenset[str] = frozenset()
    signals: Mapping[str, float] = field(default_factory=dict)
    # Uncertain hits, and by tag, why finding nothing proves nothing. Both come from the reader.
    suspects: tuple[Hit, ...] = ()
    doubts: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def by_patterns(cls, matches: Matches, tags: Sequence[Tag]) -> Self:
        return cls(matches.hits, frozenset(tag.key for tag in tags if tag.phrases or tag.regexes))
