"""Reading users' recordings, as a stream of 16 kHz blocks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, zip_longest
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from ml.errors import UnreadableFile

Samples = NDArray[np.int16]

RATE = 16_000
BLOCK = 10 * RATE
MAX_HOURS = 4
MAX_GIGABYTES = 2
# A damaged header can state any rate, and a resampler's memory grows with it.
_RATES = range(4000, 384_001)

# Nothing but the suffix says what these hold: FFmpeg's name for the format, and its rate.
_HEADERLESS = {
    ".alaw": ("alaw", 8000),
    ".al": ("alaw", 8000),
    ".ulaw": ("mulaw", 8000),
    ".ul": ("mulaw", 8000),
    ".gsm": ("gsm", 8000),
    ".g722": ("g722", 16_000),
    ".sln": ("s16le", 8000),
    ".sln16": ("s16le", 16_000),
}
# Playlists and the other formats that refer to further files are left out on purpose.
_CONTAINERS = "wav,w64,mp3,ogg,flac,mov,aac,amr,matroska,au,aiff,asf"
AUDIO_SUFFIXES = frozenset(_HEADERLESS) | {
    *(".wav", ".mp3", ".ogg", ".oga", ".opus", ".flac", ".m4a", ".mp4", ".aac", ".amr"),
    *(".webm", ".mka", ".au", ".aif", ".aiff", ".wma"),
}


@dataclass(frozen=True, slots=True)
class AudioInfo:
    duration: float
    channels: int


def probe(path: Path) -> AudioInfo:
    """Check a file without decoding more than its first moment."""
    with _opened(path) as container:
        first = next(_frames(container), None)
        stated = container.duration
    if first is None:
        raise _no_audio(path)
    duration = stated / av.time_base if stated and stated > 0 else _measured_duration(path)
    _check_duration(duration)
    return AudioInfo(max(duration, 0), first.layout.nb_channels)


def read_blocks(paths: Sequence[Path]) -> Iterator[Samples]:
    """A call's sound as arrays of one or two channels by `BLOCK` samples; the last is shorter.

    Two files give a channel each. A file of more than two channels is mixed to one.
    """
    channels = [probe(path).channels for path in paths]
    if channels == [2]:
        yield from _file_blocks(paths[0])
        return
    ended = np.zeros((1, 0), np.int16)
    for sides in zip_longest(*(map(_mixed, _file_blocks(path)) for path in paths), fillvalue=ended):
        length = max(side.shape[1] for side in sides)
        yield np.vstack([np.pad(side, ((0, 0), (0, length - side.shape[1]))) for side in sides])


def _mixed(block: Samples) -> Samples:
    # FFmpeg's own mixing would leave out whichever channel it takes for the subwoofer.
    return block if len(block) == 1 else np.asarray(block.mean(axis=0, keepdims=True), np.int16)


def _file_blocks(path: Path) -> Iterator[Samples]:
    waiting = av.AudioFifo()
    with _opened(path) as container:
        for frame in _resampled(_frames(container), container.streams.audio[0].layout):
            frame.pts = None
            waiting.write(frame)
            # A header can understate the length.
            _check_duration(waiting.samples_written / RATE)
            while block := waiting.read(BLOCK):
                yield np.asarray(block.to_ndarray(), np.int16)
    if not waiting.samples_written:
        raise _no_audio(path)
    if rest := waiting.read():
        yield np.asarray(rest.to_ndarray(), np.int16)


def _resampled(frames: Iterable[av.AudioFrame], layout: av.AudioLayout) -> Iterator[av.AudioFrame]:
    # Joined files can change rate part-way, and a resampler takes one kind of input.
    for _, run in groupby(frames, lambda f: (f.sample_rate, f.layout.name, f.format.name)):
        resampler = av.AudioResampler("s16p", layout, RATE)
        for frame in run:
            frame.pts = None
            yield from resampler.resample(frame)
        yield from resampler.resample(None)


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            continue  # One damaged packet, often the last of a cut-off file, spoils no others.
        for frame in frames:
            if frame.sample_rate not in _RATES:
                raise UnreadableFile(f"is damaged: it states a rate of {frame.sample_rate:,} Hz")
            yield frame


def _measured_duration(path: Path) -> float:
    """A file's length in seconds, found by reading all its packets.

    This is for files written as a stream, such as a browser's WebM, which state no length.
    """
    with _opened(path) as container:
        packets = container.demux(container.streams.audio[0])
        return max(
            (
                float((p.pts + (p.duration or 0)) * p.time_base)
                for p in packets
                if p.pts is not None
            ),
            default=0.0,
        )


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:
        # Given a name in place of an open file, FFmpeg would read "concat:a|b" as an instruction.
        with path.open("rb") as file:
            size = path.stat().st_size
            if size > MAX_GIGABYTES * 2**30:
                raise UnreadableFile(f"is larger than the limit of {MAX_GIGABYTES} GB")
            if not size:
                raise _no_audio(path)
            format_name, options = None, {"format_whitelist": _CONTAINERS}
            if path.suffix.lower() in _HEADERLESS and not file.peek().startswith(b"RIFF"):
                format_name, rate = _HEADERLESS[path.suffix.lower()]
                options = {"sample_rate": str(rate)}
            with av.open(file, "r", format_name, options, metadata_errors="ignore") as container:
                if not container.streams.audio:
                    raise _no_audio(path)
                yield container
    except av.FFmpegError as error:
        raise UnreadableFile("is damaged, or is not audio in a format that can be read") from error
    except OSError as error:
        raise UnreadableFile(f"cannot be read ({error.strerror})") from error


def _no_audio(path: Path) -> UnreadableFile:
    return UnreadableFile(f"holds no audio ({path.stat().st_size:,} bytes)")


def _check_duration(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise UnreadableFile(f"is longer than the limit of {MAX_HOURS} hours")
