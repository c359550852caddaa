"""The speech stage: a recording becomes a redacted copy to play and, if need be, a transcript."""

import errno
import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, cast

from django.conf import settings
from django.db import transaction

from callqa.accounts.models import Centre
from callqa.calls import lifecycle
from callqa.calls.dialogues import add_lines, assign_speakers, dialogue_of
from callqa.calls.files import delete_originals, mute_later, originals_of, store_playback
from callqa.calls.models import Call, Utterance
from callqa.intake.admission import replace_transcript
from callqa.intake.pairing import lacks_transcript
from callqa.intake.results import CHUNK
from callqa.intake.retrying import fail_recording
from callqa.jobs.deadlines import time_limit
from callqa.jobs.errors import Postponed
from callqa.rubrics.scopes import versions_in_use
from callqa.scoring.hints import accusing_in, known_prompts
from callqa.trained.models import ModelVersion
from callqa.tuning import tuned
from callqa.tuning.vocabulary import learned_terms, terms_for
from ml.dialogue import Channel, Dialogue, Span
from ml.errors import ModelUnavailable, ServerBusy, UnknownLanguage, UnreadableFile
from ml.redaction.keypad import with_keypad_lines
from ml.redaction.kinds import Kind
from ml.redaction.redact import mask, redact
from ml.speech.audio import probe
from ml.speech.recognition.endpoint import Endpoint
from ml.speech.recording import Recording
from ml.speech.transcriber import default_cache, load_transcriber
from ml.transcripts.alignment import with_starts

if TYPE_CHECKING:
    from ml.speech.backlog import Transcriber

logger = logging.getLogger(__name__)

MODEL_ADVICE = (
    "CallQA needs to reach huggingface.co once, or CALLQA_SPEECH_MODEL must name a"
    " folder that holds the model. Then retry."
)
SERVER_ADVICE = "Check it, CALLQA_SPEECH_URL and CALLQA_SPEECH_API_KEY. Then retry."
LANGUAGE_ADVICE = "Name a model that knows its language in CALLQA_SPEECH_MODEL. Then retry."
# Time limits. A batch may go without progress for this long plus its longest recording's length.
LEAST_TIME = timedelta(minutes=15)
TIME_TO_DOWNLOAD_A_MODEL = timedelta(hours=2)
# Seconds by which a transcript may outlast its recording, and that it may leave unaccounted for.
OVERRUN, LONGEST_GAP = 3.0, 20.0
# Where a vendor has taken a secret out of the text, which leaves it in the audio.
_VENDOR_MASK = re.compile(r"\[[A-Z][A-Z_\d]+\]|(?i:redacted)(?!\])|[*#]{3}|\b[xX]{4}")


@lru_cache(maxsize=1)
def transcriber(version: ModelVersion | None = None) -> "Transcriber":
    """The transcriber that the settings name, with a tuned version of its model if one is given."""
    url, model = settings.SPEECH_URL, tuned.speech_model()
    if version:
        try:
            folders = {tuned.origin_of(version).language: tuned.merged_folder(version)}
            loaded = load_transcriber(model, default_cache(), tuned=folders)
        except ModelUnavailable as error:
            logger.warning("%s cannot be used, so calls are heard untuned. %s", version, str(error))
        else:
            loaded.name = f"{model}, tuned {version.number}"
            return loaded
    endpoint = Endpoint(url, settings.SPEECH_API_KEY) if url else None
    return load_transcriber(model, default_cache(), endpoint=endpoint)


def current_transcriber() -> "Transcriber":
    tuned.drop_unused_copies()
    return transcriber(version) if (version := tuned.version_in_use()) else transcriber()


def transcribe_calls(
    calls: Sequence[Call], progress: Callable[[Call, float], None]
) -> Iterator[Call]:
    """Work on calls together, yielding each as soon as it is stored or has failed."""
    with ExitStack() as everything:
        copies = {call: everything.enter_context(ExitStack()) for call in calls}
        paths = {
            call: tuple(held.enter_context(each.local_file()) for each in originals_of(call))
            for call, held in copies.items()
        }
        everything.enter_context(time_limit(LEAST_TIME + _longest(paths)))
        for call in _transcribe(paths, progress):
            copies[call].close()
            yield call


def _longest(paths: Mapping[Call, tuple[Path, ...]]) -> timedelta:
    seconds = 0.0
    for path in chain.from_iterable(paths.values()):
        with suppress(UnreadableFile):  # It is refused, with its cause, in its turn.
            seconds = max(seconds, probe(path).duration)
    return timedelta(seconds=seconds)


def _transcribe(
    paths: dict[Call, tuple[Path, ...]], progress: Callable[[Call, float], None]
) -> Iterator[Call]:
    centre, unheard = Centre.current(), {}
    for call in paths:
        recording = recording_of(call, paths[call], centre)
        try:
            if not recording.paths:
                # This machine may only have lost sight of a shared disk.
                raise FileNotFoundError(errno.ENOENT, "The recording is not in the storage")
            if not _transcript_shows_secrets(call, recording.paths):
                unheard[call] = recording
                continue
            _store(call, recording, None, centre)
        except UnreadableFile as error:
            _refuse(call, error)
        yield call
    if unheard:
        yield from _hear(unheard, centre, progress)


