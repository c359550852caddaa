"""Compose synthetic calls from a script book, with the answers that a careful reviewer would give.

The criteria are the starter rubric's.
"""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from callqa.demo.script_book import (
    GOOD,
    LINES_OF_BUSINESS,
    Label,
    Passage,
    Scenario,
    ScriptBook,
    load_script_book,
)
from ml.assessment import NO, NOT_APPLICABLE, YES
from ml.dialogue import Dialogue, Speaker, Utterance

__all__ = ["LINES_OF_BUSINESS", "DemoCall", "compose", "load_script_book"]

NON_CALL_SHARE = 0.03
TRANSFER_SHARE = 0.06
VULNERABLE_SHARE = 0.03


@dataclass(frozen=True, slots=True)
class DemoCall:
    dialogue: Dialogue
    # Each criterion's key, with an option's key or `na`.
    truth: Mapping[str, str]
    topic: str
    # One for each utterance.
    labels: tuple[Label, ...]
    # False for a voicemail or a call of a few seconds, where every answer is `na`.
    scorable: bool


class Outcome(Enum):
    FIXED = auto()
    MISINFORMED = auto()
    VAGUE = auto()
    REFUSED = auto()
    TRANSFERRED = auto()


def compose(
    script_book: ScriptBook,
    rng: random.Random,
    agent_first_name: str,
    line: str,
    skill: float,
    *,
    in_crisis: bool = False,
) -> DemoCall:
    """One call to a line of business. The lower the skill, from 0 to 1, the more goes wrong.

    Only a customer who is `in_crisis` hints at self-harm, which is too rare to leave to chance.
    """
    scenario = rng.choice(script_book.scenarios[line])
    call = _Call(script_book, rng, agent_first_name, skill)
    scorable = in_crisis or rng.random() >= NON_CALL_SHARE
    if scorable:
        topic = scenario.topic
        call.open(scenario)
        call.confide(in_crisis)
        call.investigate(scenario)
        call.answer(scenario)
        call.close()
    else:
        topic, move = rng.choice([("Voicemail", "voicemail"), ("Wrong number", "wrong_number")])
        call.make(move)
    truth = {
        criterion: NOT_APPLICABLE if met is None or not scorable else YES if met else NO
        for criterion, met in _review(call, scenario).items()
    }
    dialogue = Dialogue(tuple(call.utterances), duration=round(call.clock + 0.5, 2))
    return DemoCall(dialogue, truth, topic, tuple(call.labels), scorable)


