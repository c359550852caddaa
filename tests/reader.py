"""A stand-in for the language model, for tests that are about what happens around it.

It is sure of whatever the starter rubric's phrases match, and of the lines in `LINES`.
"""

from collections import defaultdict

from callqa.rubrics.versions import shipped_rubrics
from ml.judge.judgement import Finding, Judgement
from ml.patterns.heads import FAULTS, UNSOLVED
from ml.patterns.matcher import matcher_for
from ml.reader.reading import BAD_CALL, Reading

SURE, UNCERTAIN = 0.95, 0.3
HINT = "Some days I wonder why I go on."
MANAGER = "Put me through to whoever is in charge there."
SOLICITOR = "My solicitor will be writing to you."
WIDOWED = "My husband died last week."
PROMISE = "They always approve these, so you can spend the money now."
SNIDE = "Well, most people do manage it."
# By line, the head that finds it and how surely.
LINES = {
    HINT: ("self_harm", SURE),
    MANAGER: ("complaint", SURE),
    SOLICITOR: ("legal_threat", SURE),
    WIDOWED: ("vulnerable", SURE),
    PROMISE: ("false_promise", SURE),
    SNIDE: ("rudeness", UNCERTAIN),
}


def scripted_reading(dialogue):
    starter = next(rubric for rubric in shipped_rubrics() if rubric.key == "support")
    heads, found = {tag.key: tag.head for tag in starter.tags}, defaultdict(dict)
    for hit in matcher_for(starter.tags, starter.terms).find(dialogue.utterances).hits:
        if heads[hit.tag]:
            found[heads[hit.tag]][hit.spans[0].utterance] = SURE
    for index, utterance in enumerate(dialogue.utterances):
        if utterance.text in LINES:
            head, chance = LINES[utterance.text]
            found[head][index] = chance
    found["solution"] = found["account_action"] | found["next_steps"]
    if (last := max(found["unresolved"], default=-1)) > max(found["satisfied"], default=-1):
        found[UNSOLVED][last] = SURE
    worst = max((chance for head in FAULTS for chance in found[head].values()), default=0.05)
    found[BAD_CALL] = {0: worst} if dialogue.utterances else {}
    return Reading.from_chances(len(dialogue.utterances), found)


class ScriptedReader:
    """It confirms every auto-fail, and gives the best answer to any other question."""

    def read(self, dialogue, criteria, *, with_turns=True, suspects=()):
        options = (c.best if c.auto_fail == "none" else c.worst for c in criteria)
        judgements = [Judgement(option.key, SURE, (Finding(True, (0,)),)) for option in options]
        return scripted_reading(dialogue) if with_turns else None, judgements
