"""Telling voices apart on one channel.

To split a mono call, a hidden Markov model runs over its pieces: sentences, cut at every pause.
Each piece is judged by its sound against voices learned from the rest of this same call, by its
words, and by how likely a change of speaker is before it. No speaker model is needed, and the two
telephone lines, which such models are trained to ignore, count as evidence.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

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
# Beyond this, speech that the words or the music set apart is someone else's.
ANOTHER = 4.0
_ROUNDS = 10
_TURN_PAUSE = 1.2


@dataclass(frozen=True, slots=True)
class _Sounds:
    spectra: np.ndarray
    variances: np.ndarray
    pitches: np.ndarray


class Voices:
    """How the pieces of speech on one channel sound."""

    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self._timbres: dict[Phrase, Timbre] = {}

    def groups(self, pieces: Sequence[Phrase]) -> list[list[Phrase]]:
        """The pieces by voice, the first to speak first: two groups, or one if all sound alike."""
        if len(pieces) < 2:
            return [list(pieces)]
        stays = np.array([_chance_of_same_speaker(*pair) for pair in pairwise(pieces)])
        cues = np.clip([agent_lean(piece.text) for piece in pieces], -4.0, 4.0)
        sides, distance = _two_sides(self._sounds(pieces), cues, stays)
        opposed = cues[sides].sum() * cues[~sides].sum() < 0
        if distance < (_DIFFERENT if opposed else _DISTINCT):
            return [list(pieces)]
        return [list(compress(pieces, sides == side)) for side in (sides[0], not sides[0])]

    def distance(self, first: Sequence[Phrase], second: Sequence[Phrase]) -> float:
        """How unlike two groups sound. It is about zero for one person, and for an empty group."""
        if not (first and second):
            return 0.0
        pieces = [*first, *second]
        return _distance(self._sounds(pieces), np.arange(len(pieces)) < len(first))

    def leans(
        self, pieces: Sequence[Phrase], first: Sequence[Phrase], second: Sequence[Phrase]
    ) -> list[float]:
        """For each piece, the log odds that it is in the first group's voice, not the second's."""
        every = list(dict.fromkeys([*pieces, *first, *second]))
        sounds = self._sounds(every)
        one, other = (
            _fit(sounds, np.array([piece in group for piece in every], float))
            for group in (set(first), set(second))
        )
        return [float(lean) for lean in (one - other)[: len(pieces)]]

    def _sounds(self, pieces: Sequence[Phrase]) -> _Sounds:
        for piece in pieces:
            if piece not in self._timbres:
                sound = self._samples[int(piece.start * RATE) : int(piece.end * RATE)]
                self._timbres[piece] = timbre_of(sound)
        return _sounds([self._timbres[piece] for piece in pieces])


def pieces_of(phrases: Iterable[Phrase]) -> list[Phrase]:
    return [piece for phrase in phrases for piece in _sentences(phrase)]


def turns_of(pieces: Iterable[Phrase]) -> list[list[Phrase]]:
    """The pieces in runs without a long pause."""
    turns: list[list[Phrase]] = []
    for piece in pieces:
        if not turns or piece.start - turns[-1][-1].end > _TURN_PAUSE:
            turns.append([])
        turns[-1].append(piece)
    return turns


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
