"""Recordings that hold no conversation to score."""

from itertools import pairwise

from ml.dialogue import Dialogue, Speaker
from ml.patterns.matcher import matcher_for
from ml.patterns.tags import Tag, TagKind

VOICEMAIL = "voicemail"
TOO_SHORT = "too short"
NO_CONVERSATION = "no conversation"

MAX_SHORT_SECONDS = 12.0
MIN_WORDS = 8
# One side of a real call says more than a greeting into silence does.
MIN_ONE_SIDED_WORDS = 25
# A mailbox speaks at the start, says little and never answers back.
_OPENING_UTTERANCES = 6
_MAX_MAILBOX_WORDS = 80

_MAILBOX = Tag(
    key="mailbox",
    title="A mailbox answers",
    speaker="either",
    kind=TagKind.NEUTRAL,
    phrases=(
        "(after|at) the (tone|beep)",
        "(reached|forwarded to|welcome to|this is) ... (voicemail|voice mail|mailbox|messagebank)",
        "(forwarded to|reached) an automat* voice messag*",
        "leave [me|us] (a|your) ... (message|number) and (i|we) will",
        "(please|^) (leave|record) [me|us] (a|your) [short|brief|detailed] (message|name and)",
        "(not|unable to|not able to) (take|answer|get to|come to) (your call|the phone)",
        "(person|number|subscriber) you (are calling|have called|have dialed|have dialled) is",
        "^ [the|this] mailbox is full",
    ),
)
_MESSAGE = Tag(
    key="message",
    title="A message is left",
    speaker="either",
    kind=TagKind.NEUTRAL,
    phrases=(
        "(this is a|this|a quick) message [is] for",
        "sorry (i|we) missed you",
        "(call|ring|phone) (me|us) back",
        "give (me|us) a (call|ring)",
        "(return|returning) (my|our|your) call",
    ),
)
_NOBODY_THERE = Tag(
    key="nobody",
    title="Nobody answers",
    speaker="either",
    kind=TagKind.NEUTRAL,
    phrases=("(can not|unable to|not able to) hear (you|anyone|anything)", "no response"),
)


def why_unscorable(dialogue: Dialogue) -> str:
    """A few plain words, or nothing if the call can be scored."""
    said = [u for u in dialogue.utterances if not u.doubtful]
    words = dict.fromkeys(Speaker, 0)
    for utterance in said:
        words[utterance.speaker] += len(utterance.text.split())
    total = sum(words.values()) - words[Speaker.OTHER]
    if total == 0:
        return NO_CONVERSATION
    if _is_voicemail(dialogue, words):
        return VOICEMAIL
    if total < MIN_WORDS and dialogue.language[:2] not in ("zh", "ja", "th"):
        return TOO_SHORT
    if dialogue.duration is not None and dialogue.duration <= MAX_SHORT_SECONDS:
        return TOO_SHORT
    if words[Speaker.CUSTOMER] == total:
        return NO_CONVERSATION
    one_sided = words[Speaker.AGENT] == total
    if one_sided and (total < MIN_ONE_SIDED_WORDS or _only_calls_out(dialogue, total)):
        return NO_CONVERSATION
    return ""


def _is_voicemail(dialogue: Dialogue, words: dict[Speaker, int]) -> bool:
    utterances = dialogue.utterances
    changes = sum(a.speaker != b.speaker for a, b in pairwise(utterances))
    if changes > 2 or words[Speaker.CUSTOMER] + words[Speaker.UNKNOWN] > 2 * _MAX_MAILBOX_WORDS:
        return False
    if _says(dialogue, _MAILBOX, _OPENING_UTTERANCES):
        return True
    one_voice = len({(u.speaker, u.voice) for u in utterances}) == 1
    brief = sum(words.values()) <= _MAX_MAILBOX_WORDS
    return one_voice and brief and _says(dialogue, _MESSAGE, len(utterances))


def _only_calls_out(dialogue: Dialogue, words: int) -> bool:
    return words <= _MAX_MAILBOX_WORDS and _says(dialogue, _NOBODY_THERE, len(dialogue.utterances))


def _says(dialogue: Dialogue, tag: Tag, utterances: int) -> bool:
    return bool(matcher_for((tag,), ()).find(dialogue.utterances[:utterances]).hits)
