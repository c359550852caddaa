"""Redact a dialogue, a stretch that a reviewer chose, or a piece of free text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from ml.dialogue import RECORDED, SECOND_AGENT, Dialogue, Span, Speaker, Utterance
from ml.redaction.finders.addresses import find_addresses
from ml.redaction.finders.answers import find_answers
from ml.redaction.finders.codes import find_codes
from ml.redaction.finders.emails import find_emails
from ml.redaction.finders.names import find_names
from ml.redaction.finders.requests import IN_WORDS
from ml.redaction.finders.unheard import find_unheard
from ml.redaction.kinds import MASK, Kind
from ml.redaction.labels import find_labels
from ml.redaction.languages.translation import languages_in
from ml.redaction.lines import lines_of
from ml.redaction.masking import Finding, Redacted, apply_masks, whole_masks
from ml.redaction.numbers.finder import find_numbers
from ml.redaction.phrases import Force
from ml.redaction.repeats import find_read_backs, find_repeats, unusual_words
from ml.redaction.sentences import Sentence
from ml.redaction.tagger.finder import find_tagged

_MAX_PASSES = 12
_ANONYMOUS_VOICE = re.compile(
    r"(?i)(?:left|right|mono|voice|agent|customer|caller|client|speaker|spk|party|channel"
    rf"|{RECORDED}|{SECOND_AGENT})?[\W_]*\w?\w?"
)
_YES_OR_NO = re.compile(r"(?i)y|n|yes|no|true|false|[01]|n/?a|none|\W*")
_MOMENT_OR_ID = re.compile(
    r"\d{4}-\d\d-\d\d(?:[ T][\d:.,]{5,18} ?(?:Z|[+-][\d:]{2,5})?)?|1[2-9]\d{8}\.\d{1,8}"
    r"|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
)
# Asterisk ends a channel's name with a counter: "Local/201@from-queue-00000005;1".
_CHANNEL = re.compile(r"([A-Za-z]\w+/\S+)(-[\da-f]{8}(?:;\d)?)")
# With more digits it could be a phone number.
_SERIAL_NUMBER = re.compile(r"\d{1,8}")
_FEWEST_WORDS_OF_PROSE = 6  # The tagger knows sentences, and not the names of queues.
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W\d_]+")


def redact(dialogue: Dialogue, *, names: bool = False, tagger: bool = True) -> Redacted:
    """Mask everything sensitive. The utterances keep their number and order.

    The rules go first, and the tagger reads what they leave.
    """
    languages = languages_in(u.text for u in dialogue.utterances) | {dialogue.language[:2].lower()}

    def read(index: int, utterance: Utterance) -> list[Sentence]:
        return [Sentence(line) for line in lines_of(index, utterance, languages)]

    sentences = [read(*pair) for pair in enumerate(dialogue.utterances)]
    redacted = Redacted(dialogue, ())
    findings: list[Finding] = []
    # A mask can bring a label and a value closer, so look again until nothing more is found.
    for _ in range(_MAX_PASSES):
        every = [sentence for group in sentences for sentence in group]
        found = _find(redacted.dialogue, every, names)
        if tagger and not found:
            tagged = [*find_tagged(every, is_heard=any(u.words for u in dialogue.utterances))]
            found = _new(redacted.dialogue, _with_repeats(redacted.dialogue, every, tagged))
        found = found or _new(redacted.dialogue, find_unheard(redacted.dialogue, every, tagger))
        if not found:
            break
        findings += redacted.in_earlier_text(found)
        redacted = apply_masks(dialogue, findings)
        for index in {finding.span.utterance for finding in found}:
            sentences[index] = read(index, redacted.dialogue.utterances[index])
    return replace(redacted, dialogue=_with_safe_voices(redacted.dialogue, names))


def mask(dialogue: Dialogue, spans: Sequence[Span], kind: Kind = Kind.OTHER) -> Redacted:
    """Mask the given spans. `Redacted.shift` carries stored offsets across the change."""
    findings = []
    for span in spans:
        known = 0 <= span.utterance < len(dialogue.utterances)
        text = dialogue.utterances[span.utterance].text if known else ""
        chosen = text[span.start : span.end]
        if not (0 <= span.start < span.end <= len(text) and chosen.strip()):
            raise ValueError(f"{span} holds no text of the dialogue.")
        start = span.end - len(chosen.lstrip())
        trimmed = Span(span.utterance, start, start + len(chosen.strip()))
        findings.append(Finding(whole_masks(text, trimmed), kind))
    return apply_masks(dialogue, findings)


def redact_text(text: str, *, names: bool = False, tagger: bool = True) -> str:
    """Redact a comment or any other text outside a dialogue."""
    alone = Dialogue((Utterance(Speaker.UNKNOWN, text),))
    return redact(alone, names=names, tagger=tagger).dialogue.utterances[0].text


def redact_field(name: str, value: str, *, names: bool = False) -> str:
    """Redact a cell of a table, whose column's name says what it holds."""
    label = _BETWEEN_WORDS.sub(" ", name).strip()
    kind = _kind_of_column(label.lower())
    is_value = kind in IN_WORDS or any(map(str.isdecimal, value))
    if kind and is_value and not _YES_OR_NO.fullmatch(value):
        return kind.mask
    if _MOMENT_OR_ID.fullmatch(value) and not re.search(r"(?i)birth|dob|born|exp", name):
        return value
    if _SERIAL_NUMBER.fullmatch(value) and re.search(r"(?i)(?<!caller)(?<!called) id$", label):
        return value
    if channel := _CHANNEL.fullmatch(value):
        return redact_text(channel[1], tagger=False) + channel[2]
    label += " four" if re.search(r"(?i)last.?4$", name) else ""
    is_prose = len(value.split()) >= _FEWEST_WORDS_OF_PROSE
    labelled = redact_text(f"{label}: {value}", names=names, tagger=is_prose)
    _, colon, redacted = labelled.partition(": ")
    if not colon:
        return Kind.OTHER.mask
    # A duration of 1250 is no PIN, unless the column says that it is one.
    return value if redacted == Kind.NUMBER.mask and len(value) < 7 else redacted


