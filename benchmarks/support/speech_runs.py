"""One timed run of the product or its peer, each in a fresh process, start-up included."""

import os
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from threadpoolctl import threadpool_limits

from ml.speech.cores import usable_cores
from ml.speech.recognition.model_files import converted_model
from ml.speech.transcriber import DEFAULT_MODEL, default_cache, load_transcriber

MODEL = os.environ.get("CALLQA_SPEECH_MODEL") or DEFAULT_MODEL
THREADS = int(os.environ.get("CALLQA_SPEECH_THREADS") or 0) or usable_cores()

# A recording is one file, or one for each party.
Files = tuple[Path, ...]
# For each recording, the text of each channel.
Transcripts = list[list[str]]
System = Callable[[Sequence[Files], int], Transcripts]


@dataclass(frozen=True)
class Run:
    transcripts: Transcripts
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def product(calls: Sequence[Files], channels: int) -> Transcripts:
    from ml.dialogue import MUSIC, NOT_UNDERSTOOD, Dialogue
    from ml.speech.recording import Recording

    transcriber = load_transcriber(MODEL, default_cache(), THREADS)
    results = dict(transcriber.transcribe([Recording(files) for files in calls]))
    transcripts = []
    for index, files in enumerate(calls):
        dialogue = results[index]
        if not isinstance(dialogue, Dialogue):
            raise SystemExit(f"{files[0].name}: {dialogue}")
        texts: list[list[str]] = [[] for _ in range(channels)]
        for utterance in dialogue.utterances:
            if utterance.text not in (MUSIC, NOT_UNDERSTOOD):
                texts[channels == 2 and utterance.voice == "right"].append(utterance.text)
        transcripts.append([" ".join(text) for text in texts])
    return transcripts


def peer(
    calls: Sequence[Files], channels: int, *, beams: int, workers: int, batch: int = 8
) -> Transcripts:
    """faster-whisper's batched pipeline with int8 and word times, a channel to each worker."""
    from faster_whisper import BatchedInferencePipeline, WhisperModel, decode_audio

    folder = str(converted_model(MODEL, default_cache()))
    model = WhisperModel(
        folder, compute_type="int8", cpu_threads=THREADS // workers, num_workers=workers
    )

    def text_of(files: Files, channel: int) -> str:
        if len(files) == channels:
            sound = decode_audio(str(files[channel]))
        else:
            sound = decode_audio(str(files[0]), split_stereo=True)[channel]
        # It is told the language, and so spends nothing on detecting it.
        segments, _ = BatchedInferencePipeline(model).transcribe(
            sound, language="en", beam_size=beams, batch_size=batch, word_timestamps=True
        )
        return "".join(segment.text for segment in segments)

    # As in the product, so that NumPy's idle threads do not spin on the workers' cores.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(workers) as pool:
        texts = [[pool.submit(text_of, files, n) for n in range(channels)] for files in calls]
        return [[text.result() for text in call] for call in texts]


def timed(system: System, calls: Sequence[Files], channels: int) -> Run:
    converted_model(MODEL, default_cache())
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, system, calls, channels).result()


def _measure(system: System, calls: Sequence[Files], channels: int) -> Run:
    wall, cpu = time.perf_counter(), time.process_time()
    transcripts = system(calls, channels)
    return Run(transcripts, time.perf_counter() - wall, time.process_time() - cpu, peak_megabytes())


def peak_megabytes() -> float:
    # On Linux, getrusage would report the parent's peak if that was higher.
    if sys.platform == "linux":
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
