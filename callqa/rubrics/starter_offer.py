"""The starter rubric, offered to an installation whose own rubrics do not use the reader."""

from dataclasses import dataclass

from callqa.rubrics.models import Series
from callqa.rubrics.scopes import versions_in_use
from ml.rubric.editing import fingerprint


@dataclass(frozen=True, slots=True)
class StarterOffer:
    # The main rubric, whose draft the starter would become.
    series: Series
    # The fingerprint of what it would replace.
    seen: str
    # The draft already uses the reader, and only needs publishing.
    is_drafted: bool


def starter_offer() -> StarterOffer | None:
    """The offer, or None if a rubric in use has a tag with a head."""
    if any(version.rubric.uses_reader for version in versions_in_use()):
        return None
    main = Series.main()
    working = main.working
    return StarterOffer(main, fingerprint(working, whole=True), working.uses_reader)
