"""A local reader without a model. Its features go through the real `decide`."""

from dataclasses import dataclass, field, replace

import numpy as np

from callqa.judge.backends import Local
from ml.judge.decision import decide
from ml.judge.judgement import points_of
from ml.judge.probes import STATE_SIZE, probes_of
from ml.reader.lines import readable_lines
from tests.reader import scripted_reading


@dataclass
class FakeModel:
    """It can tell a refund from none, but `lean` is added to the log-odds of each answer."""

    lean: float = 0
    # The dialogues that it has read, in order.
    read: list = field(default_factory=list)
    # Called with each dialogue before it is read.
    before: object = lambda dialogue: None

    def install(self, monkeypatch):
        monkeypatch.setattr(Local, "load", lambda local, *_: _Reader(self, local.precedents()))
        return self


@dataclass
class _Reader:
    model: FakeModel
    precedents: object

    def read(self, dialogue, criteria, *, with_turns=True, suspects=()):
        self.model.before(dialogue)
        self.model.read.append(dialogue)
        reading = replace(scripted_reading(dialogue), basis="scripted") if with_turns else None
        return reading, [self._judged(readable_lines(dialogue), each) for each in criteria]

    def _judged(self, lines, criterion):
        refunds = tuple(line.index for line in lines if "have refunded" in line.text)
        features = np.zeros((len(probes_of(criterion)), 1 + STATE_SIZE), np.float16)
        features[:, 0] = self.model.lean + (3 if refunds else -3)
        evidence = [refunds or (lines[-1].index,)] * len(points_of(criterion))
        return decide(criterion, features, lines, evidence, self.precedents)
