"""A script as a telephone call: Piper's voices, keypad tones, line noise and G.711."""

import zlib
from functools import cache, partial
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy.signal import butter, resample_poly, sosfilt

from benchmarks.support.secrets.scripts import Script
from ml.dialogue import Speaker

KEYS = "123456789*0#"
ROWS, COLUMNS = (697, 770, 852, 941), (1209, 1336, 1477)
_RATE = 8000
_VOICES = ("ljspeech", "john")
# Without Piper's random variation, so that every run hears the same calls.
_STEADY = SynthesisConfig(noise_scale=0, noise_w_scale=0)


def record(script: Script, target: Path) -> None:
    """Write the call as a WAV file. One call in three is mono; in the rest the agent is left."""
    chance = np.random.default_rng(zlib.crc32(script.id.encode()))
    is_mono, voices = chance.random() < 1 / 3, chance.permutation(_VOICES)
    parts = []
    for turn in script.turns:
        side = int(turn.speaker is Speaker.CUSTOMER)
        sound = _keyed(turn.keys, chance) if turn.keys else _spoken(turn.text, voices[side])
        sound = np.pad(sound, (round(chance.uniform(0.3, 1.0) * _RATE), 0))
        parts.append(np.outer([1 - side, side], sound))
    call = np.pad(np.hstack(parts), ((0, 0), (0, _RATE)))
    call = call.sum(axis=0, keepdims=True) if is_mono else call
    line = butter(4, (300, 3400), "bandpass", fs=_RATE, output="sos")
    call = sosfilt(line, call + chance.normal(0, 20, call.shape))
    layout, draft = "mono" if is_mono else "stereo", target.with_suffix(".part")
    with av.open(str(draft), "w", "wav") as container:
        stream = container.add_stream("pcm_mulaw", _RATE, layout=layout)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(call, np.int16), "s16p", layout)
        frame.sample_rate = _RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    draft.replace(target)


def _spoken(text: str, voice: str) -> np.ndarray:
    sentences = (
        resample_poly(sentence.audio_float_array, _RATE, sentence.sample_rate)
        for sentence in _voice(voice).synthesize(text, _STEADY)
    )
    return np.concatenate([np.pad(14_000 * sound, (0, _RATE // 4)) for sound in sentences])


def _keyed(keys: str, chance: np.random.Generator) -> np.ndarray:
    sounds, level = [], chance.uniform(800, 6000)
    for row, column in (divmod(KEYS.index(key), len(COLUMNS)) for key in keys):
        moments = np.arange(round(chance.uniform(0.06, 0.2) * _RATE)) / _RATE
        tone = np.sin(2 * np.pi * np.outer([ROWS[row], COLUMNS[column]], moments)).sum(axis=0)
        sounds.append(np.pad(level * tone, (0, round(chance.uniform(0.1, 0.7) * _RATE))))
    return np.concatenate(sounds)


@cache
def _voice(name: str) -> PiperVoice:
    stem = f"en/en_US/{name}/medium/en_US-{name}-medium"
    download = partial(hf_hub_download, "rhasspy/piper-voices")
    return PiperVoice.load(download(f"{stem}.onnx"), download(f"{stem}.onnx.json"))
