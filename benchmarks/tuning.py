"""What corrections teach Whisper, on Harper Valley's calls, each held out from training in turn.

A simulated reviewer corrects the other calls. They are redacted, and learned from through the copy
that people hear, as in the product. CALLQA_SPEECH_MODEL chooses the model.
"""

import os
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.support.corrections import reviewed
from benchmarks.support.spoken import (
    Segment,
    errors_and_words,
    harper_valley,
    normalised,
    percent_with_interval,
)
from benchmarks.support.table import print_table
from ml.dialogue import MUSIC, NOT_UNDERSTOOD, Dialogue, Speaker
from ml.redaction.redact import redact
from ml.speech.backlog import Transcriber
from ml.speech.playback import write_playback
from ml.speech.recording import Recording
from ml.speech.transcriber import default_cache, load_transcriber
from ml.speech.tuning.adapter import merge
from ml.speech.tuning.comparison import errors_in, objection, often_misheard
from ml.speech.tuning.corrections import WORD, Corrected
from ml.speech.tuning.examples import examples_in
from ml.speech.tuning.training import tune
from ml.speech.vocabulary import mentions_in, terms_from

MODEL = os.environ.get("CALLQA_SPEECH_MODEL") or "openai/whisper-tiny.en"
FOLDS = 4
NAME = "Harper Valley"

Hearings = dict[Path, Dialogue]


def run(data: Path) -> dict[str, Any]:
    said = harper_valley(data, "stereo")
    if len(said) < 2:
        raise FileNotFoundError(f"{data / 'harper-valley'} holds too few calls to hold any out")
    untuned = load_transcriber(MODEL, default_cache())
    hearings: dict[str, Hearings] = defaultdict(dict)
    hearings["untuned"] = _hear(untuned, [*said])
    folds = []
    with TemporaryDirectory() as scratch:
        stored = _as_stored(hearings["untuned"], said, Path(scratch))
        for fold in range(min(FOLDS, len(said))):
            held_out = [*said][fold::FOLDS]
            taught = [each for path, each in stored.items() if path not in held_out]
            terms = terms_from((n, m) for n, (c, _) in enumerate(taught) for m in mentions_in(c))
            vocabulary = tuple(term.text for term in terms)
            started = time.process_time()
            examples = [example for each in taught for example in examples_in(*each)]
            tune(MODEL, "en", examples, adapter := Path(scratch, f"adapter-{fold}"))
            seconds = time.process_time() - started
            merge(adapter, folder := Path(scratch, f"tuned-{fold}", "model"))
            tuned = load_transcriber(MODEL, default_cache(), tuned={"en": folder})
            hearings["vocabulary"] |= _hear(untuned, held_out, vocabulary)
            hearings["tuned"] |= _hear(tuned, held_out)
            hearings["tuned, vocabulary"] |= _hear(tuned, held_out, vocabulary)
            lines = sum(len(call.clear_corrections) for call, _ in taught)
            folds.append([len(taught), lines, len(examples), seconds, ", ".join(vocabulary)])

    rows = {name: _figures(heard, hearings["untuned"], said) for name, heard in hearings.items()}
    print(f"{MODEL}, {len(said)} calls of Gridspace and Stanford's Harper Valley corpus.\n")
    print_table(["calls taught", "corrected lines", "windows", "CPU seconds", "vocabulary"], folds)
    print_table(["", *rows["untuned"]], ([name, *row.values()] for name, row in rows.items()))
    verdict = _verdict({path: call for path, (call, _) in stored.items()}, hearings)
    return {
        "model": MODEL,
        "untuned_wer": rows["untuned"]["wer"],
        "vocabulary_wer": rows["vocabulary"]["wer"],
        "tuned_wer": rows["tuned"]["wer"],
        "passes_gate": not verdict,
        "runs": rows,
    }


