"""Transcribing the waiting calls together, so that every core has a full batch."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from math import ceil

from threadpoolctl import threadpool_limits

from ml.dialogue import Dialogue
from ml.errors import ModelUnavailable, ServerBusy, UnreadableFile
from ml.speech.audio import probe
from ml.speech.call import Call
from ml.speech.recognition.hearing import Hearing
from ml.speech.recognition.recogniser import Recogniser
from ml.speech.recording import Recording
from ml.speech.windows import Window

Progress = Callable[[int, float], None]
Outcome = tuple[int, Dialogue | UnreadableFile | ModelUnavailable]

# Calls are held in memory this many seconds at a time, or one at a time if longer.
_GROUP_SECONDS = 30 * 60


class Transcriber:
    def __init__(self, name: str, recogniser: Recogniser) -> None:
        self.name = name
        self._recogniser = recogniser

    def transcribe(
        self, recordings: Sequence[Recording], progress: Progress | None = None
    ) -> Iterator[Outcome]:
        """Each recording's index and result, as soon as it is finished.

        `progress` is called on the caller's thread with an index and the share of it done. A model
        that only some calls need is their result if it is unavailable, and the rest go ahead.
        """
        pool = ThreadPoolExecutor(self._recogniser.workers)
        # NumPy's own threads spin while they wait, on the cores that the workers need.
        limits = threadpool_limits(1, "blas")
        try:
            group: dict[int, Recording] = {}
            held = 0.0
            for index, recording in enumerate(recordings):
                try:
                    seconds = max(probe(path).duration for path in recording.paths)
                except UnreadableFile as error:
                    yield index, error
                    continue
                if group and held + seconds > _GROUP_SECONDS:
                    yield from self._transcribe_group(group, pool, progress)
                    group, held = {}, 0.0
                group[index] = recording
                held += seconds
            yield from self._transcribe_group(group, pool, progress)
        finally:
            pool.shutdown(cancel_futures=True)
            limits.restore_original_limits()

    def _transcribe_group(
        self, group: dict[int, Recording], pool: Executor, progress: Progress | None
    ) -> Iterator[Outcome]:
        calls: dict[int, Call] = {}
        for index, call in zip(group, pool.map(self._prepare, group.values()), strict=True):
            if isinstance(call, Exception):
                yield index, call
            elif call.windows:
                calls[index] = call
            else:
                yield index, call.dialogue()

        alike: dict[Hearing, list[Window]] = defaultdict(list)
        for call in calls.values():
            asked = call.recording
            hearing = Hearing(self._recogniser, call.language, asked.vocabulary, asked.accuses)
            alike[hearing] += call.windows
        owners = {window: index for index, call in calls.items() for window in call.windows}
        running = {
            pool.submit(hearing.phrases, batch): batch
            for hearing, windows in alike.items()
            for batch in self._batches(windows)
        }
        for finished in as_completed(running):
            for window, heard in zip(running[finished], finished.result(), strict=True):
                index = owners[window]
                call = calls[index]
                call.heard[window] = heard
                if progress:
                    progress(index, len(call.heard) / len(call.windows))
                if len(call.heard) == len(call.windows):
                    yield index, call.dialogue()

    def _prepare(self, recording: Recording) -> Call | UnreadableFile | ModelUnavailable:
        try:
            call = Call(recording)
            if call.windows:
                call.language = self._recogniser.language_of(call.language, call.samples())
        except ServerBusy:
            raise
        except (UnreadableFile, ModelUnavailable) as error:
            return error
        return call

    def _batches(self, windows: list[Window]) -> list[list[Window]]:
        """Rounds of a batch for each worker, longest windows first."""
        total, workers = sum(window.seconds for window in windows), self._recogniser.workers
        rounds = ceil(total / self._recogniser.batch_seconds / workers)
        # A round's windows are of like length, and each goes to its least loaded batch.
        batches: list[list[list[Window]]] = [[[] for _ in range(workers)] for _ in range(rounds)]
        position = 0.0
        for window in sorted(windows, key=lambda window: -window.seconds):
            together = batches[int(rounds * (position + window.seconds / 2) / total)]
            min(together, key=lambda batch: sum(each.seconds for each in batch)).append(window)
            position += window.seconds
        return [batch for together in batches for batch in together if batch]
