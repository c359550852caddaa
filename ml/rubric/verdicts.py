"""Rules applied to one call. A verdict is true, false, or unknown and says why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ml.assessment import READER, Hit
from ml.patterns.scope import UNTIMED, TagResult
from ml.patterns.tags import Tag
from ml.rubric.form import Module
from ml.rubric.metrics import METRICS, Measurements
from ml.rubric.rules import COMPARISONS, Compare, Found, Join, Not, Order, Rule

NOT_HEARD = "not heard"


@dataclass(frozen=True, slots=True)
class Verdict:
    holds: bool | None
    hits: tuple[Hit, ...] = ()
    stretch: tuple[float, float] | None = None
    note: str = ""


@dataclass(frozen=True, slots=True)
class Facts:
    """All that rules can look at."""

    tags: Mapping[str, Tag]
    modules: Mapping[str, Module]
    tag_results: Mapping[str, TagResult]
    measurements: Measurements
    fields: Mapping[str, str]
    is_timed: bool

    def verdict(self, rule: Rule) -> Verdict:
        match rule:
            case Join(word, rules):
                return _joined([self.verdict(part) for part in rules], decisive=word == "or")
            case Not(inner):
                verdict = self.verdict(inner)
                return (
                    verdict if verdict.holds is None else replace(verdict, holds=not verdict.holds)
                )
            case Found(key) if key in self.modules:
                return self._in_order(self.modules[key])
            case Found():
                return self._found(rule)
            case Order():
                return self._order(rule)
            case Compare("metric"):
                return self._metric(rule)
            case Compare("count"):
                return self._count(rule)
            case _:
                return self._field(rule)

    def _found(self, found: Found) -> Verdict:
        seen = self.tag_results[found.key]
        hits = [hit for hit in seen.hits if found.quality in (None, "bad" if hit.poor else "good")]
        if hits:
            return Verdict(True, tuple(hits), note="poorly put" if found.quality == "bad" else "")
        if seen.doubt:
            return Verdict(None, tuple(seen.suspects), note=seen.doubt)
        if seen.hits and found.quality == "good":
            return Verdict(False, tuple(seen.hits), note="poorly put")
        return Verdict(False, stretch=seen.searched, note=NOT_HEARD)

    def _order(self, order: Order) -> Verdict:
        left, right = self._found(order.left), self._found(order.right)
        if not (left.holds and right.holds):
            return _joined([left, right], decisive=False)
        if order.relation == "before":
            pair = (left.hits[0], right.hits[0])
            holds = _precedes(*pair)
        else:
            pair = (left.hits[-1], right.hits[-1])
            holds = _precedes(*pair[::-1])
        if _share_a_turn(*pair):
            return Verdict(None, pair, note="both were said in one turn")
        # An uncertain hit further out would have come first, or last.
        suspects = self.tag_results[order.right.key].suspects
        is_before = order.relation == "before"
        beyond = [
            h for h in suspects if not _precedes(*((pair[0], h) if is_before else (h, pair[0])))
        ]
        if holds and beyond:
            return Verdict(None, (pair[0], *beyond), note=self.tag_results[order.right.key].doubt)
        first, second = (order.left, order.right)
        if holds != (order.relation == "before"):
            first, second = second, first
        return Verdict(
            holds, pair, note=f"{self._title(first.key)}, then {self._title(second.key)}"
        )

    def _in_order(self, module: Module) -> Verdict:
        steps = [(key, self._found(Found(key))) for key in module.steps]
        for wanted in (False, None):
            for key, step in steps:
                if step.holds is wanted:
                    return replace(step, note=f"{self._title(key)}: {step.note}")
        taken: list[Hit] = []
        for key, step in steps:
            hit = next((h for h in step.hits if not taken or _precedes(taken[-1], h)), None)
            if hit is None:
                hits = (step.hits[-1], taken[-1])
                return Verdict(False, hits, note=f"{self._title(key)}: out of order")
            taken.append(hit)
        return Verdict(True, tuple(taken))

    def _metric(self, rule: Compare) -> Verdict:
        metric, value = METRICS[rule.key], self.measurements.values.get(rule.key)
        if value is None:
            untimed = metric.needs_times and not self.is_timed
            return Verdict(None, note=UNTIMED if untimed else "could not be measured")
        holds = COMPARISONS[rule.operator](value, float(rule.value))
        stretch = self.measurements.stretches.get(rule.key)
        return Verdict(holds, stretch=stretch, note=metric.describe(value))

    def _count(self, rule: Compare) -> Verdict:
        seen = self.tag_results[rule.key]
        count = len({hit.spans[0].utterance for hit in seen.hits})
        compare, limit = COMPARISONS[rule.operator], float(rule.value)
        # With hits possibly missed, the verdict stands only if more of them could not change it.
        possible = (count, max(count, limit), max(count, limit) + 1) if seen.doubt else (count,)
        outcomes = {compare(number, limit) for number in possible}
        if len(outcomes) > 1:
            return Verdict(None, note=seen.doubt)
        note = {0: NOT_HEARD, 1: "heard once"}.get(count, f"heard {count} times")
        return Verdict(outcomes.pop(), tuple(seen.hits), note=note)

    def _field(self, rule: Compare) -> Verdict:
        fields = {_plain(name): text for name, text in self.fields.items()}
        text = fields.get(_plain(rule.key))
        if text is None:
            return Verdict(None, note=f"the call record has no {rule.key}")
        note = f"from the call record's {rule.key}"
        if isinstance(rule.value, str):
            return Verdict(
                (_plain(text) == _plain(rule.value)) == (rule.operator == "="), note=note
            )
        try:
            return Verdict(COMPARISONS[rule.operator](float(text), rule.value), note=note)
        except ValueError:
            return Verdict(None, note=f"the call record's {rule.key} is not a number")

    def _title(self, key: str) -> str:
        title = self.tags[key].title
        return title[0].lower() + title[1:]


def _joined(verdicts: Sequence[Verdict], decisive: bool) -> Verdict:
    """Combine verdicts with "or" if `decisive` is true, and else with "and".

    This is Kleene's logic: one false settles an "and", and one true an "or", whatever is unknown.
    """
    deciding = [verdict for verdict in verdicts if verdict.holds is decisive]
    if not deciding and (unknown := [v for v in verdicts if v.holds is None]):
        return min(unknown, key=lambda verdict: (verdict.note != UNTIMED, not verdict.hits))
    basis = deciding or verdicts
    hits = tuple(hit for verdict in basis for hit in verdict.hits)
    telling = next((verdict for verdict in basis if verdict.hits), basis[0])
    return Verdict(decisive if deciding else not decisive, hits, telling.stretch, telling.note)


def _share_a_turn(first: Hit, second: Hit) -> bool:
    rows = [{span.utterance for span in hit.spans} for hit in (first, second)]
    return READER in (first.detector, second.detector) and not rows[0].isdisjoint(rows[1])


def _precedes(first: Hit, second: Hit) -> bool:
    """Whether the first hit comes before the second.

    A model's hit covers a whole utterance, so within one it fits either order.
    """
    one, other = first.spans[0], second.spans[0]
    return one.utterance < other.utterance or (
        one.utterance == other.utterance and first != second and one.start < other.end
    )


def _plain(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split())
