"""Splitting a mono call between its two speakers.

A hidden Markov model runs over the call's pieces: sentences, cut at every pause. Each piece is
judged by its sound against voices learned from the rest of this same call, by its words, and by
how likely a change of speaker is before it. No speaker model is needed, and the two telephone
lines, which such models are trained to ignore, count as evidence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ml.speech.audio import RATE, Samples
from ml.speech.speakers.roles import agent_lean
from ml.speech.speakers.timbre import Timbre, timbre_of
from ml.speech.utterances import LONG_PAUSE, ends_sentence
from ml.speech.windows import Phrase

# Variances of a piece's mean spectrum, in units of one frame's: the phonemes' share, which falls
# with the piece's length; the share that does not; and how far speakers lie from the average.
_PHONEMES, _DELIVERY, _SPEAKERS = 9.0, 0.03, 0.2
_PITCH_SPREAD = 0.3  # Octaves, within one speaker.
# Bands are not as independent as the model takes them to be.
_SPECTRUM_WEIGHT = 0.7
# Two people's speech nearly always lies the first distance apart; two parts of one person's
# seldom lie the second. In between, the words decide.
_DIFFERENT, _DISTINCT = 2.0, 6.0
_ROUNDS = 10


@dataclass(frozen=True, slots=True)
class _Sounds:
    spectra: np.ndarray
    variances: np.ndarray
    pitches: np.ndarray


def split_voices(samples: Samples, phrases: Sequence[Phrase]) -> list[tuple[str, Phrase]]:
    """Each piece with its voice: "voice 1" or "voice 2", or "mono" if there seems to be one."""
    pieces = [piece for phrase in phrases for piece in _sentences(phrase)]
    if len(pieces) < 2:
        return [("mono", piece) for piece in pieces]
    timbres = [
        timbre_of(samples[int(p.words[0].start * RATE) : int(p.words[-1].end * RATE)])
        for p in pieces
    ]
    stays = np.array([_chance_of_same_speaker(*pair) for pair in pairwise(pieces)])
    cues = _cue_odds(pieces)
    sides, distance = _two_sides(_sounds(timbres), cues, stays)
    opposed = cues[sides].sum() * cues[~sides].sum() < 0
    if distance < (_DIFFERENT if opposed else _DISTINCT):
        return [("mono", piece) for piece in pieces]
    return [
        ("voice 1" if side == sides[0] else "voice 2", piece)
        for side, piece in zip(sides, pieces, strict=True)
    ]


def _sentences(phrase: Phrase) -> Iterator[Phrase]:
    first = 0
    for last, word in enumerate(phrase.words, 1):
        if ends_sentence(word) or last == len(phrase.words):
            yield Phrase(phrase.words[first:last], phrase.doubtful)
            first = last


def _chance_of_same_speaker(before: Phrase, after: Phrase) -> float:
    last = before.words[-1]
    pause = after.words[0].start - last.end
    if not ends_sentence(last):
        return 0.95 if pause < LONG_PAUSE else 0.75
    if pause < 0.3:
        return 0.85
    return 0.25 if last.text.endswith("?") else 0.5


def _cue_odds(pieces: Sequence[Phrase]) -> np.ndarray:
    leans = [agent_lean(" ".join(word.text for word in piece.words)) for piece in pieces]
    return np.clip(leans, -4.0, 4.0)


def _sounds(timbres: Sequence[Timbre]) -> _Sounds:
    """Scale the spectra so that what varies within a piece, its phonemes, counts for little."""
    frames = np.array([timbre.frames for timbre in timbres])
    within = np.sum([timbre.scatter for timbre in timbres], axis=0) / frames.sum()
    values, axes = np.linalg.eigh(within)
    spectra = np.array([timbre.mean for timbre in timbres]) @ axes / np.sqrt(values + 0.02)
    variances = _PHONEMES / (frames + _PHONEMES) + _DELIVERY
    spectra -= np.average(spectra, axis=0, weights=1 / variances)
    return _Sounds(spectra, variances, np.array([timbre.pitch for timbre in timbres]))


def _two_sides(sounds: _Sounds, cues: np.ndarray, stays: np.ndarray) -> tuple[np.ndarray, float]:
    """The best split from several starts, and how far apart its two sides sound."""
    weighted = sounds.spectra / np.sqrt(sounds.variances)[:, None]
    axes = np.linalg.svd(weighted, full_matrices=False)[2][:2]
    starts = [*(axes @ weighted.T), np.nan_to_num(sounds.pitches - _mean_pitch(sounds)) * 5, cues]
    fits = []
    for start in starts:
        # The side that starts nearer to the agent's words is the agent's.
        chances = (1 + np.tanh(start if start @ cues >= 0 else -start)) / 2
        for _ in range(_ROUNDS):
            evidence = np.array(
                [_fit(sounds, chances) + cues / 2, _fit(sounds, 1 - chances) - cues / 2]
            )
            updated, likelihood = _smoothed(evidence.T, stays)
            chances = 0.3 * chances + 0.7 * updated
        fits.append((likelihood, updated > 0.5))
    sides = max(fits, key=lambda fit: fit[0])[1]
    return sides, _distance(sounds, sides)


def _mean_pitch(sounds: _Sounds) -> float:
    return float(np.nansum(sounds.pitches) / max(np.isfinite(sounds.pitches).sum(), 1))


def _fit(sounds: _Sounds, membership: np.ndarray) -> np.ndarray:
    """Each piece's log likelihood under the voice made of the members other than itself."""
    weights = membership / sounds.variances
    precision = weights.sum() - weights + 1 / _SPEAKERS
    means = (weights @ sounds.spectra - weights[:, None] * sounds.spectra) / precision[:, None]
    variances = sounds.variances + 1 / precision
    bands = sounds.spectra.shape[1]
    misfit = np.sum((sounds.spectra - means) ** 2, axis=1) / variances
    # Student's t for both, so that a cough or a shout does not decide.
    spectrum = -(bands * np.log(variances) + (bands + 20) * np.log1p(misfit / 20)) / 2

    voiced = np.isfinite(sounds.pitches)
    pitches, weights = np.nan_to_num(sounds.pitches - _mean_pitch(sounds)), weights * voiced
    means = (weights @ pitches - weights * pitches) / (weights.sum() - weights + 1)
    pitch = -2 * np.log1p(((pitches - means) / _PITCH_SPREAD) ** 2 / 3)
    return np.asarray(_SPECTRUM_WEIGHT * spectrum + pitch * voiced)


