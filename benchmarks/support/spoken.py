"""Recordings with reference text, and scoring transcripts against it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jiwer
import numpy as np

from ml.dialogue import Speaker


@dataclass(frozen=True)
class Segment:
    speaker: Speaker
    start: float
    end: float
    text: str


def harper_valley(data: Path, kind: str) -> dict[Path, list[Segment]]:
    """The "stereo" or "mono" recordings, each with its reference in the order spoken."""
    calls = {
        path: _segments(path.with_name(f"{path.name.split('.')[0]}.stm"))
        for path in sorted((data / "harper-valley").glob(f"*.{kind}.wav"))
    }
    if not calls:
        raise FileNotFoundError(f"No {kind} calls in {data / 'harper-valley'}")
    return calls


def natural_calls(data: Path) -> dict[tuple[Path, ...], list[Segment]]:
    """The agent's and the caller's file of each call, with its machine-made reference if any."""
    calls: dict[tuple[Path, ...], list[Segment]] = {}
    for agent in sorted((data / "long-call").glob("*_agent.wav")):
        name = agent.name.removesuffix("_agent.wav")
        reference = agent.with_name(f"{name}.stm")
        files = (agent, agent.with_name(f"{name}_caller.wav"))
        calls[files] = _segments(reference) if reference.exists() else []
    return calls


def _segments(reference: Path) -> list[Segment]:
    lines = reference.read_text().splitlines()
    rows = [line.split() for line in lines if line.strip() and not line.startswith(";;")]
    segments = [
        Segment(
            Speaker.AGENT if role == "agent" else Speaker.CUSTOMER,
            float(start),
            float(end),
            " ".join(words),
        )
        for _, _, role, start, end, *words in rows
    ]
    return sorted(segments, key=lambda segment: segment.start)


def gsm_prompts(data: Path) -> dict[Path, str]:
    scripts = data / "prompts" / "refs.tsv"
    rows = scripts.read_text().splitlines() if scripts.exists() else []
    texts = dict(row.split("\t", 1) for row in rows if "\t" in row)
    return {path: texts[path.stem] for path in sorted(scripts.parent.glob("*.gsm"))}


def normalised(text: str) -> str:
    """Whisper's English normaliser, then each digit as a word, however the number was grouped."""
    from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

    return " ".join(re.sub(r"\d", r" \g<0> ", EnglishTextNormalizer({})(text)).split())


def errors_and_words(references: Sequence[str], transcripts: Sequence[str]) -> tuple[int, int]:
    """For one recording, given channel by channel."""
    truths = [normalised(text) for text in references]
    found = jiwer.process_words(truths, [normalised(text) for text in transcripts])
    errors = found.substitutions + found.deletions + found.insertions
    return errors, sum(len(truth.split()) for truth in truths)


def longest_loss(references: Sequence[str], transcripts: Sequence[str]) -> int:
    """The most words in a row that one recording's transcript leaves out."""
    found = jiwer.process_words([*map(normalised, references)], [*map(normalised, transcripts)])
    gaps = [part for parts in found.alignments for part in parts if part.type == "delete"]
    return max((gap.ref_end_idx - gap.ref_start_idx for gap in gaps), default=0)


def percent_with_interval(counts: Sequence[tuple[int, int]]) -> tuple[float, list[float]]:
    """The pooled ratio of (part, whole) counts, and its 95% interval over resampled recordings."""
    table = np.array(counts)
    draws = table[np.random.default_rng(0).integers(len(table), size=(2000, len(table)))].sum(1)
    interval = np.percentile(100 * draws[:, 0] / np.maximum(draws[:, 1], 1), [2.5, 97.5])
    return float(100 * table[:, 0].sum() / table[:, 1].sum()), interval.round(2).tolist()
