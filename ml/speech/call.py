"""One recording on its way from sound to a dialogue."""

import re
from itertools import groupby

import numpy as np

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.speech.activity import find_speech
from ml.speech.audio import RATE, Samples, read_blocks
from ml.speech.channels import CopyDetector
from ml.speech.recording import Recording
from ml.speech.speakers.roles import assign_roles
from ml.speech.speakers.voices import split_voices
from ml.speech.utterances import utterances_of
from ml.speech.windows import Heard, Phrase, Window, pack


class Call:
    """Decodes and finds the `windows` of speech; gives its dialogue once all are `heard`."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.language = re.split(r"[-_]", recording.language.strip().lower())[0]
        self._channels = _decoded(recording)
        speech = find_speech(self._channels)
        self._windows = [pack(*pair) for pair in zip(self._channels, speech, strict=True)]
        self.windows = [window for windows in self._windows for window in windows]
        self.heard: dict[Window, Heard] = {}

    def dialogue(self) -> Dialogue:
        phrases = [
            [phrase for window in windows for phrase in window.phrases(self.heard[window])]
            for windows in self._windows
        ]
        if len(phrases) == 1:
            utterances = _of_mix(split_voices(self._channels[0], phrases[0]))
        else:
            utterances = self._of_channels(*phrases)
        utterances.sort(key=lambda utterance: utterance.words[0].start)
        duration = len(self._channels[0]) / RATE
        return assign_roles(Dialogue(tuple(utterances), duration, self.language))

    def _of_channels(self, left: list[Phrase], right: list[Phrase]) -> list[Utterance]:
        if not (left and right):
            # Some systems write the mix of both parties to one channel, and nothing to the other.
            pieces = split_voices(self._channels[0 if left else 1], left or right)
            if len({voice for voice, _ in pieces}) > 1:
                return _of_mix(pieces)
        return [
            utterance
            for side, phrases in (("left", left), ("right", right))
            for utterance in utterances_of(phrases, self._speaker_on(side), side)
        ]

    def _speaker_on(self, side: str) -> Speaker:
        if self.recording.agent_channel is None:
            return Speaker.UNKNOWN
        return Speaker.AGENT if side == self.recording.agent_channel else Speaker.CUSTOMER


def _of_mix(pieces: list[tuple[str, Phrase]]) -> list[Utterance]:
    return [
        utterance
        for voice, turn in groupby(pieces, lambda piece: piece[0])
        for utterance in utterances_of((phrase for _, phrase in turn), Speaker.UNKNOWN, voice)
    ]


def _decoded(recording: Recording) -> list[Samples]:
    # These grow in place; joining a list of blocks would need twice the memory.
    buffers = [bytearray(), bytearray()]
    copies = CopyDetector()
    for block in read_blocks(recording.paths):
        copies.add(block)
        for buffer, samples in zip(buffers, block, strict=False):
            buffer.extend(samples.tobytes())
    return [np.frombuffer(buffer, np.int16) for buffer in buffers[: 1 if copies.is_mono else 2]]