def _smoothed(evidence: np.ndarray, stays: np.ndarray) -> tuple[np.ndarray, float]:
    """Forward-backward: each piece's chance of the first side, and the log likelihood."""
    peaks = evidence.max(axis=1, keepdims=True)
    odds = (np.exp(evidence - peaks) + 1e-9).tolist()

    def sweep(odds: list[list[float]], stays: list[float]) -> tuple[np.ndarray, float]:
        expected, totals, belief = [], [], 0.5
        for (first, second), stay in zip(odds, [0.5, *stays], strict=True):
            expected.append(belief * stay + (1 - belief) * (1 - stay))
            totals.append(expected[-1] * first + (1 - expected[-1]) * second)
            belief = expected[-1] * first / totals[-1]
        return np.array([expected, 1 - np.array(expected)]).T, float(np.log(totals).sum())

    before, likelihood = sweep(odds, stays.tolist())
    after, _ = sweep(odds[::-1], stays.tolist()[::-1])
    joint = before * np.array(odds) * after[::-1]
    return joint[:, 0] / joint.sum(axis=1), likelihood + float(peaks.sum())


def _distance(sounds: _Sounds, sides: np.ndarray) -> float:
    """The squared distance between the sides' spectra and pitches, less what one voice gives."""
    if sides.all() or not sides.any():
        return 0.0
    weights = np.array([sides, ~sides]) / sounds.variances
    first, second = weights @ sounds.spectra / weights.sum(axis=1, keepdims=True)
    distance = np.sum((first - second) ** 2) - len(first) * np.sum(1 / weights.sum(axis=1))
    pitches = [sounds.pitches[side & np.isfinite(sounds.pitches)] for side in (sides, ~sides)]
    if min(map(len, pitches)) >= 2:
        apart = abs(np.median(pitches[0]) - np.median(pitches[1]))
        distance += (5 * max(apart - _PITCH_SPREAD, 0)) ** 2
    return float(distance)