def _hear(
    transcriber: Transcriber, paths: Sequence[Path], vocabulary: tuple[str, ...] = ()
) -> Hearings:
    heard = {}
    for at, result in transcriber.transcribe(
        [Recording((p,), vocabulary=vocabulary) for p in paths]
    ):
        if not isinstance(result, Dialogue):
            raise SystemExit(f"{paths[at].name}: {result}")
        heard[paths[at]] = result
    return heard


def _as_stored(
    heard: Hearings, said: Mapping[Path, Sequence[Segment]], folder: Path
) -> dict[Path, tuple[Corrected, Path]]:
    """Each call corrected and redacted, with its muted copy."""
    stored = {}
    for path in said:
        segments = [replace(each, text=_with_right_name(each.text)) for each in said[path]]
        call = reviewed(heard[path], segments, _capitals(heard[path]))
        redacted = redact(call.dialogue)
        write_playback([path], copy := folder / f"{path.stem}.mp3", redacted.muted)
        stored[path] = replace(call, dialogue=redacted.dialogue), copy
    return stored


def _with_right_name(text: str) -> str:
    """The corpus has slips such as "happy valley", which the bank's own reviewer would not make.

    The error rate is still counted against the corpus as it is.
    """
    return re.sub(r"\w+ val\w+(?= national bank)", NAME.lower(), text)


def _capitals(heard: Dialogue) -> dict[str, str]:
    """How the reviewer writes the bank's name, and the other names of this call."""
    inner = [word for line in heard.utterances for word in WORD.findall(line.text)[1:]]
    plain = {word for word in inner if word.islower()}
    names = [word for word in inner if word.istitle() and word.lower() not in plain]
    return {word.lower(): word for word in (*names, *f"I {NAME} National Bank".split())}


def _figures(heard: Hearings, untuned: Hearings, said: Mapping[Path, Sequence[Segment]]) -> Any:
    counts, gains, names = [], [], []
    for path, segments in said.items():
        parties = (Speaker.AGENT, Speaker.CUSTOMER)
        truth = [" ".join(s.text for s in segments if s.speaker is party) for party in parties]
        errors, words = errors_and_words(truth, texts := _by_channel(heard[path]))
        counts.append((errors, words))
        gains.append((errors_and_words(truth, _by_channel(untuned[path]))[0] - errors, words))
        pairs = zip(map(_with_right_name, truth), texts, strict=True)
        names += [(_times_named(text), _times_named(found)) for text, found in pairs]
    wer, interval = percent_with_interval(counts)
    gain, gain_interval = percent_with_interval(gains)
    return {
        "wer": wer,
        "wer_interval": interval,
        "gain": gain,
        "gain_interval": gain_interval,
        "name_said": sum(times for times, _ in names),
        "name_heard": sum(map(min, names)),
        "name_added": sum(max(found - times, 0) for times, found in names),
    }


def _by_channel(heard: Dialogue) -> list[str]:
    lines = [line for line in heard.utterances if line.text not in (MUSIC, NOT_UNDERSTOOD)]
    return [
        " ".join(line.text for line in lines if (line.voice == "right") == is_right)
        for is_right in (False, True)
    ]


def _times_named(text: str) -> int:
    return normalised(text).count(NAME.lower())


def _verdict(calls: Mapping[Path, Corrected], hearings: Mapping[str, Hearings]) -> str:
    """What the product's gate makes of all the held-out calls together."""
    misheard = often_misheard(calls.values())
    errors = {
        name: errors_in(((call, heard[path]) for path, call in calls.items()), misheard)
        for name, heard in hearings.items()
    }
    print_table(
        ["", "errors in corrected lines", "of words", "in lines left standing", "of words"],
        (
            [name, e.corrected.errors, e.corrected.words, e.standing.errors, e.standing.words]
            for name, e in errors.items()
        ),
    )
    verdict = objection(errors["vocabulary"], errors["tuned, vocabulary"])
    print(f"The gate, with the vocabulary on both sides: {verdict or 'It is promoted'}.")
    return verdict
