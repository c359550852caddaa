"""What a reading says of the whole call: P(bad) before any training, and signals to learn from.

A call is bad if the agent did wrong, or if the customer was let down. The reader's `BAD_CALL` head
knows only the first. Among calls without misconduct, which are most, it gives no useful order.
The numbers here were chosen on the development part of the `ranking` benchmark.
"""

import math
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from ml.patterns.heads import UNSOLVED
from ml.reader.detection import SIGNAL_PREFIX
from ml.reader.reading import BAD_CALL, NEVER, Reading

# Faint signs of misconduct are mostly noise, so its log-odds are multiplied by this.
SHARPNESS = 2.0
# Policies and prices let customers down too, so such a call comes after likely misconduct.
MOST_FOR_LET_DOWN = 0.7
ORDINARY_LOG_ODDS = -1.0
# In a mean over the customer's turns, how much each counts against the one after it.
FADING = 0.9


class Sign(NamedTuple):
    head: str
    # Whether it is the mean of the head's log-odds over the turns, or else the highest.
    is_mean: bool
    # Its value in an ordinary call, and what each unit above that adds to the log-odds.
    ordinary: float
    weight: float


# By their keys among a call's signals. Log-odds still differ where probabilities are all near 0.
SIGNS = {
    f"{SIGNAL_PREFIX}{sign.head}: log-odds": sign
    for sign in (
        Sign(UNSOLVED, is_mean=False, ordinary=-5.7, weight=0.25),
        Sign("satisfied", is_mean=True, ordinary=-4.0, weight=-0.85),
        Sign("unresolved", is_mean=True, ordinary=-4.1, weight=0.3),
        Sign("complaint", is_mean=False, ordinary=-7.0, weight=0.25),
    )
}


def signals_of(reading: Reading) -> dict[str, float]:
    """The signs that the customer was let down, if the customer is heard.

    A server's reading is too coarse to give them.
    """
    signals = {}
    for key, sign in SIGNS.items() if reading.components.size else ():
        if own := [float(x) for x in reading.log_odds.get(sign.head, ()) if x > NEVER]:
            weights = [FADING**later for later in reversed(range(len(own)))]
            signals[key] = fmean(own, weights) if sign.is_mean else max(own)
    # The head of the whole call answers even where none of the customer's does.
    return signals if any(SIGNS[key].head != UNSOLVED for key in signals) else {}


def let_down_effects(signals: Mapping[str, float]) -> dict[str, float]:
    """By signal, what it adds to the log-odds that the customer was let down."""
    return {k: s.weight * (signals[k] - s.ordinary) for k, s in SIGNS.items() if k in signals}


def let_down(effect: float) -> float:
    """The part of P(bad) that comes from the customer's side, given the sum of the effects."""
    return MOST_FOR_LET_DOWN * chance(ORDINARY_LOG_ODDS + effect)


def p_bad_of(reading: Reading) -> float:
    if not (effects := let_down_effects(signals_of(reading))):
        return reading.highest(BAD_CALL)
    misconduct = chance(SHARPNESS * float(reading.log_odds[BAD_CALL].max()))
    return 1 - (1 - misconduct) * (1 - let_down(sum(effects.values())))


def chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def log_odds(chance: float) -> float:
    held = min(max(chance, 0.01), 0.99)
    return math.log(held / (1 - held))
