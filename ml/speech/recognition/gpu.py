"""Loading Whisper on an NVIDIA GPU."""

import ctypes
import logging
import sys
from pathlib import Path

import ctranslate2
import numpy as np

logger = logging.getLogger(__name__)

# As the `gpu` extra installs them, each before the one that needs it.
_CUBLAS = ("nvidia/cublas/lib/libcublasLt.so.12", "nvidia/cublas/lib/libcublas.so.12")
_FRAMES = 3000


def on_gpu(folder: Path) -> ctranslate2.models.Whisper | None:
    if not ctranslate2.get_cuda_device_count():
        return None
    try:
        _load_cublas()
        model = ctranslate2.models.Whisper(str(folder), "cuda", compute_type="auto")
        # CUDA's libraries are only looked for when they are first needed.
        silence = np.zeros((1, model.n_mels, _FRAMES), np.float32)
        model.encode(ctranslate2.StorageView.from_array(silence))
    except (RuntimeError, OSError) as error:
        logger.warning(
            "The GPU cannot be used, so speech is recognised without it: %s. It needs CUDA 12's"
            " cuBLAS, which `pip install 'callqa[gpu]'` brings.",
            str(error),
        )
        return None
    return model


def _load_cublas() -> None:
    """CTranslate2 opens cuBLAS by its bare name, which finds pip's copy only once it is loaded.

    It is loaded privately, because torch's CUDA 13 has functions of the same names.
    """
    for library in (Path(folder, name) for folder in sys.path for name in _CUBLAS):
        if library.is_file():
            ctypes.CDLL(str(library), ctypes.RTLD_LOCAL)
