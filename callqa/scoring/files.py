"""Scoring files without storing anything, by the same stages as a stored call."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from callqa.intake.details import Details
from callqa.intake.formats import check_is_file, is_recording, is_transcript
from callqa.scoring.transcription import advice_on, transcriber
from callqa.trained.loading import load_sentence_models
from callqa.trained.starter import starter_folder
from ml.assess import Models
from ml.dialogue import Dialogue
from ml.errors import ModelUnavailable, UnreadableFile
from ml.redaction.redact import redact
from ml.rubric.form import Rubric
from ml.speech.audio import probe
from ml.speech.recording import Recording
from ml.transcripts.read import read_inline_audio, read_transcript

Result = Dialogue | UnreadableFile


def dialogues_in(
    paths: Sequence[Path], details: Details, accuses: Callable[[str], bool] | None = None
) -> Iterator[Result]:
    """Each file's redacted dialogue, in the order given. Recordings are transcribed together."""
    # The system's own temporary folder, because scoring needs no data folder.
    with TemporaryDirectory() as scratch:
        read = [_read(path, details, Path(scratch, str(n))) for n, path in enumerate(paths)]
        recorded = {index: path for index, path in enumerate(read) if isinstance(path, Path)}
        heard = _hear(recorded, details, accuses)
        results = {n: result for n, result in enumerate(read) if not isinstance(result, Path)}
        for index in range(len(paths)):
            while index not in results:
                results.update([next(heard)])
            result = results.pop(index)
            yield redact(result).dialogue if isinstance(result, Dialogue) else result


def _read(path: Path, details: Details, spare: Path) -> Result | Path:
    """A transcript's dialogue, or where the recording is: at `spare` if it lay inside a vCon."""
    try:
        check_is_file(path)
        if is_recording(path.name):
            probe(path)
            return path
        if not is_transcript(path.name):
            raise UnreadableFile("is not a kind of recording or transcript that CallQA reads")
        try:
            language = details.language or "en"
            return read_transcript(path, language=language, agent_channel=details.agent_channel)
        except UnreadableFile:
            if not (inside := read_inline_audio(path)):
                raise
        if len(inside) > 1:
            raise UnreadableFile(f"holds {len(inside)} recordings, where one was expected")
        copy = spare.with_suffix(inside[0].suffix)
        copy.write_bytes(inside[0].data)
        probe(copy)
        return copy
    except UnreadableFile as error:
        return error
    except OSError as error:
        return UnreadableFile(f"cannot be opened ({error.strerror})")


def _hear(
    recorded: Mapping[int, Path], details: Details, accuses: Callable[[str], bool] | None
) -> Iterator[tuple[int, Result]]:
    indices, unheard = list(recorded), set(recorded)
    recordings = [
        Recording((p,), details.agent_channel, details.language, accuses=accuses)
        for p in recorded.values()
    ]
    try:
        for at, result in transcriber().transcribe(recordings):
            unheard.remove(indices[at])
            yield indices[at], _failure(result) if isinstance(result, ModelUnavailable) else result
    except ModelUnavailable as error:
        yield from ((index, _failure(error)) for index in unheard)


def _failure(error: ModelUnavailable) -> UnreadableFile:
    return UnreadableFile(f"cannot be transcribed. {advice_on(error, 'It')}")


def starter_models(rubric: Rubric, progress: Callable[[float], None]) -> Models:
    """The starter models for an English rubric, and no models for any other.

    They know the tags of the starter rubric, and of any file made from it.
    """
    if rubric.language[:2].lower() != "en":
        return Models()
    return Models(sentences=load_sentence_models(starter_folder(progress)))
