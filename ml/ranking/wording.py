"""Features in the plain words of a queue row, and of the page that shows a model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ml.assessment import Findings
from ml.dialogue import Speaker
from ml.patterns import tags
from ml.patterns.heads import FAULTS, HEADS, UNSOLVED
from ml.ranking.features import TAABLM_SCORE, Feature, FeatureKind
from ml.ranking.ranker import Ranker, Term
from ml.ranking.reading import SIGNS
from ml.reader.detection import SIGNAL_PREFIX, THRESHOLDS
from ml.rubric.form import Criterion, Rubric, walk
from ml.rubric.metrics import METRICS
from ml.rubric.rules import Compare, Found, parse_rule, parts
from ml.rubric.verdicts import NOT_HEARD

READER_SIGNALS = {
    SIGNAL_PREFIX + key: f"{head.speaker} {head.title[0].lower()}{head.title[1:]}"
    for key, head in HEADS.items()
} | {SIGNAL_PREFIX + UNSOLVED: "the problem was left unsolved"}


class Said(NamedTuple):
    text: str
    # The same for features that tell of one thing.
    subject: str


@dataclass(frozen=True, slots=True)
class Call:
    rubric: Rubric
    findings: Findings
    values: Mapping[Feature, float]
    # What the ranker compares each feature with. A reason may be that a value is under this.
    typical: Mapping[Feature, float]

    def describe(self, feature: Feature) -> Said | None:
        """Put a feature into words, or return None where it would make no sense as a reason."""
        value = self.values.get(feature, 0)
        low = value < self.typical.get(feature, 0)
        match feature.kind:
            case FeatureKind.ANSWER:
                return self.failure(self.rubric.criterion(feature.key)) if value else None
            case FeatureKind.METRIC:
                return _metric(feature.key, value, low)
            case FeatureKind.TAG:
                tag = self.rubric.tag(feature.key)
                return None if low and tag.kind == tags.TagKind.FORBIDDEN else _tag(tag, value, low)
            case FeatureKind.PHRASE:
                return Said(_phrase(feature, said=not low), feature.key)
            case FeatureKind.SIGNAL:
                return self._signal(feature.key, low)
            case FeatureKind.SCORE:
                return self._weakest_section() if feature == TAABLM_SCORE else None

    def failure(self, criterion: Criterion) -> Said:
        """Put a failed criterion into words.

        It says what happened where that is known, since "did not swear: no" is hard to read.
        """
        answer = self.findings.answers[criterion.key]
        for key, value in self.findings.metrics.items():
            if key in METRICS and METRICS[key].describe(value) == answer.note:
                return Said(answer.note, _subject(key))
        title, named = _in_sentence(criterion.title), names_in(criterion.rule)
        subject = min(named) if len(named) == 1 else title
        option = criterion.option(answer.value) or criterion.worst
        if criterion.failure and answer.value == criterion.worst.key:
            return Said(criterion.failure, subject)
        if answer.note:
            note = _in_sentence(option.title) if answer.note == NOT_HEARD else answer.note
            return Said(with_answer(title, note), subject)
        for hit in self.findings.hits:
            if hit.tag in named and hit.spans[0] in answer.evidence:
                return _tag(self.rubric.tag(hit.tag), 1, low=False)
        return Said(with_answer(title, _in_sentence(option.title)), subject)

    def _signal(self, key: str, low: bool) -> Said | None:
        """Put a sentence model's signal into words, or return None if it is no cause for concern.

        A signal's key is its tag's key, and then what was measured.
        """
        if sign := SIGNS.get(key):
            # Faint signs move the risk, but a reason must be one that a listener can find.
            key = SIGNAL_PREFIX + sign.head
            is_heard = self.findings.signals[key] >= THRESHOLDS[tags.TagKind.NEUTRAL].possible
            if low != (sign.weight < 0) or low == is_heard:
                return None
        if key in READER_SIGNALS:
            # Under the key of the rubric's tag for it, so that it joins that tag's failed answer.
            head = key.removeprefix(SIGNAL_PREFIX)
            # A centre's own tag may name no head, and yet be the same deed.
            own = (tag for tag in self.rubric.tags if tag.head == head)
            alike = (
                t for t in self.rubric.tags if _doing(t).lower() == READER_SIGNALS[key].lower()
            )
            subject = next((tag.key for tag in chain(own, alike)), head)
            text = f"{'little sign' if low else 'signs'} that {READER_SIGNALS[key]}"
            return None if low and head in FAULTS else Said(text, subject)
        tag, measure = _tag_and_measure(key, self.rubric)
        if tag is None:
            return None
        # A group's title is a topic, such as "Engagement", and no deed that could be a reason.
        if any(other.parent == tag.key for other in self.rubric.tags):
            return None
        if measure.startswith("poor"):
            return None if low else Said(f"{_doing(tag)}: poorly put", tag.key)
        if low and tag.kind == tags.TagKind.FORBIDDEN:
            return None
        when = f" {measure}" if measure == "towards the end" else ""
        return Said(f"{'little sign' if low else 'signs'} that {_doing(tag)}{when}", tag.key)

    def _weakest_section(self) -> Said:
        sections = self.findings.taablm_sections
        nodes = [node for node in walk(self.rubric.children) if node.key in sections]
        if not nodes:
            return Said("reads as a weak call", TAABLM_SCORE.key)
        weakest = max(nodes, key=lambda node: node.weight * (100 - sections[node.key]))
        return Said(f"weak on {_in_sentence(weakest.title)}", weakest.key)


def subject_of_failure(criterion: Criterion, rubric: Rubric, findings: Findings) -> str:
    """The subject of whichever reason tells of this failed criterion."""
    return Call(rubric, findings, {}, {}).failure(criterion).subject


@lru_cache(maxsize=1000)
def names_in(rule: str) -> frozenset[str]:
    """The tags and metrics that a rule looks at."""
    named = parts(parse_rule(rule)) if rule else ()
    return frozenset(part.key for part in named if isinstance(part, Found | Compare))


def feature_list(ranker: Ranker, rubric: Rubric) -> list[tuple[str, float]]:
    """Each term, and how far it moves the log-odds of a bad call from its lowest to its highest."""
    rows = [(_name(t, rubric), t.weight * (t.high - t.low)) for t in ranker.terms]
    return sorted(rows, key=lambda row: -abs(row[1]))


def _name(term: Term, rubric: Rubric) -> str:
    kind, key, _ = term.feature
    if kind == FeatureKind.PHRASE:
        return _phrase(term.feature, said=True)
    titles = {
        FeatureKind.ANSWER: {c.key: f"failed: {_in_sentence(c.title)}" for c in rubric.criteria},
        FeatureKind.TAG: {tag.key: f"times that {_doing(tag)}" for tag in rubric.tags},
        FeatureKind.METRIC: {key: _in_sentence(metric.title) for key, metric in METRICS.items()},
        FeatureKind.SIGNAL: {key: f"signs that {text}" for key, text in READER_SIGNALS.items()}
        | {k: f"hints that {READER_SIGNALS[SIGNAL_PREFIX + s.head]}" for k, s in SIGNS.items()},
    }
    name = titles.get(kind, {}).get(key, key)
    tag, measure = _tag_and_measure(key, rubric)
    if kind == FeatureKind.SIGNAL and tag:
        name = f"{tag.title}: {measure}"
    if term.threshold is not None:
        return f"{name} over {term.threshold:.4g}"
    return name if kind == FeatureKind.ANSWER else f"{name}, from {term.low:.4g} to {term.high:.4g}"


def _tag_and_measure(signal: str, rubric: Rubric) -> tuple[tags.Tag | None, str]:
    key, _, measure = signal.rpartition(": ")
    return next((tag for tag in rubric.tags if tag.key == key), None), measure


def _metric(key: str, value: float, low: bool) -> Said | None:
    # That a call had little dead air is nothing to listen for, whatever it goes with.
    if key not in METRICS or (low and (not value or _subject(key) != key)):
        return None
    is_yes_or_no = key in ("cut_off", "warm_transfer", "cold_transfer")
    text = METRICS[key].noun if is_yes_or_no else METRICS[key].describe(value)
    return Said(f"only {text}" if low else text, _subject(key))


def _subject(metric: str) -> str:
    if metric.endswith(("_silence", "_dead_air")):
        return "a silence"
    return "a hold" if metric.endswith("_hold") else metric


def _tag(tag: tags.Tag, count: float, low: bool) -> Said:
    if low:
        return Said(f"{_doing(tag)}: {'seldom' if count else 'not'} heard", tag.key)
    return Said(_doing(tag) + (f" ({count:.0f} times)" if count > 1 else ""), tag.key)


def _doing(tag: tags.Tag) -> str:
    title = _in_sentence(tag.title)
    return title if tag.speaker == "either" else f"{tag.speaker} {title}"


def _phrase(feature: Feature, said: bool) -> str:
    words = " ".join(w.capitalize() if w.split("'")[0] == "i" else w for w in feature.key.split())
    if feature.speaker == Speaker.UNKNOWN:
        return f'{"someone" if said else "nobody"} said "{words}"'
    return f'{feature.speaker} {"said" if said else "never said"} "{words}"'


def with_answer(title: str, answer: str) -> str:
    """A criterion's title and its answer, such as "Gave their name: no" or "Was it solved? No"."""
    if title.endswith("?"):
        return f"{title} {answer[:1].upper()}{answer[1:]}"
    return f"{title}: {answer}"


def _in_sentence(title: str) -> str:
    """The title with its first letter in lower case, unless it starts with a word like "PIN"."""
    return title if title[1:2].isupper() else title[0].lower() + title[1:]
