"""Whisper's weights in CTranslate2's format: fetched and converted once, then kept."""

import hashlib
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from ml.errors import ModelUnavailable

# Enough to tell whether a call is in the language stated, at an eighth of the small model's cost.
LANGUAGE_MODEL = "openai/whisper-tiny"


def twin_of(model: str) -> str:
    """The model for other languages than English, which may be the same one."""
    return model if Path(model).is_dir() else model.removesuffix(".en")


def converted_model(model: str, cache: Path) -> Path:
    """The folder to load `model` from, be it a name on the hub or a folder itself."""
    folder = cache / "whisper" / _folder_name(model)
    if not folder.is_dir():
        try:
            _fetch(model, folder)
        except OSError as error:  # The cache may be read-only, or full.
            raise ModelUnavailable(f"The speech model {model} cannot be stored: {error}") from error
    return folder


def _fetch(model: str, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"), TemporaryDirectory(dir=folder.parent) as scratch:
        if not folder.is_dir():
            draft = Path(scratch, "model")
            # In a process of its own, so that the full-size weights leave with it.
            command = [sys.executable, "-P", __file__, model, str(draft)]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2]
                raise ModelUnavailable(f"The speech model {model} cannot be loaded: {cause}")
            draft.rename(folder)


def _folder_name(model: str) -> str:
    source = Path(model)
    if not source.is_dir():
        return re.sub(r"[^\w.-]", "--", model)
    # A folder's weights can be replaced, as after fine-tuning.
    state = [(str(p), p.stat().st_mtime_ns) for p in sorted(source.resolve().iterdir())]
    return f"{source.resolve().name}-{hashlib.sha256(repr(state).encode()).hexdigest()[:12]}"


def _convert(model: str, target: str) -> None:
    from huggingface_hub import snapshot_download

    wanted = ["*.json", "*.txt", "model.safetensors", "model-*.safetensors", "model.bin"]
    source = model if Path(model).is_dir() else snapshot_download(model, allow_patterns=wanted)
    if Path(source, "model.bin").is_file():
        shutil.copytree(source, target, copy_function=shutil.copyfile)
        return

    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    converter = TransformersConverter(source, copy_files=["preprocessor_config.json"])
    converter.convert(target, quantization="int8")
    AutoTokenizer.from_pretrained(source).backend_tokenizer.save(f"{target}/tokenizer.json")


if __name__ == "__main__":
    from ml.speech.recognition.whisper import Whisper

    try:
        _convert(*sys.argv[1:])
        Whisper(Path(sys.argv[2]), threads=1)  # A folder that does not load is not kept.
    except Exception as error:
        sys.exit(" ".join(str(error).split()))
