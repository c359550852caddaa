"""Sound, offers and labels for the tests of tags."""

import wave

import numpy as np
from django.utils import timezone

from callqa.calls.files import store_playback
from callqa.rubrics.versions import current_version
from callqa.storage.scratch import scratch_folder
from callqa.tags.labelling import label_utterance
from callqa.tags.models import Filling, Label, Offer
from callqa.tags.palette import on_offer

RATE = 16_000


def pitch_of(position):
    return 300 + 100 * position


def give_sound(call):
    """Each line is a tone of its own pitch, with silence between."""
    times = np.arange(int(call.duration * RATE)) / RATE
    tones = np.sin(2 * np.pi * pitch_of(times // 5) * times) * (times % 5 < 4)
    with scratch_folder() as scratch:
        with wave.open(str(path := scratch / "tones.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes((tones * 12_000).astype("<i2").tobytes())
        store_playback(call, [path], [])
    call.has_audio, call.recording_state = True, "stored"
    call.save(update_fields=["has_audio", "recording_state"])


def pool_of(lines):
    """These lines in this order, as if the pool had just been filled."""
    Filling.objects.create(at=timezone.now(), newest_call=lines[0].call_id, has_more=False)
    return [Offer.objects.create(utterance=line, rank=n) for n, line in enumerate(lines, 1)]


def label(line, by, origin=Label.Origin.WORKBENCH, **tags):
    known = [tag.key for tag in on_offer(current_version().rubric.tags, line.speaker)]
    return label_utterance(line, by, tags, known, origin)
