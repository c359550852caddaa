"""Put masks in place of spans: in the text and in the timed words."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, groupby

from ml.dialogue import Dialogue, Span, Utterance, Word
from ml.redaction.kinds import MASK, Kind
from ml.redaction.muting import Hidden, stretches_to_mute


@dataclass(frozen=True, slots=True, order=True)
class Finding:
    span: Span
    kind: Kind


# Words that become one, the offset of the first, and the findings that touch them.
_WordGroup = tuple[range, int, list[Finding]]


@dataclass(frozen=True, slots=True)
class Redacted:
    dialogue: Dialogue
    # Seconds to silence on every channel, in order and not overlapping.
    muted: tuple[tuple[float, float], ...]
    # What was masked, by utterance, in the offsets of the text as it was.
    findings: Mapping[int, Sequence[Finding]] = field(default_factory=dict)

    def shift(self, span: Span) -> Span:
        """Where a span of the earlier text now lies. One that cut into a mask covers it."""
        start, end = span.start, span.end
        for finding in self.findings.get(span.utterance, ()):
            old, length = finding.span, len(finding.kind.mask)
            if old.end <= span.start:
                start += length - (old.end - old.start)
            elif old.start < span.start:
                start -= span.start - old.start
            if old.end <= span.end:
                end += length - (old.end - old.start)
            elif old.start < span.end:
                end += length - (span.end - old.start)
        return Span(span.utterance, start, end)

    def in_earlier_text(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        """Findings in the masked text, in order, at the offsets that they had before masking."""
        for index, found in groupby(findings, key=lambda finding: finding.span.utterance):
            masks = self.findings.get(index, ())
            growth = [0, *accumulate(len(m.kind.mask) - m.span.end + m.span.start for m in masks)]
            ends = [mask.span.end + grown for mask, grown in zip(masks, growth[1:], strict=True)]
            for finding in found:
                start, end = (
                    offset - growth[bisect_right(ends, offset)]
                    for offset in (finding.span.start, finding.span.end)
                )
                yield Finding(Span(index, start, end), finding.kind)


def apply_masks(dialogue: Dialogue, findings: Iterable[Finding]) -> Redacted:
    by_utterance = _merge(findings)
    utterances = list(dialogue.utterances)
    hidden: list[Hidden] = []
    for index, found in by_utterance.items():
        utterance = utterances[index]
        words: tuple[Word, ...] = ()
        if utterance.words and " ".join(w.text for w in utterance.words) == utterance.text:
            groups = _word_groups(utterance, found)
            words = _mask_words(utterance, groups)
            hidden += [Hidden(index, inside[-1].kind, part) for part, _, inside in groups]
        else:
            has_last_word = not any(map(str.isalnum, utterance.text[found[-1].span.end :]))
            hidden.append(Hidden(index, found[-1].kind, None, has_last_word))
        utterances[index] = replace(utterance, text=_mask_text(utterance.text, found), words=words)
    muted = stretches_to_mute(dialogue, hidden)
    return Redacted(replace(dialogue, utterances=tuple(utterances)), muted, by_utterance)


def whole_masks(text: str, span: Span) -> Span:
    """The span, widened so that it cuts no earlier mask in two."""
    start, end = span.start, span.end
    for earlier in MASK.finditer(text):
        if earlier.start() < span.end and span.start < earlier.end():
            start, end = min(start, earlier.start()), max(end, earlier.end())
    return Span(span.utterance, start, end)


def _merge(findings: Iterable[Finding]) -> dict[int, list[Finding]]:
    """The findings by utterance, with overlapping ones merged under the kind that starts first."""
    merged: dict[int, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda f: (f.span.utterance, f.span.start, -f.span.end)):
        found = merged[finding.span.utterance]
        if found and finding.span.start < (last := found[-1]).span.end:
            end = max(last.span.end, finding.span.end)
            found[-1] = Finding(replace(last.span, end=end), last.kind)
        else:
            found.append(finding)
    return dict(merged)


def _mask_text(text: str, findings: Sequence[Finding], offset: int = 0) -> str:
    parts, position = [], 0
    for finding in findings:
        parts += [text[position : finding.span.start - offset], finding.kind.mask]
        position = finding.span.end - offset
    return "".join(parts) + text[position:]


def _word_groups(utterance: Utterance, findings: Sequence[Finding]) -> list[_WordGroup]:
    offsets = [0, *accumulate(len(word.text) + 1 for word in utterance.words)]
    groups: list[_WordGroup] = []
    for finding in findings:
        first = bisect_right(offsets, finding.span.start) - 1
        stop = bisect_left(offsets, finding.span.end + 1)
        inside: list[Finding] = []
        if groups and first < groups[-1][0].stop:
            earlier, _, inside = groups.pop()
            first = earlier.start
        inside.append(finding)
        groups.append((range(first, stop), offsets[first], inside))
    return groups


def _mask_words(utterance: Utterance, groups: Sequence[_WordGroup]) -> tuple[Word, ...]:
    masked: list[Word] = []
    done = 0
    for part, offset, inside in groups:
        said = utterance.words[part.start : part.stop]
        text = _mask_text(" ".join(word.text for word in said), inside, offset)
        start, end = min(word.start for word in said), max(word.end for word in said)
        masked += [*utterance.words[done : part.start], Word(text, start, end)]
        done = part.stop
    return (*masked, *utterance.words[done:])
