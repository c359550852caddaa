"""The fixed sample of USS that the reader reads, for `ranking` and `loop`.

Reading a dialogue takes over 3 s of CPU, so only CALLQA_BENCHMARK_SAMPLE of each file are read, and
never more than half. A hash of the words alone orders the dialogues, so a larger sample holds a
smaller one. The reader's heads were fitted on none of them.
"""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from benchmarks.support.read_calls import cached_reader
from benchmarks.support.satisfaction import Vectors, encode
from benchmarks.support.uss import RatedDialogue, read_uss
from ml.reader.reading import Reading

SAMPLE = int(os.environ.get("CALLQA_BENCHMARK_SAMPLE", "400"))
# The first of each file, on which settings are chosen. Models may learn from them, but they are
# in no figure.
DEVELOPMENT = 135


@dataclass(frozen=True)
class RatedCall:
    rated: RatedDialogue
    vectors: Vectors
    # None outside the sample.
    reading: Reading | None
    is_tested: bool


def uss_calls(data: Path, *, with_unread: bool) -> dict[str, list[RatedCall]]:
    """Each file's dialogues, the sample first."""
    reader, calls = cached_reader(), {}
    for name, dialogues in read_uss(data).items():
        size = min(SAMPLE, len(dialogues) // 2)
        rated = sorted(dialogues, key=_lot)[: None if with_unread else size]
        calls[name] = [
            RatedCall(
                one,
                vectors,
                reader.read(one.dialogue, [])[0] if at < size else None,
                is_tested=min(DEVELOPMENT, len(dialogues) // 4) <= at < size,
            )
            for at, (one, vectors) in enumerate(zip(rated, encode(rated), strict=True))
        ]
    return calls


def _lot(rated: RatedDialogue) -> str:
    words = "\n".join(utterance.text for utterance in rated.dialogue.utterances)
    return hashlib.sha256(words.encode()).hexdigest()
