"""Moments to hear together in a one-to-one: where a criterion was missed, and where it was met."""

from collections.abc import Sequence
from dataclasses import dataclass

from callqa.calls.models import Call, Utterance
from callqa.reviews.models import MachineAnswer, Prefill, QueueEntry
from callqa.reviews.sheet import in_plain_words
from ml.assessment import UNSURE
from ml.rubric.form import Criterion

CLIPS = 3


@dataclass(frozen=True)
class Clip:
    call: Call
    is_reviewed: bool
    note: str = ""
    line: Utterance | None = None
    stretch: tuple[float, float] | None = None


@dataclass(frozen=True)
class _Example:
    call: Call
    is_reviewed: bool
    # None where a reviewer answered otherwise, so that its evidence shows nothing.
    answer: MachineAnswer | None

    @property
    def merits(self) -> tuple[bool, bool, bool]:
        return self.is_reviewed, bool(self.answer and self.answer["evidence"]), self.call.has_audio


def missed_clips(calls: Sequence[int], criterion: Criterion) -> list[Clip]:
    """The most convincing: confirmed by a person, then with evidence, then with audio."""
    examples = _examples(calls, criterion, is_met=False)
    return [_clip(each) for each in sorted(examples, key=lambda e: e.merits, reverse=True)[:CLIPS]]


def good_clip(calls: Sequence[int], criterion: Criterion) -> Clip | None:
    examples = (each for each in _examples(calls, criterion, is_met=True) if each.answer)
    best = max(examples, key=lambda each: each.merits[::-1], default=None)
    return _clip(best) if best else None


def _examples(calls: Sequence[int], criterion: Criterion, *, is_met: bool) -> list[_Example]:
    prefills = Prefill.objects.filter(call__in=calls, is_current=True).defer("hits")
    examples = []
    for prefill in prefills.select_related("call__agent", "call__queue_entry").order_by("-call"):
        answer = prefill.answers.get(criterion.key)
        value = answer["value"] if answer else UNSURE
        agrees = value != UNSURE and is_met == (value == criterion.best.key)
        entry: QueueEntry = prefill.call.queue_entry
        examples.append(_Example(prefill.call, entry.is_reviewed, answer if agrees else None))
    return examples


def _clip(example: _Example) -> Clip:
    if (answer := example.answer) is None:
        return Clip(example.call, example.is_reviewed)
    lines = list(Utterance.objects.filter(pk__in=[span[0] for span in answer["evidence"]]))
    line = lines[0] if lines else None
    stretch = (answer["stretch"][0], answer["stretch"][1]) if answer["stretch"] else None
    if line and line.start is not None and not stretch:
        # Evidence that runs on over the next sentences is one turn, so the clip holds all of it.
        last = line
        for each in lines[1:]:
            last = each if each.position == last.position + 1 else last
        stretch = (max(0, line.start - 1), (last.end or last.start or line.start) + 1)
    return Clip(example.call, example.is_reviewed, in_plain_words(answer["note"]), line, stretch)
