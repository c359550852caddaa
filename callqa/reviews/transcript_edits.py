"""A reviewer's changes to a transcript. The call is assessed again, and their answers stay."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Case, Value, When

from callqa.accounts import audit
from callqa.accounts.models import Centre, User
from callqa.calls import lifecycle
from callqa.calls.dialogues import columns_of, dialogue_of
from callqa.calls.files import mute_later
from callqa.calls.models import Call, Encoding, Utterance
from callqa.refusal import Refusal
from callqa.reviews.holds import hold
from callqa.reviews.models import StoredSpan
from ml.dialogue import Span, Speaker
from ml.redaction.corrections import corrected
from ml.redaction.masking import Redacted
from ml.redaction.redact import mask, redact


@transaction.atomic
def swap_speakers(call: Call, by: User) -> None:
    hold(call, by)
    opposite = Case(
        When(speaker=Speaker.AGENT, then=Value(Speaker.CUSTOMER)), default=Value(Speaker.AGENT)
    )
    parties = call.utterances.filter(speaker__in=[Speaker.AGENT, Speaker.CUSTOMER])
    if not parties.update(speaker=opposite):
        raise Refusal("No speaker is known yet. Select a line and say who speaks it.")
    _assess_again(call, by, "swapped the speakers")


@transaction.atomic
def set_speaker(first: Utterance, last: Utterance, speaker: Speaker, by: User) -> None:
    """Give one utterance, or a stretch, to a speaker. `OTHER` takes it out of the scoring."""
    call = first.call
    hold(call, by)
    stretch = call.utterances.filter(position__range=sorted([first.position, last.position]))
    if first == last and first.speaker == Speaker.UNKNOWN and _names_one_voice(first, speaker):
        # The voices were told apart but their roles were not, so one line settles a whole voice.
        stretch = call.utterances.filter(voice=first.voice, speaker=Speaker.UNKNOWN)
    count = stretch.update(speaker=speaker)
    whose = "neither party" if speaker == Speaker.OTHER else f"the {speaker}"
    _assess_again(call, by, f"gave {count} line{'s' * (count != 1)} to {whose}")


def _names_one_voice(utterance: Utterance, speaker: Speaker) -> bool:
    other_voices = utterance.call.utterances.exclude(voice__in=[utterance.voice, ""])
    return speaker != Speaker.OTHER and bool(utterance.voice) and other_voices.exists()


@transaction.atomic
def correct_text(utterance: Utterance, text: str, by: User) -> None:
    call = utterance.call
    hold(call, by)
    rows = list(call.utterances.all())
    row, text = rows[utterance.position], " ".join(text.split())
    if text == row.text:
        return
    row.original_text = row.original_text or row.text
    redacted = _with_correction(call, rows, row.position, text)
    _store(call, rows, redacted, {row.position, *redacted.findings})
    # What this line lost was misheard, and no secret.
    masked = _masked_words(rows, redacted, redacted.findings.keys() - {row.position})
    action = f"corrected line {row.position + 1}"
    _assess_again(call, by, action, masks=bool(redacted.findings), masked=masked)


def as_stored(utterance: Utterance, text: str) -> str:
    """What a line would say after this correction and its masking."""
    call, position = utterance.call, utterance.position
    redacted = _with_correction(call, list(call.utterances.all()), position, text)
    return redacted.dialogue.utterances[position].text


def _with_correction(call: Call, rows: Sequence[Utterance], position: int, text: str) -> Redacted:
    dialogue = dialogue_of(call, rows)
    lines = list(dialogue.utterances)
    lines[position] = corrected(lines[position], text)
    # In its context, since the corrected words may be the answer to "what is your password?"
    return redact(replace(dialogue, utterances=tuple(lines)), names=Centre.current().masks_names)


@transaction.atomic
def mask_words(
    utterance: Utterance, start: int, end: int, by: User, last: Utterance | None = None
) -> None:
    """Remove what redaction missed, from text, evidence and audio, whoever has the call.

    `start` counts in the utterance, and `end` in the `last` one if the words run over several.
    """
    call = utterance.call
    call.lock()
    rows = list(call.utterances.all())
    first, final = utterance.position, (last or utterance).position
    spans = [
        Span(at, start if at == first else 0, end if at == final else len(rows[at].text))
        for at in range(first, final + 1)
    ]
    spans = [span for span in spans if rows[span.utterance].text[span.start : span.end].strip()]
    if not spans or end > len(rows[final].text):
        raise Refusal("Select the words to mask in the transcript first.")
    redacted = mask(dialogue_of(call, rows), spans)
    _store(call, rows, redacted, set(redacted.findings))
    masked = _masked_words(rows, redacted, redacted.findings)
    _assess_again(call, by, f"masked words in line {first + 1}", masks=True, masked=masked)


def _masked_words(rows: Sequence[Utterance], redacted: Redacted, lines: Iterable[int]) -> str:
    """The words that these lines have lost, each whole even if only a part of it was masked."""
    lost = Counter[str]()
    for at in lines:
        kept = redacted.dialogue.utterances[at].text
        lost += Counter(rows[at].text.split()) - Counter(kept.split())
    return " ".join(lost)


def _store(call: Call, rows: Sequence[Utterance], redacted: Redacted, changed: set[int]) -> None:
    for position in changed:
        # The transcriber's version of a masked line would still hold what was masked.
        original = "" if position in redacted.findings else rows[position].original_text
        columns = columns_of(redacted.dialogue.utterances[position])
        Utterance.objects.filter(pk=rows[position].pk).update(original_text=original, **columns)
    _move_evidence(call, {row.pk: row.position for row in rows}, redacted)
    Encoding.objects.filter(call=call).delete()
    mute_later(call, redacted.muted)


def _move_evidence(call: Call, positions: dict[int, int], redacted: Redacted) -> None:
    def move(stored_spans: list[StoredSpan]) -> None:
        for stored in stored_spans:
            span = redacted.shift(Span(positions[stored[0]], stored[1], stored[2]))
            stored[1:] = span.start, span.end

    for prefill in call.prefills.all():
        for answer in prefill.answers.values():
            move(answer["evidence"] + answer["key_words"])
        for _, _, stored_spans in prefill.hits:
            move(stored_spans)
        prefill.save(update_fields=["answers", "hits"])


def _assess_again(
    call: Call, by: User, action: str, *, masks: bool = False, masked: str = ""
) -> None:
    lifecycle.transcript_edited(call, removes_words=masks, masked=masked)
    call.history.create(actor=by, action=action)
    audit.record(by, audit.Action.SCORE, "Edited the transcript", call.pk)
