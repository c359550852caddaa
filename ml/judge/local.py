"""The reader on this machine. One pass over a call gives its reading and answers its questions."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from ml.dialogue import Dialogue
from ml.judge.decision import decide
from ml.judge.evidence import evidence_for
from ml.judge.judgement import Judgement, unsure
from ml.judge.precedents import NO_PRECEDENTS, Precedents
from ml.judge.probes import features_of, probes_of
from ml.reader.heads import Heads
from ml.reader.lines import readable_lines, set_aside_note
from ml.reader.prompt import Turn, turns_of
from ml.reader.reading import Reading
from ml.reader.states import Passage, States
from ml.rubric.form import Criterion

# In characters. Questions about a longer call are asked of an excerpt that fits one window.
LONGEST_WHOLE_CALL = 4500
# The excerpt has this many turns of the opening and of the close, and around each line of evidence.
EDGE_TURNS, TURNS_AROUND = 4, 1
# Questions take memory as the call does, so more than this many probes need another pass.
PROBES_AT_ONCE = 40


class LocalReader:
    def __init__(
        self,
        states_of: Callable[[Passage], States],
        heads: Heads,
        precedents: Precedents = NO_PRECEDENTS,
    ) -> None:
        self._states_of, self._heads, self._precedents = states_of, heads, precedents

    def read(
        self,
        dialogue: Dialogue,
        criteria: Sequence[Criterion],
        *,
        with_turns: bool = True,
        suspects: Collection[int] = (),
    ) -> tuple[Reading | None, list[Judgement]]:
        turns, lines = turns_of(dialogue), readable_lines(dialogue)
        if not turns:
            nothing = Reading.from_chances(0, {}, doubt="nothing was said")
            return nothing, [unsure("Nothing was said.")] * len(criteria)
        doubt = self._heads.doubt_about(dialogue.language)
        asked = [] if doubt else criteria
        evidence = evidence_for(asked, lines, dialogue.language) if asked else []
        probes = [probes_of(criterion) for criterion in asked]
        left = [probe for own in probes for probe in own]
        cited = [*suspects, *(row for own in evidence for point in own for row in point)]
        shown = _excerpt(turns, cited)
        reading, answers = None, []
        if with_turns:
            shared = left[:PROBES_AT_ONCE] if shown == turns else []
            states = self._states_of(Passage(turns, shared))
            reading = replace(self._heads.reading(turns, states), doubt=doubt)
            answers, left = [states], left[len(shared) :]
        for first in range(0, len(left), PROBES_AT_ONCE):
            passage = Passage(shown, left[first : first + PROBES_AT_ONCE], with_probes=False)
            answers.append(self._states_of(passage))
        if not asked:
            return reading, [unsure(f"{doubt.capitalize()}.")] * len(criteria)
        features = np.vstack([features_of(states) for states in answers])
        split = np.split(features, np.cumsum([len(own) for own in probes])[:-1])
        found = (
            decide(criterion, own, lines, points, self._precedents)
            for criterion, own, points in zip(asked, split, evidence, strict=True)
        )
        note = set_aside_note(dialogue)
        return reading, [replace(each, synthesis=each.synthesis + note) for each in found]


def _excerpt(turns: list[Turn], cited: Sequence[int]) -> list[Turn]:
    """The whole call if it is short, and otherwise its edges and the turns around the evidence."""
    if sum(len(turn.line) for turn in turns) <= LONGEST_WHOLE_CALL:
        return turns
    near = [at for row in cited for at, turn in enumerate(turns) if row in turn.utterances]
    around = (at + step for step in range(-TURNS_AROUND, TURNS_AROUND + 1) for at in near)
    edges = [*range(len(turns) - EDGE_TURNS, len(turns)), *range(EDGE_TURNS)]
    kept, size = [], 0
    for at in dict.fromkeys([*near, *edges, *around]):
        if 0 <= at < len(turns) and (size := size + len(turns[at].line)) <= LONGEST_WHOLE_CALL:
            kept.append(at)
    return [turns[at] for at in sorted(kept)]
