"""What a file is taken for, by its name."""

from collections.abc import Iterable
from pathlib import Path
from posixpath import splitext

from ml.errors import UnreadableFile
from ml.filenames import read_name
from ml.speech.audio import AUDIO_SUFFIXES
from ml.tables.rows import TABLE_SUFFIXES
from ml.transcripts.read import TRANSCRIPT_SUFFIXES

UNKNOWN_KIND = "is not a kind of recording, transcript or table that CallQA reads"
_UNFINISHED = (".tmp", ".part", ".partial", ".filepart", ".crdownload")
_CLUTTER = {"thumbs.db", "desktop.ini"}


def suffix_of(name: str) -> str:
    return splitext(name)[1].lower()


def is_recording(name: str) -> bool:
    return suffix_of(name) in AUDIO_SUFFIXES


def is_table(name: str) -> bool:
    return suffix_of(name) in TABLE_SUFFIXES


def is_transcript(name: str) -> bool:
    return suffix_of(name) in TRANSCRIPT_SUFFIXES


def check_is_file(path: Path) -> None:
    if path.is_dir():
        raise UnreadableFile("is a folder, and cannot be opened as a file")
    if not path.is_file():
        raise UnreadableFile("is not there, or cannot be opened as a file")


def is_clutter(name: str) -> bool:
    """Whether a file is to be ignored: hidden, a system file, or still under a temporary name."""
    lower = name.lower()
    return lower.startswith((".", "~$")) or lower.endswith(_UNFINISHED) or lower in _CLUTTER


def without_suffixes(name: str) -> str:
    """The name without its recording and transcript suffixes: a.1.wav.json gives a.1.

    An id may hold a dot, and a transcript's name may hold its recording's whole name.
    """
    while is_recording(name) or is_transcript(name):
        name = name.rpartition(".")[0]
    return name


def are_several_calls(names: Iterable[str]) -> bool:
    halves = {name: read_name(name).half for name in names if not is_table(name)}
    return len({half.key if half else without_suffixes(name) for name, half in halves.items()}) > 1


def reading_order(name: str) -> tuple[bool, bool, str]:
    """A sort key that puts tables first, then transcripts, then recordings.

    In that order no recording is transcribed needlessly.
    """
    return not is_table(name), is_recording(name), name
