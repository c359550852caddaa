"""One timed run of the product or its peer, each in a fresh process, start-up included."""

import os
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from ml.speech.cores import usable_cores
from ml.speech.recognition.model_files import converted_model
from ml.speech.transcriber import DEFAULT_MODEL, default_cache, load_transcriber

MODEL = os.environ.get("CALLQA_SPEECH_MODEL") or DEFAULT_MODEL
THREADS = int(os.environ.get("CALLQA_SPEECH_THREADS") or 0) or usable_cores()

# For each recording, the text of each channel.
Transcripts = list[list[str]]
System = Callable[[Sequence[Path], int], Transcripts]


@dataclass(frozen=True)
class Run:
    transcripts: Transcripts
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def product(paths: Sequence[Path], channels: int) -> Transcripts:
    from ml.dialogue import MUSIC, NOT_UNDERSTOOD, Dialogue
    from ml.speech.recording import Recording

    transcriber = load_transcriber(MODEL, default_cache(), THREADS)
    results = dict(transcriber.transcribe([Recording((path,)) for path in paths]))
    transcripts = []
    for index, path in enumerate(paths):
        dialogue = results[index]
        if not isinstance(dialogue, Dialogue):
            raise SystemExit(f"{path.name}: {dialogue}")
        texts: list[list[str]] = [[] for _ in range(channels)]
        for utterance in dialogue.utterances:
            if utterance.text not in (MUSIC, NOT_UNDERSTOOD):
                texts[channels == 2 and utterance.voice == "right"].append(utterance.text)
        transcripts.append([" ".join(text) for text in texts])
    return transcripts


def peer(paths: Sequence[Path], channels: int) -> Transcripts:
    """faster-whisper's batched pipeline with its defaults, int8 and word times."""
    from faster_whisper import BatchedInferencePipeline, WhisperModel, decode_audio

    folder = str(converted_model(MODEL, default_cache()))
    pipeline = BatchedInferencePipeline(
        WhisperModel(folder, compute_type="int8", cpu_threads=THREADS)
    )
    transcripts = []
    for path in paths:
        sound = decode_audio(str(path), split_stereo=channels == 2)
        # It is told the language, as the product is, and so spends nothing on detecting it.
        found = (
            pipeline.transcribe(channel, language="en", word_timestamps=True)[0]
            for channel in (sound if channels == 2 else [sound])
        )
        transcripts.append(["".join(segment.text for segment in segments) for segments in found])
    return transcripts


def timed(system: System, paths: Sequence[Path], channels: int) -> Run:
    converted_model(MODEL, default_cache())
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, system, paths, channels).result()


def _measure(system: System, paths: Sequence[Path], channels: int) -> Run:
    wall, cpu = time.perf_counter(), time.process_time()
    transcripts = system(paths, channels)
    return Run(transcripts, time.perf_counter() - wall, time.process_time() - cpu, peak_megabytes())


def peak_megabytes() -> float:
    # On Linux, getrusage would report the parent's peak if that was higher.
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