def _hear(
    unheard: dict[Call, Recording], centre: Centre, progress: Callable[[Call, float], None]
) -> Iterator[Call]:
    calls, recordings = list(unheard), with_hints(unheard)
    try:
        with time_limit(TIME_TO_DOWNLOAD_A_MODEL):
            hearer = current_transcriber()
        for at, result in hearer.transcribe(recordings, lambda n, f: progress(calls[n], f)):
            call = calls[at]
            if isinstance(result, UnreadableFile):
                _refuse(call, result)
            elif isinstance(result, ModelUnavailable):
                fail_recording(call, advice_on(result, call.file_name), can_retry=True)
            else:
                _store(call, unheard[call], result, centre, hearer.name)
            del unheard[call]
            yield call
    except ServerBusy as busy:
        raise Postponed(
            f"{busy} It will be asked again.", timedelta(seconds=busy.seconds)
        ) from busy
    except ModelUnavailable as error:
        for call in unheard:
            fail_recording(call, advice_on(error, call.file_name), can_retry=True)
            yield call


def _refuse(call: Call, error: UnreadableFile) -> None:
    """Fail an unreadable recording for good, unless the cause was a system or memory error.

    Only what is wrong with the file itself is a reason to delete it, so those errors are raised.
    """
    if isinstance(error.__cause__, OSError | MemoryError):
        raise error.__cause__
    fail_recording(call, error.naming(call.file_name), can_retry=False)


def advice_on(error: ModelUnavailable, name: str) -> str:
    if isinstance(error, UnknownLanguage):
        return f"{name} {error}. {LANGUAGE_ADVICE}"
    return f"{str(error).rstrip('.')}. {SERVER_ADVICE if settings.SPEECH_URL else MODEL_ADVICE}"


def recording_of(call: Call, paths: tuple[Path, ...], centre: Centre) -> Recording:
    vocabulary = (call.source and call.source.vocabulary) or centre.vocabulary
    words = tuple(line.strip() for line in vocabulary.splitlines() if line.strip())
    channel = cast(Channel | None, call.agent_channel or None)
    return Recording(paths, channel, call.language, words)


def with_hints(recordings: Mapping[Call, Recording]) -> list[Recording]:
    """The recordings, with what the rubrics, earlier calls and corrections say to listen for."""
    accuses, prompts = accusing_in(each.rubric for each in versions_in_use()), known_prompts()
    learned = learned_terms(accuses)
    return [
        replace(
            each,
            vocabulary=tuple(dict.fromkeys([*each.vocabulary, *terms_for(call, learned)])),
            accuses=accuses,
            prompts=prompts,
        )
        for call, each in recordings.items()
    ]


def _transcript_shows_secrets(call: Call, paths: Sequence[Path]) -> bool:
    """Whether a transcript that was sent can be trusted to say where the audio holds secrets."""
    if not call.has_sent_transcript:
        return False
    dialogue = dialogue_of(call, list(call.utterances.all()))
    if not dialogue.is_timed or any(_VENDOR_MASK.search(u.text) for u in dialogue.utterances):
        return False
    if not call.secret_stretches and all(u.end is None for u in dialogue.utterances):
        return False  # Its times may be those of `_time_lines`, from an attempt that was cut short.
    voices = {utterance.voice for utterance in dialogue.utterances}
    if len(voices) == 1 and "" not in voices:
        return False  # It may be one party's side alone.
    duration, covered = max(probe(path).duration for path in paths), 0.0
    for utterance in dialogue.utterances:
        start = utterance.start or 0
        if start - covered > LONGEST_GAP and not utterance.words:
            return False
        covered = max(covered, utterance.end or start)
    return -OVERRUN <= duration - covered <= LONGEST_GAP


def _store(
    call: Call, recording: Recording, heard: Dialogue | None, centre: Centre, heard_by: str = ""
) -> None:
    redacted = redact(heard, names=centre.masks_names) if heard else None
    if redacted and call.has_sent_transcript and not call.has_one_side:
        _time_lines(call, redacted.dialogue)
    duration = max(probe(path).duration for path in recording.paths)
    muted = [*_known_secrets(call, duration), *map(list, redacted.muted if redacted else ())]
    playback = store_playback(call, recording.paths, [(start, end) for start, end in muted])
    duration = playback.duration
    with transaction.atomic():
        call.lock()
        if [each.name for each in originals_of(call)] != [path.name for path in recording.paths]:
            return  # The other party's file has come in meanwhile, and a job with it.
        lifecycle.recording_stored(call, duration)
        mute_later(call, [late for late in _known_secrets(call, duration) if late not in muted])
        if redacted and lacks_transcript(call):
            replace_transcript(call, redacted.dialogue, heard_by)
            if call.agent_channel not in ("", recording.agent_channel):
                assign_speakers(call)  # Its record has come in meanwhile.
        elif playback.keyings and call.has_sent_transcript:
            rows = list(call.utterances.all())
            add_lines(call, rows, with_keypad_lines(dialogue_of(call, rows), playback.keyings))
        lifecycle.request_assessment(call, priority=1)
    discard_original(call)


def _time_lines(call: Call, heard: Dialogue) -> None:
    """Give an untimed transcript's lines their start times, from what was heard in the audio.

    Without times, masking one word by hand would have to silence the whole recording.
    """
    rows = list(call.utterances.all())
    for row, line in zip(rows, with_starts(dialogue_of(call, rows), heard).utterances, strict=True):
        row.start = line.start
    Utterance.objects.bulk_update(rows, ["start"], batch_size=CHUNK)


def _known_secrets(call: Call, duration: float) -> list[list[float]]:
    """What the stored transcript hides: by redaction, and by hand before there was any audio."""
    if not call.has_transcript:
        return []
    dialogue = replace(dialogue_of(call, list(call.utterances.all())), duration=duration)
    by_hand = [
        Span(index, *found.span())
        for index, utterance in enumerate(dialogue.utterances)
        for found in re.finditer(re.escape(Kind.OTHER.mask), utterance.text)
    ]
    return [*call.secret_stretches, *map(list, mask(dialogue, by_hand).muted)]


def discard_original(call: Call) -> None:
    with transaction.atomic():
        call.lock()
        if call.has_audio and not call.keeps_original:
            delete_originals(call)
