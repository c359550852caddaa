"""The risk of a dialogue so far, and what to do about it. Nothing here loads scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from callqa.live.models import BusinessModel
from callqa.trained.models import ModelKind, ModelVersion, current
from ml.escalation.revenue import NEVER, PAPERS_POLICY, Advice, Policy, Prices, Trial, advise
from ml.escalation.turns import Turn
from ml.escalation.warning import EarlyWarning

MOST_RULES_GIVEN = 5
# A person's call earns no revenue for automation, so it is flagged once likelier bad than not.
AGENTS_THRESHOLD = 0.5
NO_MODEL = "No early-warning model has been trained for {} yet, so there is no risk to give."

load_warning = lru_cache(maxsize=4)(EarlyWarning.load)
load_trial = lru_cache(maxsize=2)(Trial.load)


@dataclass(frozen=True)
class Answer:
    turn: int
    decision: str
    detail: str
    risk: float | None = None
    rules: list[str] = field(default_factory=list)
    model: int | None = None


def answer_to(turns: Sequence[Turn], *, is_bot: bool, escalated_at_turn: int | None) -> Answer:
    version = current(ModelKind.BOT_WARNING if is_bot else ModelKind.AGENT_WARNING)
    if version is None:
        return Answer(len(turns), "continue", NO_MODEL.format("bots" if is_bot else "agents"))
    forecast = load_warning(version.folder).forecast(turns)
    if escalated_at_turn:
        escalates, detail = True, f"It was to be escalated at turn {escalated_at_turn}."
    elif is_bot:
        policy = policy_of(version)
        escalates, detail = policy.escalates(len(turns), forecast.risk), f"{policy}."
    else:
        escalates = forecast.risk >= AGENTS_THRESHOLD
        detail = f"Escalate if the risk reaches {AGENTS_THRESHOLD:.0%}."
    return Answer(
        len(turns),
        "escalate" if escalates else "continue",
        detail,
        round(forecast.risk, 4),
        forecast.reasons[:MOST_RULES_GIVEN],
        version.number,
    )


def policy_of(version: ModelVersion) -> Policy:
    """The escalation policy to use with a model.

    With prices, it is a policy that has been seen to pay, or else never to escalate. Without
    prices, it is the paper's.
    """
    if (prices := BusinessModel.current().prices) is None:
        return PAPERS_POLICY
    advice = advice_for(version.folder, prices)
    return advice.policy if advice else NEVER


@lru_cache(maxsize=8)
def advice_for(folder: Path, prices: Prices) -> Advice | None:
    return advise(load_trial(folder), prices)