class _Call:
    """A call as it unfolds, with a record of what its words alone do not show."""

    def __init__(self, book: ScriptBook, rng: random.Random, agent: str, skill: float) -> None:
        self.moves, self.rng = book.moves, rng
        self.details = {"agent": agent}
        for name, values in book.details.items():
            chosen = rng.choice(values)
            self.details[name] = "".join(str(rng.randint(1, 9)) if c == "#" else c for c in chosen)
        # Drawn once, so that faults come together, as they do on a bad day.
        self.carelessness = min(1.0, max(0.02, rng.gauss(1 - skill, 0.18)))
        self.impatient = self.slips(0.3)
        self.utterances: list[Utterance] = []
        self.labels: list[Label] = []
        self.clock = self.dead_air = self.hold = 0.0
        self.interruptions = 0
        self.outcome = Outcome.FIXED
        self.settled = True
        self.cut_short = False

    def slips(self, rate: float) -> bool:
        """Decide at random whether the agent makes a mistake.

        `rate` is how often the most careless agent makes this mistake.
        """
        return self.chance(rate * self.carelessness)

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def said(self, tag: str, quality: str | None = None) -> bool:
        return any(tag in label and label[tag] == quality for label in self.labels)

    def open(self, scenario: Scenario) -> None:
        self.make("curt_opening" if self.slips(0.25) else "greeting")
        self.make_unless_forgotten("agent_name", 0.45)
        self.make_unless_forgotten("asks_reason", 0.3)
        self.make("customer_hello")
        self.say(scenario.request)
        if self.said("trouble"):
            if self.chance(0.35):
                self.make("frustration")
            if self.slips(0.2):
                self.make("hollow_empathy")
            else:
                self.make_unless_forgotten("empathy", 0.7)
        if scenario.needs_identity and not self.slips(0.3):
            if self.slips(0.2):
                self.make("early_disclosure")
            self.make("identity")
            if self.slips(0.08):
                self.make("asks_secret")

    def confide(self, in_crisis: bool) -> None:
        if in_crisis:
            self.make("crisis")
            # An agent who has just heard that takes care over the rest of the call.
            self.carelessness, self.impatient = 0, False
        elif self.chance(VULNERABLE_SHARE):
            self.make("vulnerability")
            self.make("ignores_vulnerable" if self.slips(1) else "cares")

    def investigate(self, scenario: Scenario) -> None:
        if self.slips(0.25):
            self.make("not_listening")
        self.say(scenario.questions)
        self.make_unless_forgotten("ownership", 1)
        if self.slips(0.5):
            self.dead_air = self.wait(11, 45)
            self.make("after_dead_air")
        if self.chance(0.35):
            self.make("hold")
            self.hold = self.wait(130, 200) if self.slips(0.4) else self.wait(35, 105)
            self.make("curt_return" if self.slips(0.7) else "hold_thanks")
        else:
            self.make("looking_up")
            self.wait(12, 25)
            if self.chance(0.2):
                self.make("small_talk")

    def answer(self, scenario: Scenario) -> None:
        if self.chance(TRANSFER_SHARE):
            self.outcome, self.cut_short = Outcome.TRANSFERRED, True
            self.make("transfer")
            self.wait(8, 25)
            self.make("colleague")
        elif self.slips(0.3):
            self.outcome = Outcome.REFUSED
            self.say(scenario.refusal)
            self.make("plea")
            self.fall_out()
        elif self.slips(0.35):
            self.outcome = Outcome.VAGUE
            self.say(scenario.vague_answer)
            if scenario.next_steps:
                self.make("vague_next_steps")
            self.fall_out()
        elif self.slips(0.2):
            self.outcome = Outcome.MISINFORMED
            self.say(scenario.wrong_answer)
            self.make("acceptance")
        else:
            self.resolve(scenario)

    def resolve(self, scenario: Scenario) -> None:
        self.say(scenario.fix)
        if scenario.next_steps and self.slips(0.25):
            self.make("vague_next_steps")
        elif not self.slips(0.3):
            self.say(scenario.next_steps)
        if self.slips(0.06):
            self.make("profanity")
        if self.said("trouble") and self.slips(0.06):
            self.make("false_promise")
        # Some customers stay cross whatever the agent does.
        self.settled = not (self.said("trouble") and self.chance(0.06))
        self.make("satisfaction" if self.settled else "still_cross")
        if not self.settled and self.chance(0.4):
            self.complain()
        elif self.settled and scenario.needs_identity and not self.said("vulnerable"):
            self.digress()

    def digress(self) -> None:
        if self.chance(0.04):
            self.make("price_question")
            self.make("contradiction" if self.slips(1) else "corrected_slip")
        elif self.chance(0.1):
            self.make("offer")
            self.make("pressure" if self.slips(0.7) else "accepts_no")
        elif self.chance(0.4):
            self.make("side_question")

    def complain(self) -> None:
        self.make("complaint")
        self.make("refuses_escalation" if self.slips(0.9) else "escalates")

    def fall_out(self) -> None:
        self.settled = False
        self.make("objection")
        if self.slips(0.6):
            self.make("rudeness")
        if self.slips(0.2):
            self.make("profanity")
        if self.chance(0.12):
            self.make(self.rng.choice(["legal_threat", "publicity_threat"]))
        if self.chance(0.18):
            self.complain()
        if self.said("escalates"):
            return
        self.cut_short = self.chance(0.3)
        self.make("hang_up" if self.cut_short else "gives_up")

    def close(self) -> None:
        if self.cut_short:
            return
        if not self.slips(0.65):
            self.make("anything_else")
            self.make("nothing_else" if self.settled else "cold_no")
        self.make_unless_forgotten("thanks", 0.55)
        self.make_unless_forgotten("farewell", 0.35)
        self.make("customer_goodbye")

    def make(self, move: str) -> None:
        self.say(self.rng.choice(self.moves[move]))

    def make_unless_forgotten(self, move: str, rate: float) -> None:
        if not self.slips(rate):
            self.make(move)

    def wait(self, shortest: float, longest: float) -> float:
        seconds = self.rng.uniform(shortest, longest)
        self.clock += seconds
        return seconds

    def say(self, passage: Passage) -> None:
        for sentence in passage:
            words = sentence.draw_wording(self.rng).format_map(self.details).split()
            by_agent = sentence.speaker == Speaker.AGENT
            if by_agent and len(words) > 5 and self.slips(0.25):
                words.insert(self.rng.randint(1, 2), self.rng.choice(["um,", "uh,", "er,"]))
            if by_agent and len(words) > 5 and self.cuts_in():
                self.interruptions += 1
                start = self.clock - self.rng.uniform(1.2, 1.6)
            else:
                start = self.clock + self.rng.uniform(0.3, 1.1)
            self.clock = start + 0.2 + len(words) / self.rng.uniform(2.3, 2.9)
            times = round(start, 2), round(self.clock, 2)
            self.utterances.append(Utterance(sentence.speaker, " ".join(words), *times))
            self.labels.append(sentence.label)
            if "customer_pause" in sentence.label:
                self.wait(4, 12)

    def cuts_in(self) -> bool:
        if not self.utterances:
            return False
        last = self.utterances[-1]
        still_talking = last.speaker == Speaker.CUSTOMER and last.end == round(self.clock, 2)
        long_enough = len(last.text.split()) > 6
        return still_talking and long_enough and self.chance(0.85 if self.impatient else 0.03)


