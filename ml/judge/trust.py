"""How well a judge agrees with people, and when its answers may enter the automatic score."""

from collections import Counter
from collections.abc import Hashable, Sequence
from statistics import fmean

from ml.sampling.agreement import LEAST_AGREEMENT, MOST_MISSED_OR_FALSE, Agreement

LEAST_REVIEWS = 20
AGREEMENT_TO_ENTER = 0.85


def shortfall(found: Agreement, *, is_trusted: bool = False) -> str:
    """What it still lacks, or nothing. Staying takes less than entering, so it does not flicker."""
    agreed, missed, false = found.agreed, found.missed_failures, found.false_alarms
    if agreed is None or agreed.n < LEAST_REVIEWS:
        return f"It needs {LEAST_REVIEWS} blind reviews of calls that it answered."
    if agreed.value < (least := LEAST_AGREEMENT if is_trusted else AGREEMENT_TO_ENTER):
        return f"It must agree with blind reviewers {least:.0%} of the time."
    # Where failures are rare, passing every call would agree often enough.
    if missed is None:
        return "Blind reviewers have failed too few calls on this to show that it finds failures."
    if missed.value > MOST_MISSED_OR_FALSE:
        return "It misses most of the failures that blind reviewers find."
    if false is not None and false.value > MOST_MISSED_OR_FALSE:
        return "Blind reviewers pass most of the calls that it fails."
    return ""


def macro_f1(right: Sequence[Hashable], given: Sequence[Hashable]) -> float:
    """Over the answers that are ever right, so `unsure` is a miss and no class of its own."""
    hits = Counter(one for one, other in zip(right, given, strict=True) if one == other)
    said = Counter(given)
    return fmean(2 * hits[one] / (count + said[one]) for one, count in Counter(right).items())
