"""What a centre must never miss in what a customer says, whatever the rubric."""

import re
from collections.abc import Iterator, Sequence

from ml.assessment import Hit
from ml.dialogue import Dialogue
from ml.patterns.heads import ALERTS
from ml.patterns.limits import within_limits
from ml.patterns.matcher import matcher_for
from ml.patterns.tags import Tag, TagKind
from ml.reader.detection import hits_of
from ml.reader.reading import Reading

SELF_HARM = "self_harm"
# Missing a hint of self-harm costs far more than a false alarm.
THRESHOLDS = dict.fromkeys(ALERTS, 0.25) | {SELF_HARM: 0.08}

# Plain statements raise their alert at once, without waiting for the reader or needing its word.
_PLAIN_SELF_HARM = Tag(
    key=SELF_HARM,
    title="Speaks of self-harm",
    speaker="customer",
    kind=TagKind.NEUTRAL,
    phrases=(
        "(want to|wanted to|going to|will|might|may as well|about|of) [just] (kill|killing) myself",
        "(take|taking|end|ending) my [own] life",
        "(i am|feel|feeling|felt|been) [so|very|quite] suicidal",
        "(thinking|thoughts) (about|of) (suicide|ending it all|(hurting|harming) myself)",
        "better off (dead|without me)",
        "i do not want to (be alive|live anymore|live any more)",
    ),
    unless=("my life (insurance|assurance|cover|policy|savings)",),
)
# Far too common to raise an alert. They only bring a call to the reader sooner.
_WORDS_OF_HARM = re.compile(
    r"\b(?:suicid|overdos|self.?harm|hopeless|worthless|abus(?:e|ive)|burden\b|pills\b"
    r"|(?:kill|hurt|harm|cut|hang|top)\w* myself|(?:hits|beats|hurts|kill|hit|hurt) me\b"
    r"|end(?:ing)? (?:it|things|my life)\b|(?:to|rather) die\b|(?:was|were|be|off) dead\b"
    r"|(?:can.?t|cannot|can not|why i|to) (?:go on|carry on|keep going|cope)\b(?! (?:to|with|the))"
    r"|(?:can.?t|cannot) (?:cope|take (?:it|this|much|any)|do this any)"
    r"|(?:no|the|any|much) point\b|no way out|(?:to|worth) liv(?:e|ing)\b(?! in)|be alive"
    r"|(?:not|n.?t) (?:be (?:here|around|needing)|wak(?:e|ing) up)|here any ?more"
    r"|being (?:here|around)|wasn.?t (?:here|around)|better off|anyone.?s problem|my own doing"
    r"|(?:left|written)(?: the)? (?:letters|a note)|(?:won.?t|nothing) matter|had enough of"
    r"|without me\b|miss me\b|i.?m gone\b|(?:my|the|those) tablets|something (?:stupid|silly))",
    re.IGNORECASE,
)


def may_hint_at_harm(line: str) -> bool:
    return bool(_WORDS_OF_HARM.search(line))


def built_in_alerts(dialogue: Dialogue, reading: Reading | None) -> Iterator[Hit]:
    """The hits of the four alerts. A speaker who could not be told apart may be the customer."""
    yield from matcher_for((_PLAIN_SELF_HARM,), ()).find(dialogue.utterances).hits
    if reading:
        inside = set(within_limits(dialogue.utterances, _PLAIN_SELF_HARM))
        for key in ALERTS:
            yield from hits_of(key, key, reading, dialogue, inside, THRESHOLDS[key])


def surest_of_each(hits: Sequence[Hit]) -> tuple[Hit, ...]:
    """One hit for each alert: the built-in ones first, from the gravest."""
    surest = {hit.tag: hit for hit in sorted(hits, key=lambda hit: hit.confidence)}
    return tuple(surest[key] for key in dict.fromkeys([*ALERTS, *sorted(surest)]) if key in surest)
