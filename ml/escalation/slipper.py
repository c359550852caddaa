"""SLIPPER (Cohen and Singer 1999), as used by Schmitt, Hank and Liscombe, section 4, equation 1.

It departs from the original in five ways. Confidences are smoothed more and shrunk by a learning
rate, or rare words would each get a rule. The default rule is refitted after every rule, instead
of competing with it. Thresholds lie at quantiles, and a rule has at most four conditions.
After the first rounds, each rule may use only a random part of the conditions. And since
a risk is wanted rather than a sign, the rounds are chosen by cross-validated log loss,
and the same held-out margins scale the result to log-odds.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from ml.escalation.boosting import Booster
from ml.escalation.conditions import Conditions, Flags, Floats
from ml.escalation.rules import Facts, Rule, RuleSet

# Cross-validation stops after so many rounds that lowered the loss by less than this share.
PATIENCE = 50
WORTHWHILE = 0.001
NEAR_PERFECT = 0.002
# Of losses this close the latest is chosen: too few rounds do more harm than too many.
AS_GOOD = 0.01
# It measures after every so many rounds.
STRIDE = 5
# Boosting's margin estimates half the log-odds.
PLAIN_SCALE = 2.0


class SlipperClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that boosts a set of readable rules.

    `X` is a table of numbers, or a list of dicts of numbers, strings and frozensets of words.

    `rule_sets_` has the rules for the second of two classes, or for each of more against the rest.
    `held_out_` has, for each rule set, every example's log-odds from rules that did not see it.
    """

    def __init__(
        self,
        max_rounds: int = 200,
        learning_rate: float = 0.3,
        cv: int = 5,
        random_state: int | None = 0,
    ) -> None:
        self.max_rounds = max_rounds
        self.learning_rate = learning_rate
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        examples, y = self._examples(X, reset=True), column_or_1d(y, warn=True)
        check_classification_targets(y)
        if len(examples) != len(y):
            raise ValueError(f"There are {len(examples)} examples but {len(y)} labels.")
        self.classes_ = np.unique(y)
        if len(self.classes_) < 2:
            raise ValueError("SLIPPER cannot learn from one class.")
        conditions = Conditions(examples)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        targets = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        learned = [self._learn(conditions, y == target, seed) for target in targets]
        self.rule_sets_, self.rounds_, self.held_out_ = map(list, zip(*learned, strict=True))
        return self

    def decision_function(self, X: Any) -> Floats:
        check_is_fitted(self)
        examples = self._examples(X, reset=False)
        odds = np.array([[each.log_odds(facts) for each in self.rule_sets_] for facts in examples])
        return odds[:, 0] if len(self.rule_sets_) == 1 else odds

    def predict_proba(self, X: Any) -> Floats:
        odds = self.decision_function(X)
        odds = np.column_stack([-odds, odds]) if odds.ndim == 1 else odds
        shares: Floats = softmax(log_expit(odds), axis=1)
        return shares

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _examples(self, X: Any, *, reset: bool) -> Sequence[Facts]:
        if isinstance(X, list) and X and isinstance(X[0], Mapping):
            return X
        table = validate_data(self, X, reset=reset, dtype=float)
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(table.shape[1])])
        return [dict(zip(names, row, strict=True)) for row in table.tolist()]

    def _learn(
        self, conditions: Conditions, labels: Flags, seed: int
    ) -> tuple[RuleSet, int, Floats]:
        rounds, scale, offset, margins = self._cross_validate(conditions, labels, seed)
        booster = Booster(conditions, labels, np.arange(len(labels)), self.learning_rate, seed)
        for _ in range(rounds):
            booster.add_rule()
        rules = tuple(
            Rule(tuple(conditions.all[each] for each in rule), scale * confidence)
            for rule, confidence in sorted(booster.rules.items(), key=lambda pair: -pair[1])
        )
        return RuleSet(rules, scale * booster.default + offset), rounds, scale * margins + offset

    def _cross_validate(
        self, conditions: Conditions, labels: Flags, seed: int
    ) -> tuple[int, float, float, Floats]:
        """The best number of rounds, the scale and offset to log-odds, and the held-out margins."""
        count = min(self.cv, int(labels.sum()), int((~labels).sum()))
        if count < 2:
            return min(PATIENCE, self.max_rounds), PLAIN_SCALE, 0, np.zeros(len(labels))
        folds = list(StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, labels))
        boosters = [
            Booster(conditions, labels, rows, self.learning_rate, seed) for rows, _ in folds
        ]
        held_out_margins = np.zeros(len(labels))
        least, scale, offset = calibrate(held_out_margins, labels)
        best, improved = (0, 0.0, offset, held_out_margins.copy()), 0
        for done in range(1, self.max_rounds + 1):
            for booster, (_, rows) in zip(boosters, folds, strict=True):
                booster.add_rule()
                held_out_margins[rows] = booster.margins[rows]
            if done % STRIDE and done < self.max_rounds:
                continue
            loss, scale, offset = calibrate(held_out_margins, labels)
            if loss < least * (1 - WORTHWHILE):
                least, improved = loss, done
            if improved and loss < least * (1 + AS_GOOD):
                best = (done, scale, offset, held_out_margins.copy())
            if done - improved >= PATIENCE or least < NEAR_PERFECT:
                break
        return best


def calibrate(margins: Floats, labels: Flags) -> tuple[float, float, float]:
    """Platt's scaling: the least log loss, and the scale and offset that give it."""
    centre = margins.mean()
    centred = margins - centre

    def loss_and_slope(line: Floats) -> tuple[float, Floats]:
        odds = line[0] * centred + line[1]
        errors = expit(odds) - labels
        loss = -log_expit(np.where(labels, odds, -odds)).mean()
        return float(loss), np.array([(errors * centred).mean(), errors.mean()])

    bounds = [(0, 4 * PLAIN_SCALE), (None, None)]
    fit = minimize(loss_and_slope, [PLAIN_SCALE, logit(labels.mean())], jac=True, bounds=bounds)
    return float(fit.fun), float(fit.x[0]), float(fit.x[1] - fit.x[0] * centre)
