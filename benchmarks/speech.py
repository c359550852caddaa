"""Transcription against faster-whisper: the same model, beams, cores and files, in alternation.

CALLQA_SPEECH_MODEL and CALLQA_SPEECH_THREADS choose for both. CALLQA_SPEECH_ROUNDS repeats the
timing. CALLQA_SPEECH_HOURS adds one stereo call of that length, made of the others end to end.

Settings are chosen on the first, third and so on of the calls and prompts, in the order of their
names. `held_out_wer` is over the others.
"""

import os
import re
import wave
from collections.abc import Sequence
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.support.speech_runs import MODEL, THREADS, Files, Run, System, peer, product, timed
from benchmarks.support.spoken import (
    Segment,
    errors_and_words,
    gsm_prompts,
    harper_valley,
    longest_loss,
    natural_calls,
    percent_with_interval,
)
from benchmarks.support.table import print_table
from ml.dialogue import Speaker
from ml.speech.audio import RATE, probe, read_blocks

References = dict[Files, list[str]]
Figures = dict[str, Any]

_PAUSE = 0.3
_SHOWN = ("audio_seconds", "seconds", "cpu_seconds", "wer", "wer_interval", "held_out_wer")


def run(data: Path) -> Figures:
    # Not at the top, where the timed processes would get torch before their clocks start.
    from ml.speech.recognition.whisper import BEAMS

    said = harper_valley(data, "stereo")
    stereo: References = {(path,): _by_channel(segments) for path, segments in said.items()}
    shortest = min(stereo, key=lambda files: probe(files[0]).duration)
    natural = {files: _by_channel(segments) for files, segments in natural_calls(data).items()}
    mono: References = {
        (path,): [" ".join(segment.text for segment in segments)]
        for path, segments in harper_valley(data, "mono").items()
    }
    prompts: References = {(path,): [text] for path, text in gsm_prompts(data).items()}

    # A worker on each core is usually the peer's best, but may leave one idle on a lone call.
    workers = partial(peer, beams=BEAMS, workers=THREADS)
    either = [workers, partial(peer, beams=BEAMS, workers=1)]
    rows = _compared("natural calls", natural, either)
    rows |= _compared("stereo calls", stereo, [workers])
    rows |= _compared("one call", {shortest: stereo[shortest]}, either)
    rows |= _compared("mono calls", mono, [])
    rows |= _compared("GSM prompts", prompts, [])
    with TemporaryDirectory() as folder:
        dense = {_without_pauses(p, said[p], Path(folder)): stereo[p,] for p in said}
        rows |= _compared("short pauses", dense, [workers])
        if hours := float(os.environ.get("CALLQA_SPEECH_HOURS", "0")):
            rows |= _compared("long call", _end_to_end(stereo, hours, Path(folder)), [])

    print(f"{MODEL}, {THREADS} threads. Calls: Gridspace and Stanford's Harper Valley corpus.")
    print("The natural calls' reference is machine-made: it shows lost words, not a true WER.\n")
    columns = [*_SHOWN, "longest_loss", "peak_megabytes"]
    print_table(["", *columns], ([name, *map(row.get, columns)] for name, row in rows.items()))
    ours, theirs = rows["stereo calls"], rows["stereo calls, peer"]
    summary = {
        "natural_speedup": _speedup(rows, "natural calls"),
        "short_pause_speedup": _speedup(rows, "short pauses"),
        "speedup": _speedup(rows, "stereo calls"),
        "cpu_speedup": theirs["cpu_seconds"] / ours["cpu_seconds"],
        "one_call_speedup": _speedup(rows, "one call"),
        "wer": ours["wer"],
        "peer_wer": theirs["wer"],
        "hours_a_day": 24 * ours["audio_seconds"] / ours["seconds"],
    }
    print_table(["", "value"], summary.items())
    return {**summary, "model": MODEL, "threads": THREADS, "runs": rows}


def _compared(name: str, references: References, peers: Sequence[System]) -> dict[str, Figures]:
    """A row for the product, and one for the quickest of the peer's settings."""
    if not references:
        return {}
    calls, channels = [*references], len(next(iter(references.values())))
    rounds = [
        [timed(system, calls, channels) for system in (product, *peers)]
        for _ in range(int(os.environ.get("CALLQA_SPEECH_ROUNDS", "1")))
    ]
    ours, *theirs = (_figures(references, runs) for runs in zip(*rounds, strict=True))
    if not theirs:
        return {name: ours}
    return {name: ours, f"{name}, peer": min(theirs, key=lambda row: row["seconds"])}


def _speedup(rows: dict[str, Figures], name: str) -> float | None:
    return rows[f"{name}, peer"]["seconds"] / rows[name]["seconds"] if name in rows else None


def _by_channel(said: Sequence[Segment]) -> list[str]:
    return [
        " ".join(segment.text for segment in said if segment.speaker is speaker)
        for speaker in (Speaker.AGENT, Speaker.CUSTOMER)
    ]


def _figures(references: References, runs: Sequence[Run]) -> Figures:
    figures: Figures = {
        "audio_seconds": sum(probe(files[0]).duration for files in references),
        "seconds": median(run.seconds for run in runs),
        "cpu_seconds": median(run.cpu_seconds for run in runs),
        "peak_megabytes": round(max(run.peak_megabytes for run in runs)),
    }
    heard = zip(references.values(), runs[0].transcripts, strict=True)
    if not (pairs := [pair for pair in heard if any(pair[0])]):
        return figures
    counts = [errors_and_words(*pair) for pair in pairs]
    figures["wer"], figures["wer_interval"] = percent_with_interval(counts)
    if held_out := counts[1::2]:
        figures["held_out_wer"], figures["held_out_interval"] = percent_with_interval(held_out)
    fillers = [[*map(_fillers, texts)] for pair in pairs for texts in zip(*pair, strict=True)]
    return figures | {
        "longest_loss": max(longest_loss(*pair) for pair in pairs),
        "fillers_said": sum(said for said, _ in fillers),
        "fillers_kept": sum(min(pair) for pair in fillers),
        "fillers_added": sum(max(heard - said, 0) for said, heard in fillers),
    }


def _fillers(text: str) -> int:
    return len(re.findall(r"\b(?:um+|uh+|erm?)\b(?!-)", text, re.IGNORECASE))


def _without_pauses(path: Path, said: Sequence[Segment], folder: Path) -> Files:
    sound = np.hstack([*read_blocks([path])])
    is_kept = np.zeros(sound.shape[1], bool)
    for segment in said:
        start, end = max(segment.start - _PAUSE / 2, 0), segment.end + _PAUSE / 2
        is_kept[round(start * RATE) : round(end * RATE)] = True
    with _stereo_file(folder / path.name) as wav:
        wav.writeframes(sound[:, is_kept].T.tobytes())
    return (folder / path.name,)


def _end_to_end(stereo: References, hours: float, folder: Path) -> References:
    parts = []
    with _stereo_file(folder / "long.wav") as wav:
        for files in cycle(stereo):
            if wav.tell() >= hours * 3600 * RATE:
                break
            parts.append(stereo[files])
            for block in read_blocks(files):
                wav.writeframes(block.T.tobytes())
    return {(folder / "long.wav",): [" ".join(texts) for texts in zip(*parts, strict=True)]}


def _stereo_file(path: Path) -> wave.Wave_write:
    wav = wave.Wave_write(str(path))
    wav.setparams((2, 2, RATE, 0, "NONE", ""))
    return wav
