"""A form laid out for a page: every section and criterion with its answer, evidence and points."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from callqa.calls.models import Utterance
from callqa.reviews.models import Dispute, MachineAnswer, Prefill, Review
from callqa.rubrics.clarity import looks_built_in
from ml.assessment import NOT_APPLICABLE, UNSURE
from ml.rubric.answers import JUDGE_IS_SILENT, NONE_FOUND
from ml.rubric.arithmetic import NodeScore, Score, score
from ml.rubric.form import AutoFail, Criterion, Rubric
from ml.rubric.verdicts import NOT_HEARD


def in_plain_words(note: str) -> str:
    """The machine's remark on an answer. "Not heard" could be taken for a call nobody played."""
    # The judge's own line on the page says whether it has answered by now.
    whole = {JUDGE_IS_SILENT: "", NONE_FOUND: "nothing was found against it"}
    return whole.get(note, note.replace(NOT_HEARD, "no such words were found"))


@dataclass(frozen=True)
class Cue:
    """A piece of evidence that the page can play and highlight."""

    utterance: Utterance
    start: int
    end: int
    is_struck: bool = False
    # The first and last character of each word that weighed most.
    key_words: list[list[int]] = field(default_factory=list)

    @property
    def words(self) -> str:
        return self.utterance.text[self.start : self.end]


@dataclass(frozen=True)
class Row:
    line: NodeScore
    depth: int
    # Sections have none of the rest but their TAABLM score.
    taablm_score: float | None = None
    criterion: Criterion | None = None
    value: str = UNSURE
    machine: MachineAnswer | None = None
    cues: list[Cue] = field(default_factory=list)
    disputes: list[Dispute] = field(default_factory=list)
    # An answer is disputed once, but a later review gives a new answer.
    is_disputed: bool = False
    is_hidden: bool = False
    is_auto_fail: bool = False

    @property
    def key(self) -> str:
        return self.line.node.key

    @property
    def choices(self) -> list[tuple[str, str, str]]:
        """Each answer's key, title and tone."""
        assert self.criterion
        tones = {self.criterion.best.key: "pass", self.criterion.worst.key: "fail"}
        options = [
            (o.key, o.title + " (scored)" * looks_built_in(o), tones.get(o.key, "part"))
            for o in self.criterion.options
        ]
        return [*options, (NOT_APPLICABLE, "N/A", "na")]

    @property
    def can_auto_fail(self) -> bool:
        return self.criterion is not None and self.criterion.auto_fail != AutoFail.NONE

    @property
    def can_be_contested(self) -> bool:
        return self.chosen[2] not in ("pass", "unsure") and not self.is_disputed

    @property
    def chosen(self) -> tuple[str, str, str]:
        return self._choice(self.value)

    @property
    def note(self) -> str:
        """The machine's remark. Why it was unsure is of no interest once a person has answered."""
        if self.machine is None or self.machine["value"] == UNSURE != self.value:
            return ""
        return in_plain_words(self.machine["note"])

    @property
    def overruled(self) -> str:
        """The title of the machine's answer, if it gave one and the person gave another."""
        if self.machine is None or self.machine["value"] in (self.value, UNSURE):
            return ""
        return self._choice(self.machine["value"])[1]

    def _choice(self, value: str) -> tuple[str, str, str]:
        return next((c for c in self.choices if c[0] == value), (UNSURE, "Unsure", "unsure"))


class Sheet:
    """A form by itself, with nothing of the machine's: what a calibration scorer fills in."""

    is_blind = True
    is_automatic = False
    label = "Draft"

    def __init__(self, rubric: Rubric, values: Mapping[str, str]) -> None:
        self.rubric, self._values = rubric, values
        self.score: Score = score(rubric, values, confirmed=not self.is_automatic)
        self.rows = list(self._rows(self.score.lines, depth=0))

    @property
    def value(self) -> float | None:
        return self.score.automatic if self.is_automatic else self.score.value

    @property
    def is_passed(self) -> bool:
        return self.value is not None and self.value >= self.rubric.pass_mark

    @property
    def only_just_fails(self) -> bool:
        """Whether the score could be taken for a pass once it is rounded."""
        return self.value is not None and 0 < self.rubric.pass_mark - self.value <= 0.5

    def _rows(self, lines: tuple[NodeScore, ...], depth: int) -> Iterator[Row]:
        for line in lines:
            key, row = line.node.key, Row(line, depth)
            if isinstance(line.node, Criterion):
                row = replace(
                    row,
                    criterion=line.node,
                    value=self._values.get(key, UNSURE),
                    is_hidden=key in self.score.hidden,
                    is_auto_fail=key in self.score.auto_fails,
                )
            yield self._annotated(row)
            yield from self._rows(line.children, depth + 1)

    def _annotated(self, row: Row) -> Row:
        return row


class CallSheet(Sheet):
    """A call's form as it stands, with the machine's answers, the evidence and any disputes."""

    def __init__(
        self,
        prefill: Prefill,
        review: Review | None,
        utterances: Mapping[int, Utterance],
        disputes: Sequence[Dispute] = (),
        *,
        is_editable: bool = False,
    ) -> None:
        self.prefill, self._utterances, self._disputes = prefill, utterances, disputes
        self._review_id = review.pk if review else None
        self._verdicts = list(review.evidence.all()) if review else []
        self.is_blind = bool(review and review.hides_machine)
        own = review.own_values if review else {}
        if review:
            values = review.form_with(own)
        else:
            values = prefill.starting_values if is_editable else prefill.values
        if review and review.is_submitted:
            self.label = "Reviewed"
        elif values == prefill.values and not (self.is_blind or own):
            self.label, self.is_automatic = "Automatic", True
        super().__init__(prefill.version.rubric, values)

    @property
    def value(self) -> float | None:
        return None if self.is_withheld else super().value

    @property
    def is_withheld(self) -> bool:
        """Whether the machine's answers are shown without the score that they would add up to."""
        return self.is_automatic and bool(self.prefill.awaits_reading or self.prefill.unscorable)

    def _annotated(self, row: Row) -> Row:
        if self.is_blind:
            return replace(row, cues=self._cues(row.key, None))
        machine = self.prefill.answers.get(row.key)
        disputes = [dispute for dispute in self._disputes if dispute.criterion == row.key]
        return replace(
            row,
            taablm_score=self.prefill.taablm_sections.get(row.key),
            machine=machine,
            cues=self._cues(row.key, machine),
            disputes=disputes,
            is_disputed=any(not d.decided_at or d.review_id == self._review_id for d in disputes),
        )

    def _cues(self, key: str, machine: MachineAnswer | None) -> list[Cue]:
        is_added = {v.utterance_id: v.is_added for v in self._verdicts if v.criterion == key}
        evidence, weighty = (machine["evidence"], machine["key_words"]) if machine else ([], [])
        cues = {}
        for pk, start, end in evidence:
            key_words = [stored[1:] for stored in weighty if stored[0] == pk]
            cues[pk] = Cue(self._utterances[pk], start, end, is_added.get(pk) is False, key_words)
        for pk in is_added.keys() - cues.keys():
            if is_added[pk]:
                cues[pk] = Cue(self._utterances[pk], 0, len(self._utterances[pk].text))
        return sorted(cues.values(), key=lambda cue: cue.utterance.position)
