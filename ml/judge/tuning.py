"""Teaching the local judge a teacher's and reviewers' answers (Ingle et al. 2024, section 4.1.2).

The paper's student learns to write the teacher's whole response. This one writes nothing, so it
learns the answer and the finding for each point, in an adapter and in each question's precedents.
The adapter's training can be stopped and taken up again.
"""

import hashlib
import json
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ml.judge.adapter import Adapter
from ml.judge.judgement import question_digest
from ml.judge.local import Learned, option_scores
from ml.judge.precedents import Array, Precedents, offsets, wording_weights
from ml.judge.probes import probes_of
from ml.judge.reader import Reader, Reading
from ml.reader.lines import NumberedLine
from ml.rubric.form import Criterion

EPOCHS = 2
# A few dozen lessons are gone through more often, or they would leave no mark.
FEWEST_STEPS = 40
BATCH = 16
# At ten times this, the adapter learns only to give every call even odds.
LEARNING_RATE = 1e-3
STEPS_A_CHECKPOINT = 10


@dataclass(frozen=True, slots=True)
class Lesson:
    lines: Sequence[NumberedLine]
    # From `stored_reading`. Without one, which is the costly part, only the wording teaches.
    reading: Path | None
    criterion: Criterion
    value: str
    # For each point of the plan, where a teacher said.
    met: tuple[bool, ...] = ()
    weight: float = 1.0

    @property
    def chosen(self) -> int:
        return [option.key for option in self.criterion.options].index(self.value)


def stored_reading(
    reader: Reader, lines: Sequence[NumberedLine], criteria: Sequence[Criterion], folder: Path
) -> Path:
    """Reads the call unless the folder has its reading already."""
    probes = [probe for criterion in criteria for probe in probes_of(criterion)]
    path = folder / _file_name([reader.name, [(x.speaker, x.text) for x in lines], probes])
    if not path.exists():
        reader.read(lines, probes).save(path)
    return path


@torch.no_grad()
def log_odds_of(reader: Reader, lessons: Sequence[Lesson], adapter: Adapter) -> list[Tensor]:
    batches = (lessons[first : first + BATCH] for first in range(0, len(lessons), BATCH))
    return [odds for batch in batches for odds in _log_odds(reader, batch, adapter)]


def tune(
    reader: Reader,
    lessons: Sequence[Lesson],
    folder: Path,
    progress: Callable[[float], None] = lambda share: None,
) -> Learned:
    adapter = _adapter(reader, [lesson for lesson in lessons if lesson.reading], folder, progress)
    questions = defaultdict(list)
    for lesson in lessons:
        questions[question_digest(lesson.criterion)].append(lesson)
    weights = {digest: _precedent(reader, own, adapter) for digest, own in questions.items()}
    return Learned(adapter, Precedents(weights))


def _precedent(reader: Reader, lessons: Sequence[Lesson], adapter: Adapter) -> Array:
    criterion, calls = lessons[0].criterion, [lesson.lines for lesson in lessons]
    chosen, weights = [x.chosen for x in lessons], [x.weight for x in lessons]
    found = wording_weights(len(criterion.options), calls, chosen, weights)
    if read := [lesson for lesson in lessons if lesson.reading]:
        scores = [option_scores(criterion, odds) for odds in log_odds_of(reader, read, adapter)]
        table = torch.stack(scores).cpu().numpy()
        found[:, -1] += offsets(table, [x.chosen for x in read], _balanced_weights(read))
    return found


