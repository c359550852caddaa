"""Which detector finds each tag, from the current models' report and an admin's choices."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.db import transaction

from callqa.jobs.queue import enqueue
from callqa.refusal import Refusal
from callqa.trained.models import DetectorChoice, ModelKind, current
from ml.patterns.tags import Tag
from ml.tagging.hybrid import Detector
from ml.tagging.report import Figures, Report, TagReport, read_report

TITLES = {
    Detector.LOGISTIC: "Logistic regression",
    Detector.J48S: "J48S tree",
    Detector.TAABLM: "TAABLM",
    Detector.HYBRID: "Hybrid",
}

# A version's files never change.
_read_report = lru_cache(maxsize=2)(read_report)


@dataclass(frozen=True)
class Detection:
    """How one tag is found. Without a report, no model has learned it."""

    tag: Tag
    report: TagReport | None
    override: Detector | None
    is_group: bool

    @property
    def has_wording(self) -> bool:
        return bool(self.tag.phrases or self.tag.regexes or self.tag.examples)

    @property
    def default(self) -> Detector:
        return self.report.detector(self.tag) if self.report else Detector.PATTERN

    @property
    def detector(self) -> Detector:
        return self.override or self.default

    @property
    def wording(self) -> str:
        """What the rubric finds the tag with, in words."""
        if not self.tag.examples:
            return "phrases and regexes"
        return "phrases and examples" if self.tag.phrases or self.tag.regexes else "examples"

    def title_of(self, detector: Detector) -> str:
        return TITLES.get(detector, self.wording.capitalize())

    @property
    def title(self) -> str:
        if self.detector == Detector.PATTERN and not self.has_wording:
            without = "The tags under it" if self.is_group else "None yet"
            return "The reader" if self.tag.head else without
        return self.title_of(self.detector) + (" + reader" if self.tag.head else "")

    def is_outdated(self, detector: Detector) -> bool:
        return self.report is not None and self.report.is_outdated(self.tag, detector)

    @property
    def has_changed(self) -> bool:
        return any(map(self.is_outdated, Detector))

    @property
    def figures(self) -> Figures | None:
        """Those of the detector in use, unless the tag has changed since they were measured."""
        if self.report is None or self.is_outdated(self.detector):
            return None
        return self.report.figures[self.detector]

    @property
    def choices(self) -> list[Detector]:
        """The detectors that an admin can choose: those that can find anything for this tag."""
        usable = (d for d in Detector if self.has_wording or d != Detector.PATTERN)
        return list(usable) if self.report else []


def current_report() -> Report | None:
    version = current(ModelKind.SENTENCES)
    return _read_report(version.folder) if version else None


def detection_by_tag(tags: Sequence[Tag]) -> dict[str, Detection]:
    report = current_report()
    learned = report.tags if report else {}
    choices = DetectorChoice.objects.filter(tag__in=learned)
    overrides = {choice.tag: Detector(choice.detector) for choice in choices}
    groups = {tag.parent for tag in tags}
    return {
        t.key: Detection(t, learned.get(t.key), overrides.get(t.key), t.key in groups) for t in tags
    }


@transaction.atomic
def choose_detector(tag: Tag, detector: str) -> None:
    """Set the detector for a tag, and queue a reassessment.

    An empty choice returns the tag to the default, which each training works out afresh.
    """
    if not detector:
        DetectorChoice.objects.filter(tag=tag.key).delete()
    elif detector in detection_by_tag([tag])[tag.key].choices:
        DetectorChoice.objects.update_or_create(tag=tag.key, defaults={"detector": detector})
    else:
        raise Refusal(f"That detector cannot find “{tag.title}” yet.")
    enqueue("scoring.reassess")
