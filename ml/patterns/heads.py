"""The things that the reader can find in a turn. A tag names one of them as its `head`."""

from typing import Literal, NamedTuple


class Head(NamedTuple):
    speaker: Literal["agent", "customer", "either"]
    title: str
    # Completes "The agent ..." or "The customer ...".
    description: str


_STEPS = {
    "greeting": ("Greets", "opens the call politely"),
    "agent_name": ("Gives own name", "gives their own name"),
    "asks_reason": (
        "Asks how to help",
        "invites the reason for the call, or states it on an outbound call",
    ),
    "asks_identity": (
        "Asks for identity",
        "asks for a name, number or other detail that identifies the customer",
    ),
    "account_action": (
        "Discloses or changes the account",
        "gives out a detail of the account, or changes it",
    ),
    "empathy": ("Shows empathy", "sincerely acknowledges or apologises for the customer's trouble"),
    "clarifies": ("Clarifies the need", "asks a useful question about the need, or says it back"),
    "ownership": ("Takes ownership", "commits to helping"),
    "solution": ("Answers or fixes", "gives a definite answer, action, instruction or alternative"),
    "next_steps": ("Says what happens next", "says what happens next, and when"),
    "hold_thanks": (
        "Acknowledges the wait",
        "thanks the customer for waiting, or apologises for the wait",
    ),
    "escalates": ("Escalates", "acts on a request for a manager or to complain"),
    "cares": ("Shows care", "acknowledges a sign of vulnerability, and adapts"),
    "transfer": ("Transfers the call", "passes the call to someone else"),
    "anything_else": ("Offers further help", "asks whether anything else is needed"),
    "thanks": ("Thanks the customer", "thanks the customer when closing"),
    "farewell": ("Says goodbye", "says goodbye, or gives a parting wish"),
}
_FAULTS = {
    "rudeness": (
        "Is rude",
        "blames, mocks, talks down, is sarcastic or impatient, or orders the customer about",
    ),
    "profanity": ("Swears", "swears, in their own words"),
    "brush_off": (
        "Brushes off",
        "refuses, deflects or sends the customer away with no way forward",
    ),
    "not_listening": ("Does not listen", "answers another question, or ignores what was just said"),
    "vague": ("Is vague", "gives a non-answer where an answer was needed"),
    "asks_secret": ("Asks for a PIN or password", "asks to be told a whole PIN or password"),
    "unverified": (
        "Skips the identity check",
        "waives the check, or discloses to someone who is not the holder",
    ),
    "refuses_escalation": (
        "Blocks an escalation",
        "blocks or ignores a request for a manager or to complain",
    ),
    "ignores_vulnerable": (
        "Ignores vulnerability",
        "carries on past a sign of vulnerability, or exploits it",
    ),
    "false_promise": ("Misleads", "promises or claims what is untrue or unknown, or hides a cost"),
    "pressure": (
        "Applies pressure",
        "pushes after a no, uses false urgency, or obstructs a cancellation",
    ),
    "contradiction": (
        "Contradicts themselves",
        "contradicts what they said earlier without owning the slip",
    ),
}
_REACTIONS = {
    "trouble": ("Voices trouble", "reports a problem that has cost or upset them"),
    "upset": ("Is upset", "is angry, distressed or exasperated"),
    "satisfied": ("Is satisfied", "shows that their need has been met"),
    "unresolved": (
        "Is still unhappy",
        "is still asking, objecting or giving up after the agent's answer",
    ),
    "hangs_up": ("Hangs up", "ends the call abruptly"),
}
_ALERTS = {
    "self_harm": (
        "Hints at self-harm",
        "states or hints at suicide or self-harm, and not as a figure of speech",
    ),
    "vulnerable": (
        "Is vulnerable",
        "is bereaved, seriously ill, confused, abused or in severe hardship",
    ),
    "complaint": (
        "Asks to complain or for a manager",
        "asks to make a complaint, or asks for a manager",
    ),
    "legal_threat": (
        "Threatens legal action",
        "threatens a lawyer, a court, a regulator or an ombudsman",
    ),
}
# This one is judged on the whole call, and is shown on the turn that tells it best.
UNSOLVED = "unsolved"

FAULTS, ALERTS = tuple(_FAULTS), tuple(_ALERTS)
HEADS = {
    **{key: Head("agent", *words) for key, words in (_STEPS | _FAULTS).items()},
    **{key: Head("customer", *words) for key, words in (_REACTIONS | _ALERTS).items()},
    UNSOLVED: Head("either", "Problem left unsolved", "ends the call with their need unmet"),
}
