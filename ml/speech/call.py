"""One recording on its way from sound to a dialogue."""

import re

import numpy as np

from ml.dialogue import Dialogue
from ml.redaction.keypad import silence_keying, with_keypad_lines
from ml.speech.activity import find_speech
from ml.speech.audio import RATE, Samples, read_blocks
from ml.speech.channels import CopyDetector
from ml.speech.echo import without_echo
from ml.speech.recording import Recording
from ml.speech.sounds import find_music
from ml.speech.speakers.attribution import attributed
from ml.speech.windows import Phrase, Window, excerpt, pack

_SAMPLE_SECONDS = 8


class Call:
    """Decodes and finds the `windows` of speech; gives its dialogue once all are `heard`."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.language = re.split(r"[-_]", recording.language.strip().lower())[0]
        self._channels = _decoded(recording)
        self._keyings = silence_keying(self._channels, RATE)
        if len(self._channels) == 2:
            self._channels = without_echo(self._channels)
        self._speech = find_speech(self._channels)
        sides = list(zip(self._channels, self._speech, strict=True))
        self._music = find_music(sides)
        self._windows = [pack(*side) for side in sides]
        self.windows = [window for windows in self._windows for window in windows]
        self.heard: dict[Window, list[Phrase]] = {}

    def samples(self) -> list[Window]:
        """Speech to tell the language by. It is taken late, as a menu may be in another."""
        sides = [pair for pair in zip(self._channels, self._speech, strict=True) if pair[1]]
        is_long_mix = len(sides) == 1 and len(self.windows) > 1
        shares = (0.5, 0.8) if is_long_mix else (0.6,)
        return [excerpt(*side, share, _SAMPLE_SECONDS) for side in sides for share in shares]

    def dialogue(self) -> Dialogue:
        phrases = [[p for window in side for p in self.heard[window]] for side in self._windows]
        asked = self.recording
        lines = attributed(self._channels, phrases, self._music, asked.agent_channel, asked.prompts)
        dialogue = Dialogue(lines, len(self._channels[0]) / RATE, self.language)
        return with_keypad_lines(dialogue, self._keyings)


def _decoded(recording: Recording) -> list[Samples]:
    # These grow in place; joining a list of blocks would need twice the memory.
    buffers = [bytearray(), bytearray()]
    copies = CopyDetector()
    for block in read_blocks(recording.paths):
        copies.add(block)
        for buffer, samples in zip(buffers, block, strict=False):
            buffer.extend(samples.tobytes())
    return [np.frombuffer(buffer, np.int16) for buffer in buffers[: 1 if copies.is_mono else 2]]