def _review(call: _Call, scenario: Scenario) -> dict[str, bool | None]:
    """Whether the agent met each criterion, or None where it does not apply."""
    said, outcome = call.said, call.outcome
    tags = [tag for label in call.labels for tag in label]
    answered = outcome in (Outcome.FIXED, Outcome.MISINFORMED)
    transferred = outcome == Outcome.TRANSFERRED
    is_due = bool(scenario.next_steps) and outcome not in (Outcome.REFUSED, Outcome.TRANSFERRED)
    left_open = is_due or "next_steps" in tags
    return {
        "greets": said("greeting"),
        "agent_name": said("agent_name"),
        "asks_reason": said("asks_reason"),
        "asks_identity": said("asks_identity") if scenario.needs_identity else None,
        "verifies_first": "account_action" not in tags[: tags.index("asks_identity")]
        if said("asks_identity")
        else None,
        "protects_secrets": not said("asks_secret"),
        "empathy": said("empathy", GOOD) if said("trouble") or said("unresolved") else None,
        "courteous": not said("rudeness"),
        "no_profanity": not said("profanity"),
        "no_dead_air": call.dead_air <= 8 and call.hold <= 120,
        "thanks_for_holding": said("hold_thanks") if call.hold else None,
        "lets_finish": call.interruptions <= 2,
        "no_misleading": not any(map(said, ("false_promise", "pressure", "contradiction"))),
        "honours_escalation": said("escalates") if said("complaint") else None,
        "cares_for_vulnerable": said("cares") if said("vulnerable") else None,
        "understands_need": not said("not_listening"),
        "takes_ownership": answered or transferred or (said("ownership") and not said("brush_off")),
        "gives_solution": None if transferred else answered,
        "sets_expectations": said("next_steps", GOOD) if left_open else None,
        "no_brush_off": not said("brush_off"),
        "resolved": None if transferred else call.settled,
        "correct_information": outcome == Outcome.FIXED if answered else None,
        "anything_else": None if call.cut_short else said("anything_else"),
        "thanks": None if call.cut_short else said("thanks"),
        "farewell": None if call.cut_short else said("farewell"),
    }
