"""All that someone who labels a sentence gets of its call: its neighbours and its own sound.

People's names are taken out of both, even where the centre keeps them for supervisors.
"""

import io
import re
import wave
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np
from django.db.models import Q

from callqa.calls.dialogues import dialogue_of
from callqa.calls.files import playback_of
from callqa.calls.models import Utterance
from callqa.storage.stored import Stored
from ml import dialogue as value
from ml.redaction.kinds import Kind
from ml.redaction.redact import mask, redact

MARGIN_SECONDS = 0.15
MAX_CLIP_SECONDS = 60
# An MP3 frame borrows bits from those before it, so decoding starts a little early.
RUN_UP_SECONDS = 0.5

Stretch = tuple[float, float]


@dataclass(frozen=True)
class Excerpt:
    before: value.Utterance | None
    line: value.Utterance
    after: value.Utterance | None
    # The stretch of the recording that may be heard, if any.
    heard: Stretch | None = None
    muted: Sequence[Stretch] = ()


def excerpts_of(utterances: Sequence[Utterance]) -> list[Excerpt]:
    """An excerpt for each utterance, made from it and the lines on either side.

    This takes one query, if the utterances were fetched with their calls and agents.
    """
    near = (
        Q(call=row.call_id, position__range=(row.position - 1, row.position + 1))
        for row in utterances
    )
    rows = list(Utterance.objects.filter(reduce(or_, near, Q(pk__in=[]))))
    return [
        _excerpt(
            u, [r for r in rows if r.call_id == u.call_id and abs(r.position - u.position) < 2]
        )
        for u in utterances
    ]


def _excerpt(utterance: Utterance, rows: list[Utterance]) -> Excerpt:
    call = utterance.call
    found = redact(dialogue_of(call, rows), names=True)
    # Redaction needs a cue to find a name. The agent's is known, so it needs none.
    mentions = _mentions(call.agent.name if call.agent else call.agent_label, found.dialogue)
    redacted = mask(found.dialogue, list(mentions), Kind.NAME)
    muted = found.muted + redacted.muted
    offsets = (row.position - utterance.position for row in rows)
    lines = dict(zip(offsets, redacted.dialogue.utterances, strict=True))
    start, end, heard = utterance.start, utterance.end, None
    if call.is_playable and start is not None and end is not None:
        # Without word times, a name takes the sound of its whole sentence with it.
        is_silent = any(first <= start and end <= last for first, last in muted)
        end = min(end + MARGIN_SECONDS, start + MAX_CLIP_SECONDS)
        heard = None if is_silent else (max(start - MARGIN_SECONDS, 0), end)
    return Excerpt(lines.get(-1), lines[0], lines.get(1), heard, muted)


def _mentions(name: str, dialogue: value.Dialogue) -> Iterator[value.Span]:
    """Yield the span of each word in the dialogue that is part of this name.

    Where a text has capitals, "Mark" is a name and "mark" is not.
    """
    parts = set(re.findall(r"[^\W\d_]{2,}", name.casefold()))
    for index, line in enumerate(dialogue.utterances):
        for word in re.finditer(r"[^\W\d_]+", line.text):
            if word[0].casefold() in parts and (line.text.islower() or not word[0].islower()):
                yield value.Span(index, *word.span())


def clip_of(utterance: Utterance) -> bytes | None:
    """A WAV file of the sentence, cut from the redacted copy of the recording."""
    [excerpt] = excerpts_of([utterance])
    playback = playback_of(utterance.call)
    if not (excerpt.heard and playback.exists()):
        return None
    return cut_clip(playback, excerpt.heard, excerpt.muted)


def cut_clip(playback: Stored, stretch: Stretch, muted: Sequence[Stretch]) -> bytes:
    import av

    start, end = stretch
    with playback.open().file as file, av.open(file, "r", "mp3") as container:
        stream = container.streams.audio[0]
        rate, delay = stream.rate, (container.start_time or 0) / av.time_base
        times = start + np.arange(max(round((end - start) * rate), 0)) / rate
        sound = np.zeros(len(times), np.float32)
        container.seek(round(max(start - RUN_UP_SECONDS, 0) * av.time_base))
        for frame in container.decode(stream):
            assert frame.time is not None
            at = round((frame.time - delay - start) * rate)
            if at >= len(sound):
                break
            samples = frame.to_ndarray().mean(axis=0)[max(-at, 0) : len(sound) - at]
            sound[max(at, 0) : max(at, 0) + len(samples)] = samples
    for first, last in muted:
        sound[(first <= times) & (times <= last)] = 0
    clip = io.BytesIO()
    with wave.open(clip, "wb") as writer:
        writer.setparams((1, 2, rate, 0, "NONE", ""))
        writer.writeframes((sound.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return clip.getvalue()
