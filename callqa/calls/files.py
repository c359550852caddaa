"""A call's files, which share one storage prefix."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from callqa.calls.models import Call
from callqa.jobs.queue import enqueue
from callqa.storage.scratch import scratch_folder
from callqa.storage.stored import Stored

if TYPE_CHECKING:
    from ml.speech.playback import Playback

PLAYBACK_TYPE = "audio/mpeg"


def folder_of(call: Call) -> Stored:
    key = call.storage_key.hex
    return Stored(f"calls/{key[:2]}/{key}")


def originals_folder(call: Call) -> Stored:
    return folder_of(call) / "originals"


def originals_of(call: Call) -> tuple[Stored, ...]:
    """The recording as it came in: one file, or one for each party, left first."""
    return tuple(sorted(originals_folder(call).files()))


def add_original(call: Call, file: Path, side: str) -> None:
    """Move a file into the call's keeping."""
    (originals_folder(call) / f"{side or 'whole'}{file.suffix}").take(file)


def delete_originals(call: Call) -> None:
    originals_folder(call).delete_folder()


def playback_of(call: Call) -> Stored:
    return folder_of(call) / "playback.mp3"


def peaks_of(call: Call) -> Stored:
    return folder_of(call) / "peaks.json"


def store_playback(
    call: Call, recording: Sequence[Path], muted: Sequence[tuple[float, float]]
) -> "Playback":
    """Write the copy that people hear, silent where the text is masked."""
    from ml.speech.playback import PEAKS_PER_SECOND, write_playback

    with scratch_folder() as scratch:
        playback = write_playback(recording, scratch / "playback.mp3", muted)
        playback_of(call).take(scratch / "playback.mp3")
    peaks = {"perSecond": PEAKS_PER_SECOND, "channels": playback.peaks}
    peaks_of(call).write_bytes(json.dumps(peaks, separators=(",", ":")).encode())
    return playback


def mute_later(call: Call, stretches: Sequence[Sequence[float]]) -> None:
    """Have these seconds silenced in the playback. Nobody can play the call until they are."""
    if call.has_audio and stretches:
        call.awaiting_mute += map(list, stretches)
        call.save(update_fields=["awaiting_mute"])
        enqueue("calls.mute", call=call.pk, priority=2)
