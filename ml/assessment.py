"""What `ml.assess.assess` finds out about a call."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from ml.dialogue import Span

YES = "yes"
NO = "no"
NOT_APPLICABLE = "na"
UNSURE = "unsure"
# The detector of a hit that covers a whole turn, and does not say which sentence it was.
READER = "reader"


class Method(StrEnum):
    RULE = "rule"
    TAABLM = "taablm"
    JUDGE = "judge"
    PERSON = "person"


@dataclass(frozen=True, slots=True)
class Hit:
    """One place where a tag was found. It has several spans if it runs over utterances."""

    tag: str
    spans: tuple[Span, ...]
    detector: str = "pattern"
    confidence: float = 1.0
    # TAABLM judged the sentence to be a bad one of its kind.
    poor: bool = False
    # The words that mattered most to a model, whose `spans` are whole utterances.
    key_words: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    """An option's key, `na` or `unsure`, and what it rests on."""

    value: str
    method: Method
    confidence: float | None = None
    evidence: tuple[Span, ...] = ()
    # The seconds that were searched in vain, or that were measured (a silence).
    stretch: tuple[float, float] | None = None
    # A few plain words ("not heard", "11 s of silence"). Never a quotation from the call.
    note: str = ""
    # Within the evidence, the words that mattered most to a model.
    key_words: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Reason:
    """One thing that raised a call's risk, in plain words. Never a quotation from the call."""

    text: str
    weight: float
    # The same for any wording of one thing, such as one silence.
    subject: str = ""


@dataclass(frozen=True, slots=True)
class Findings:
    """All that is known about a call before it is ranked. Scores run from 0 to 100."""

    answers: Mapping[str, Answer]
    hits: tuple[Hit, ...]
    # Only the metrics that could be measured; `ml.rubric.metrics` names and describes them.
    metrics: Mapping[str, float]
    # Over decided answers, however little they cover, and leaving out TAABLM's.
    question_score: float | None
    taablm_score: float | None = None
    taablm_sections: Mapping[str, float] = field(default_factory=dict)
    # Numbers that sum up what the sentence models saw, for the ranker, keyed by plain words.
    signals: Mapping[str, float] = field(default_factory=dict)
    # Hits that are too uncertain to count, and that make an answer `unsure`.
    suspects: tuple[Hit, ...] = ()
    # The reader's own estimate that the call is a bad one, once it has read it.
    p_bad: float | None = None


@dataclass(frozen=True, slots=True)
class Risk:
    """How likely a call is to be worth hearing, from 0 to 1. It never grades a person."""

    value: float | None
    p_bad: float | None = None
    reasons: tuple[Reason, ...] = ()


@dataclass(frozen=True, slots=True)
class Assessment:
    findings: Findings
    # The automatic score: none if decided answers cover under half of the weight.
    score: float | None
    coverage: float
    suspected_auto_fails: tuple[str, ...]
    risk: Risk
    # Why this is no conversation to score ("voicemail", "too short"), or empty if it is one.
    unscorable: str = ""
    # Each hit's tag is the key of its alert.
    alerts: tuple[Hit, ...] = ()
    # The rubric relies on the reader, which has yet to read the call, so there is no score.
    awaits_reading: bool = False
