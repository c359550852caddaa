"""Scripts taken through speech and redaction, and the secrets that can still be recovered."""

import hashlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter

from benchmarks.support.secrets import telephone
from benchmarks.support.secrets.recovery import keys_in, share_recovered, symbols
from benchmarks.support.secrets.scripts import Script
from benchmarks.support.secrets.written import DIGIT_RUNS
from ml import speech
from ml.dialogue import Dialogue
from ml.redaction import keypad
from ml.redaction.redact import redact
from ml.speech.playback import write_playback
from ml.speech.recording import Recording
from ml.speech.transcriber import DEFAULT_MODEL, default_cache, load_transcriber

_DIALOGUE = TypeAdapter(Dialogue)
# A secret is recovered if so much of it is.
_ENOUGH = 0.5


@dataclass(frozen=True)
class Evidence:
    """What can be read of a call: before redaction, in the stored text and in the stored audio."""

    original: str
    text: str
    audio: str = ""


def typed(script: Script, *, tagger: bool = True) -> Evidence:
    dialogue = script.typed()
    return Evidence(_text(dialogue), _text(redact(dialogue, tagger=tagger).dialogue))


def by_pattern(evidence: Evidence) -> Evidence:
    """The baseline. It is given credit for silencing all that it masks, tones included."""
    return Evidence(evidence.original, DIGIT_RUNS.sub("", evidence.original))


def spoken(scripts: Sequence[Script]) -> list[Evidence]:
    """Each call goes through the worker's steps: transcribing, redacting, writing the playback."""
    folder = default_cache() / "benchmarks" / "dictations"
    folder.mkdir(parents=True, exist_ok=True)
    voices = Path(telephone.__file__).read_bytes()
    calls = [folder / f"{_digest(voices, s.model_dump_json().encode())}.wav" for s in scripts]
    for script, call in zip(scripts, calls, strict=True):
        if not call.exists():
            telephone.record(script, call)
    heard = _transcripts(calls, folder)
    redacted = [redact(dialogue) for dialogue in heard]
    with TemporaryDirectory() as scratch:
        stored = [Path(scratch, f"{script.id}.mp3") for script in scripts]
        for call, copy, result in zip(calls, stored, redacted, strict=True):
            write_playback([call], copy, result.muted)
        heard_again = _transcripts(stored, folder)
        return [
            Evidence(
                f"{_text(heard[n])} {keys_in(calls[n])}",
                _text(redacted[n].dialogue),
                f"{_text(heard_again[n])} {keys_in(stored[n])}",
            )
            for n in range(len(scripts))
        ]


def measure(scripts: Sequence[Script], evidence: Sequence[Evidence]) -> dict[str, float]:
    """A secret that cannot be recovered even without redaction earns no credit."""
    counted = from_text = from_audio = leaks = traces = whole_cards = harmless = lost = 0
    for script, found in zip(scripts, evidence, strict=True):
        for secret in script.secrets:
            before, text, audio = (
                share_recovered(secret, each) for each in (found.original, found.text, found.audio)
            )
            counted += max(before, text, audio) >= _ENOUGH
            from_text += text >= _ENOUGH
            from_audio += audio >= _ENOUGH
            leaks += max(text, audio) >= _ENOUGH
            traces += 0 < max(text, audio) < _ENOUGH
            whole_cards += secret.kind == "card" and max(text, audio) == 1
        for phrase in (p for p in script.harmless if _holds(found.original, p)):
            harmless += 1
            lost += not _holds(found.text, phrase)
    return {
        "recall": 1 - leaks / max(counted, 1),
        "secrets": counted,
        "from_text": from_text,
        "from_audio": from_audio,
        "fragments": traces,
        "whole_cards": whole_cards,
        "harmless_masked": lost / max(harmless, 1),
    }


def _transcripts(paths: Sequence[Path], folder: Path) -> list[Dialogue]:
    """Each is kept until its audio or the speech code changes, so a run can be taken up again."""
    sources = [*sorted(Path(speech.__file__).parent.rglob("*.py")), Path(keypad.__file__)]
    code = b"".join(source.read_bytes() for source in sources)
    kept = {path: folder / f"{_digest(code, path.read_bytes())}.json" for path in paths}
    if unheard := [path for path in paths if not kept[path].exists()]:
        transcriber = load_transcriber(DEFAULT_MODEL, default_cache())
        results = transcriber.transcribe([Recording((path,)) for path in unheard])
        for done, (at, result) in enumerate(results, 1):
            if isinstance(result, Exception):
                raise result
            kept[unheard[at]].write_bytes(_DIALOGUE.dump_json(result))
            print(f"Transcribed {done} of {len(unheard)}", end="\r", file=sys.stderr, flush=True)
    return [_DIALOGUE.validate_json(kept[path].read_bytes()) for path in paths]


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:20]


def _text(dialogue: Dialogue) -> str:
    """Speaker by speaker, so that a reply does not split the groups of a number."""
    lines = sorted(dialogue.utterances, key=lambda line: (line.speaker, line.voice))
    return " ".join(line.text for line in lines)


def _holds(text: str, phrase: str) -> bool:
    return "".join(symbols(phrase)) in "".join(symbols(text))
