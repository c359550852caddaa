"""How well a judge agrees with people, and when its answers may enter the automatic score."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean

from ml.rubric.form import Criterion
from ml.sampling.agreement import LEAST_AGREEMENT, MOST_MISSED_OR_FALSE, Agreement

LEAST_REVIEWS = 20
AGREEMENT_TO_ENTER = 0.85
# For a check. A judge that guesses agrees 17 times in 20 about once in 800 checks.
LEAST_CHECKED, LEAST_OF_EACH = 16, 4
MOST_MISSED_OR_FALSE_IN_A_CHECK = 1 / 3


def shortfall(found: Agreement, *, is_trusted: bool = False) -> str:
    """What it still lacks, or nothing. Staying takes less than entering, so it does not flicker."""
    agreed = found.agreed
    if agreed is None or agreed.n < LEAST_REVIEWS:
        return f"It needs {LEAST_REVIEWS} blind reviews of calls that it answered."
    if agreed.value < (least := LEAST_AGREEMENT if is_trusted else AGREEMENT_TO_ENTER):
        return f"It must agree with blind reviewers {least:.0%} of the time."
    # Where failures are rare, passing every call would agree often enough.
    if found.missed_failures is None:
        return "Blind reviewers have failed too few calls on this to show that it finds failures."
    return _too_many_errors(found)


def contradiction(found: Agreement) -> str:
    """Why blind reviews withdraw a question that passed its check. Too few of them say nothing."""
    agreed = found.agreed
    if agreed and (agreed.value if agreed.n >= LEAST_REVIEWS else agreed.high) < LEAST_AGREEMENT:
        return f"It agrees with blind reviewers less than {LEAST_AGREEMENT:.0%} of the time."
    return _too_many_errors(found)


def _too_many_errors(found: Agreement) -> str:
    missed, false = found.missed_failures, found.false_alarms
    if missed is not None and missed.value > MOST_MISSED_OR_FALSE:
        return "It misses most of the failures that blind reviewers find."
    if false is not None and false.value > MOST_MISSED_OR_FALSE:
        return "Blind reviewers pass most of the calls that it fails."
    return ""


@dataclass(frozen=True, slots=True)
class Tally:
    """How a judge did on the answers that a person checked. They are no random sample."""

    answers: int
    agreed: int
    # The person's passes and failures, and how many of those failures the judge found.
    passes: int
    failures: int
    found: int
    # The judge's failures on calls that the person did not fail.
    false_alarms: int

    @property
    def has_examples(self) -> bool:
        return min(self.passes, self.failures) >= LEAST_OF_EACH


def tally(criterion: Criterion, pairs: Sequence[tuple[str, str]]) -> Tally:
    """Count pairs of the judge's and the person's answer. All but the best options are failures."""
    failures = {o.key for o in criterion.options if o.points < criterion.best.points}
    passes = {option.key for option in criterion.options} - failures
    return Tally(
        answers=len(pairs),
        agreed=sum(machine == human for machine, human in pairs),
        passes=sum(human in passes for _, human in pairs),
        failures=sum(human in failures for _, human in pairs),
        found=sum(machine in failures and human in failures for machine, human in pairs),
        false_alarms=sum(machine in failures and human not in failures for machine, human in pairs),
    )


def check_shortfall(counts: Tally) -> str:
    """Why a check does not let its question count, and what to try. Nothing if it does."""
    if counts.answers < LEAST_CHECKED:
        return f"It takes {LEAST_CHECKED} answers to tell. Check more calls."
    if not counts.has_examples:
        rare = "fail" if counts.failures < LEAST_OF_EACH else "pass"
        return (
            f"It takes {LEAST_OF_EACH} calls that {rare} to show that it can tell them apart."
            " Check more calls, or import some that do."
        )
    most = MOST_MISSED_OR_FALSE_IN_A_CHECK
    if (counts.failures - counts.found) / counts.failures > most:
        return "It misses too many failures. Say in the guidance or the plan what one looks like."
    if counts.false_alarms / (counts.found + counts.false_alarms) > most:
        return (
            "It raises too many false alarms. Say in the guidance what is acceptable, and when the"
            " question is N/A."
        )
    if counts.agreed / counts.answers < AGREEMENT_TO_ENTER:
        return (
            f"It must agree with {AGREEMENT_TO_ENTER:.0%} of the answers. Ask about one thing that"
            " can be heard in the call, in plain words, and with as few options as will do."
        )
    return ""


def macro_f1(right: Sequence[Hashable], given: Sequence[Hashable]) -> float:
    """Over the answers that are ever right, so `unsure` is a miss and no class of its own."""
    hits = Counter(one for one, other in zip(right, given, strict=True) if one == other)
    said = Counter(given)
    return fmean(2 * hits[one] / (count + said[one]) for one, count in Counter(right).items())
