import numpy as np
import pytest

from ml.assessment import Answer, Findings, Method
from ml.dialogue import Dialogue, Speaker, Utterance
from ml.ranking.labels import Example
from ml.rubric.arithmetic import score
from ml.rubric.form import Criterion, Rubric
from ml.sampling.estimates import Review

SMALL_TALK = [
    "the parcel came late",
    "my card was charged",
    "thanks very much",
    "the app keeps closing",
    "it worked yesterday",
    "the price went up",
    "please check the order",
    "sounds good",
]


@pytest.fixture(scope="session")
def form():
    criteria = tuple(Criterion(key=f"q{n}", title=f"Step {n}", rule="turns > 0") for n in range(8))
    return Rubric(key="form", title="Form", children=criteria)


@pytest.fixture(scope="session")
def reviewed_calls(form):
    """Calls whose human score follows the answers and, by `hidden`, what the form leaves out."""

    def calls(count, seed, hidden=25):
        rng = np.random.default_rng(seed)
        return [call(n, rng, hidden) for n in range(count)]

    def call(n, rng, hidden):
        answers = {c.key: "no" if rng.random() < 0.2 else "yes" for c in form.criteria}
        cancels, silence = rng.random() < 0.2, float(rng.integers(0, 40))
        said = [*rng.choice(SMALL_TALK, 3), *["cancel my account"] * cancels]
        dialogue = Dialogue(tuple(Utterance(Speaker.CUSTOMER, str(text)) for text in said))
        questions = score(form, answers).value
        findings = Findings(
            {key: Answer(value, Method.RULE) for key, value in answers.items()},
            (),
            {"longest_dead_air": silence, "turns": float(rng.integers(5, 40))},
            questions,
            signals={f"noise {k}": rng.random() for k in range(10)},
        )
        human = questions - hidden * (cancels + (silence > 30)) + rng.normal(0, 8)
        return Example(n, dialogue, findings, Review(human, 10, random=True))

    return calls