def _adapter(
    reader: Reader, lessons: Sequence[Lesson], folder: Path, progress: Callable[[float], None]
) -> Adapter:
    """Goes on from the folder's checkpoint for these same lessons, if it has one."""
    taught = [
        (_reading(x).name, question_digest(x.criterion), x.value, x.met, x.weight) for x in lessons
    ]
    checkpoint = folder / _file_name([taught, EPOCHS, BATCH, LEARNING_RATE])
    adapter = reader.new_adapter()
    optimiser = torch.optim.AdamW([each.requires_grad_() for each in adapter.learned.values()])
    batches, weights = _batches(len(lessons)), _balanced_weights(lessons)
    for step in range(_restore(checkpoint, adapter, optimiser), len(batches)):
        batch = [lessons[at] for at in batches[step]]
        losses = torch.stack([*map(_loss, batch, _log_odds(reader, batch, adapter))])
        optimiser.zero_grad()
        (losses * losses.new_tensor([weights[at] for at in batches[step]])).mean().backward()
        torch.nn.utils.clip_grad_norm_(adapter.learned.values(), 1)
        warmth = min(1, (step + 1) / math.ceil(len(batches) / 10))
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * warmth * (1 - step / len(batches))
        optimiser.step()
        if (step + 1) % STEPS_A_CHECKPOINT == 0 or step + 1 == len(batches):
            _store(checkpoint, adapter, optimiser)
            progress((step + 1) / len(batches))
    return adapter


def _log_odds(reader: Reader, lessons: Sequence[Lesson], adapter: Adapter) -> list[Tensor]:
    asked = [(Reading.load(_reading(x)), probes_of(x.criterion)) for x in lessons]
    return reader.log_odds(asked, adapter)


def _reading(lesson: Lesson) -> Path:
    assert lesson.reading, "Only a call that was read can be put to the model."
    return lesson.reading


def _loss(lesson: Lesson, odds: Tensor) -> Tensor:
    loss = -option_scores(lesson.criterion, odds).log_softmax(0)[lesson.chosen]
    if lesson.met and lesson.criterion.plan:
        met = odds.new_tensor(lesson.met)
        loss = loss + binary_cross_entropy_with_logits(odds[-len(met) :], met)
    return loss


def _batches(count: int) -> list[list[int]]:
    chance = random.Random(0)
    epochs = max(EPOCHS, math.ceil(FEWEST_STEPS * BATCH / count))
    order = [at for _ in range(epochs) for at in chance.sample(range(count), count)]
    return [order[first : first + BATCH] for first in range(0, len(order), BATCH)]


def _balanced_weights(lessons: Sequence[Lesson]) -> list[float]:
    """Failures are rare and matter most, but full balance would cry wolf. This goes halfway."""
    questions = Counter(lesson.criterion.key for lesson in lessons)
    answers = Counter((lesson.criterion.key, lesson.value) for lesson in lessons)
    weights = [
        x.weight * (questions[x.criterion.key] / answers[x.criterion.key, x.value]) ** 0.5
        for x in lessons
    ]
    mean = sum(weights) / len(weights)
    return [weight / mean for weight in weights]


def _store(checkpoint: Path, adapter: Adapter, optimiser: torch.optim.Optimizer) -> None:
    tensors: dict[str, Tensor] = {}
    for name, learned in adapter.learned.items():
        state = {"value": learned.detach()} | optimiser.state[learned]
        tensors |= {f"{name}/{part}": tensor.cpu() for part, tensor in state.items()}
    unfinished = checkpoint.with_suffix(".unfinished")
    save_file(tensors, unfinished)
    unfinished.replace(checkpoint)


def _restore(checkpoint: Path, adapter: Adapter, optimiser: torch.optim.Optimizer) -> int:
    """Says how many steps have been taken."""
    if not checkpoint.exists():
        return 0
    stored = load_file(checkpoint)
    for name, learned in adapter.learned.items():
        learned.detach().copy_(stored[f"{name}/value"])
        optimiser.state[learned] = {"step": (step := stored[f"{name}/step"])} | {
            part: stored[f"{name}/{part}"].to(learned.device) for part in ("exp_avg", "exp_avg_sq")
        }
    return int(step)


def _file_name(contents: object) -> str:
    return f"{hashlib.sha256(json.dumps(contents).encode()).hexdigest()[:32]}.safetensors"