@lru_cache(maxsize=1024)
def _kind_of_column(name: str) -> Kind | None:
    """What all of a cell is, if its column's name ends in a secret's: not "Address verified"."""
    name = re.sub(r"\b(?:addr|street|address line)$", "address", name)
    name = re.sub(r"\baccount$", "account number", name)
    for line in lines_of(0, Utterance(Speaker.UNKNOWN, name)):
        for label in find_labels(line):
            is_last = label.stop == len(line.words) and label.force is Force.NAMES
            if is_last and label.kind not in {Kind.NAME, Kind.NUMBER}:
                return label.kind
    return None


def _find(dialogue: Dialogue, sentences: Sequence[Sentence], names: bool) -> list[Finding]:
    found: list[Finding] = []
    for sentence in sentences:
        found += find_emails(sentence.line)
        found += find_addresses(sentence)
        found += find_names(sentence.line) if names else ()
    found += find_answers(sentences, IN_WORDS | {Kind.NAME} if names else IN_WORDS)
    found += find_codes(sentences, names=names)
    voices = {utterance.voice for utterance in dialogue.utterances} if names else set()
    people = [(voice, Kind.NAME) for voice in voices if not _ANONYMOUS_VOICE.fullmatch(voice)]
    found = _with_repeats(dialogue, sentences, found, people)
    return _new(dialogue, [*found, *find_numbers(sentences)])


def _with_repeats(
    dialogue: Dialogue,
    sentences: Sequence[Sentence],
    found: Sequence[Finding],
    known: Sequence[tuple[str, Kind]] = (),
) -> list[Finding]:
    """The findings, and wherever their words or those of `known` secrets are said again."""
    lines = [sentence.line for sentence in sentences]
    telling = [(each, unusual_words(each, _text(dialogue, each), lines)) for each in found]
    secrets = [*((said, finding.kind) for finding, said in telling), *known]
    return [*found, *find_read_backs(lines, telling), *find_repeats(lines, secrets)]


def _text(dialogue: Dialogue, finding: Finding) -> str:
    span = finding.span
    return dialogue.utterances[span.utterance].text[span.start : span.end]


def _new(dialogue: Dialogue, findings: Iterable[Finding]) -> list[Finding]:
    """The findings that are not masks already, in order."""
    return list(_joined(dialogue, (f for f in findings if not MASK.fullmatch(_text(dialogue, f)))))


def _joined(dialogue: Dialogue, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Join findings that overlap, and neighbours of one kind.

    One mask in place of several also hides how long the secret was.
    """
    last = None
    for finding in sorted(findings, key=lambda f: (f.span.utterance, f.span.start, -f.span.end)):
        span = finding.span
        if last and last.span.utterance == span.utterance:
            between = dialogue.utterances[span.utterance].text[last.span.end : span.start]
            is_neighbour = last.kind is finding.kind and not between.strip(" ,.-")
            if span.start < last.span.end or is_neighbour:
                last = Finding(replace(last.span, end=max(last.span.end, span.end)), last.kind)
                continue
        if last:
            yield last
        last = finding
    if last:
        yield last


def _with_safe_voices(dialogue: Dialogue, names: bool) -> Dialogue:
    """The dialogue with speaker labels that could identify someone replaced by "Party n".

    A chat export may label its speakers by phone number, e-mail address or name.
    """
    safe = {}
    for number, voice in enumerate(dict.fromkeys(u.voice for u in dialogue.utterances), 1):
        is_personal = names or "@" in voice or len(re.findall(r"[\d*]", voice)) >= 7
        if is_personal and not _ANONYMOUS_VOICE.fullmatch(voice):
            safe[voice] = f"Party {number}"
    if not safe:
        return dialogue
    utterances = (replace(u, voice=safe.get(u.voice, u.voice)) for u in dialogue.utterances)
    return replace(dialogue, utterances=tuple(utterances))
