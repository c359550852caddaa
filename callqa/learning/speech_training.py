"""A candidate speech model, from the lines that reviewers corrected."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from callqa.accounts.models import Centre, User
from callqa.calls.files import playback_of
from callqa.calls.models import Call
from callqa.learning.gate import Candidate, Figure, Progress, TooLittle, is_held_out
from callqa.learning.models import Run
from callqa.learning.runs import attempt, retire_if_marked
from callqa.scoring.transcription import current_transcriber, recording_of, transcriber, with_hints
from callqa.storage.scratch import scratch_folder
from callqa.trained.models import ModelKind
from callqa.tuning.corrections import corrections_of, recorded_corrections
from callqa.tuning.tuned import model_for, speech_model, why_not_tunable
from ml.dialogue import Dialogue
from ml.errors import UnreadableFile
from ml.speech.backlog import Transcriber
from ml.speech.transcriber import default_cache, load_transcriber
from ml.speech.tuning import training
from ml.speech.tuning.adapter import merge
from ml.speech.tuning.comparison import Errors, errors_in, objection, often_misheard
from ml.speech.tuning.corrections import Corrected
from ml.speech.tuning.examples import Example, examples_in
from ml.speech.wer import WordErrors

MIN_LINES, MIN_HELD_OUT_LINES, MIN_HELD_OUT_CALLS = 30, 10, 3
# The newest of each, which bounds a run's time and memory however long the history.
MAX_LINES, MAX_WINDOWS, MAX_HELD_OUT_SECONDS = 1500, 300, 3600
CORRECTED, STANDING = "Words right in corrected lines", "Words unchanged in the other lines"

Calls = dict[Call, Corrected]


def tune_speech(progress: Progress = lambda share, doing: None, by: User | None = None) -> Run:
    # At once, since the untuned model can always stand in, and is the one to beat.
    retired = retire_if_marked(ModelKind.SPEECH)
    with scratch_folder() as scratch:
        run = attempt(ModelKind.SPEECH, partial(_train, scratch), progress, by)
    run.reason += retired
    run.save(update_fields=["reason"])
    return run


def _train(scratch: Path, progress: Progress) -> Candidate:
    if obstacle := why_not_tunable():
        raise TooLittle(obstacle)
    progress(0, "Collecting corrected lines")
    latest = recorded_corrections().values_list("call__language", flat=True).first()
    language = Centre.current().language or latest or "en"
    learning, held_out = _split(language)
    _check_enough(learning, held_out)
    examples = dict(_examples(learning))
    learning = {call: learning[call] for call in examples}
    _check_enough(learning, held_out)

    model, adapter, folder = model_for(language), scratch / "adapter", scratch / "model"
    windows = [window for own in examples.values() for window in own]
    training.tune(
        model, language, windows, adapter, lambda share: progress(0.7 * share, "Tuning Whisper")
    )
    merge(adapter, folder)
    misheard = often_misheard([*learning.values(), *held_out.values()])
    progress(0.7, "Hearing held-out calls with the model in use")
    before = _hear(current_transcriber(), held_out)
    transcriber.cache_clear()  # This worker has no other use for the model's memory.
    progress(0.85, "Hearing held-out calls with the new model")
    tuned = load_transcriber(speech_model(), default_cache(), tuned={language: folder})
    after = _hear(tuned, held_out)
    tested = {call: each for call, each in held_out.items() if call in before and call in after}
    _check_enough(learning, tested)
    old, new = (
        errors_in(((each, heard[call]) for call, each in tested.items()), misheard)
        for heard in (before, after)
    )
    verdict = objection(old, new)
    return Candidate(
        {"calls": len(learning), "corrected lines": _lines(learning), "windows": len(windows)},
        {"model": model, "language": language, "passes": training.passes_over(len(windows))},
        lambda rival: _figures(old, new, len(tested)),
        partial(shutil.copytree, adapter, dirs_exist_ok=True),
        [call.pk for call in learning],
        objection=verdict and f"{verdict}, on calls that it had not seen.",
    )


def _split(language: str) -> tuple[Calls, Calls]:
    """The calls to learn from and those to test on, the newest first."""
    lines = recorded_corrections().filter(call__language=language)
    ids = set(lines.values_list("call", flat=True)[:MAX_LINES])
    learning, held_out, seconds = Calls(), Calls(), 0.0
    for call in Call.objects.filter(pk__in=ids).select_related("source").order_by("-pk"):
        if is_held_out(call.pk):
            group = held_out
            is_full = seconds >= MAX_HELD_OUT_SECONDS and _can_test_on(held_out)
        else:
            group, is_full = learning, len(learning) >= MAX_WINDOWS
        if is_full or not call.is_playable:
            continue
        corrected = corrections_of(call, list(call.utterances.all()))
        if corrected.clear_corrections:
            group[call] = corrected
            seconds += (call.duration or 0) if group is held_out else 0
    return learning, held_out


def _lines(calls: Calls) -> int:
    return sum(len(each.clear_corrections) for each in calls.values())


def _can_test_on(calls: Calls) -> bool:
    return _lines(calls) >= MIN_HELD_OUT_LINES and len(calls) >= MIN_HELD_OUT_CALLS


def _check_enough(learning: Calls, held_out: Calls) -> None:
    if _lines(learning) < MIN_LINES or not _can_test_on(held_out):
        raise TooLittle(
            f"Tuning needs {MIN_LINES} corrected lines to learn from, and {MIN_HELD_OUT_LINES} more"
            f" in {MIN_HELD_OUT_CALLS} held-out calls. It has {_lines(learning)}, and"
            f" {_lines(held_out)} in {len(held_out)}. Lines count only if they have a recording,"
            " and nothing in or beside them is masked."
        )


def _examples(calls: Calls) -> Iterator[tuple[Call, list[Example]]]:
    count = 0
    for call, corrected in calls.items():
        # A recording can expire or be erased while the run goes on.
        with suppress(FileNotFoundError, UnreadableFile), playback_of(call).local_file() as path:
            examples = examples_in(corrected, path)[: MAX_WINDOWS - count]
            count += len(examples)
            yield call, examples
        if count == MAX_WINDOWS:
            return


def _hear(hearer: Transcriber, calls: Mapping[Call, Corrected]) -> dict[Call, Dialogue]:
    """Transcribe the calls' muted copies, as the worker would their recordings."""
    centre, recordings = Centre.current(), {}
    with ExitStack() as copies:
        for call in calls:
            with suppress(FileNotFoundError):
                path = copies.enter_context(playback_of(call).local_file())
                recordings[call] = recording_of(call, (path,), centre)
        order, results = list(recordings), hearer.transcribe(with_hints(recordings))
        return {order[at]: result for at, result in results if isinstance(result, Dialogue)}


def _figures(old: Errors, new: Errors, calls: int) -> list[Figure]:
    def right(errors: WordErrors) -> float:
        return 1 - errors.errors / errors.words

    pairs = {CORRECTED: (old.corrected, new.corrected), STANDING: (old.standing, new.standing)}
    return [Figure(title, right(a), right(b), calls) for title, (a, b) in pairs.items() if a.words]
