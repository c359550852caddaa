"""What a tuning leaves: a few megabytes to add to a Whisper model, and which model that is.

Importing this module loads no heavy library.
"""

import hashlib
import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ml.errors import ModelUnavailable

if TYPE_CHECKING:
    from transformers import WhisperForConditionalGeneration

ORIGIN = "origin.json"


@dataclass(frozen=True)
class Origin:
    # The name or folder of the model that was tuned.
    model: str
    language: str
    # Of its weights, since those in a folder can be replaced.
    digest: str

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        return cls(**json.loads(text))

    def save(self, adapter: Path) -> None:
        (adapter / ORIGIN).write_text(json.dumps(asdict(self)))


def can_be_tuned(model: str) -> bool:
    """False for a folder that holds only converted weights."""
    return not Path(model).is_dir() or any(Path(model).glob("*.safetensors"))


def untuned(model: str) -> tuple["WhisperForConditionalGeneration", Path]:
    """A model from the hub or a folder, and the folder that its files are in."""
    from huggingface_hub import snapshot_download
    from transformers import WhisperForConditionalGeneration

    def load(folder: str) -> tuple[WhisperForConditionalGeneration, Path]:
        weights = WhisperForConditionalGeneration.from_pretrained(folder, use_safetensors=True)
        return weights.float().eval(), Path(folder)

    wanted = ["*.json", "*.txt", "model.safetensors", "model-*.safetensors"]
    try:
        if Path(model).is_dir():
            return load(model)
        try:
            return load(snapshot_download(model, allow_patterns=wanted, local_files_only=True))
        except OSError:
            return load(snapshot_download(model, allow_patterns=wanted))
    except (OSError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise ModelUnavailable(f"The weights of {model} cannot be loaded: {cause}") from error


def digest_of(whisper: "WhisperForConditionalGeneration") -> str:
    digest = hashlib.sha256()
    for weights in whisper.get_decoder().layers.parameters():
        digest.update(weights.detach().numpy())
    return digest.hexdigest()


def merge(adapter: Path, target: Path) -> None:
    """Write the tuned model as a plain folder in Transformers' format."""
    from peft import PeftModel

    origin = Origin.from_json((adapter / ORIGIN).read_bytes())
    whisper, source = untuned(origin.model)
    if digest_of(whisper) != origin.digest:
        raise ModelUnavailable(f"The weights of {origin.model} have changed since it was tuned.")
    merged = PeftModel.from_pretrained(whisper, adapter, torch_device="cpu").merge_and_unload()
    merged.half().save_pretrained(target)
    for path in [*source.glob("*.json"), *source.glob("*.txt")]:
        if not ((target / path.name).exists() or path.name.endswith(".index.json")):
            shutil.copyfile(path, target / path.name)
