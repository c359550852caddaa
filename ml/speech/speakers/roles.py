"""Which voice is the agent's, told from what each says and never from who speaks first."""

import re
from collections import defaultdict
from dataclasses import replace

from ml.dialogue import Dialogue, Speaker
from ml.speech.speakers.role_cues import AGENT_CUES, CUSTOMER_CUES, MENU_CUE, Cues

# Cues worth this much are a hint, and this much, enough to go on alone.
_HINT, _CLEAR = 2, 3


def assign_roles(dialogue: Dialogue) -> Dialogue:
    """Give a role to each utterance that has a voice and no speaker, where the words tell."""
    said: dict[str, list[str]] = defaultdict(list)
    for utterance in dialogue.utterances:
        if utterance.voice and utterance.speaker is Speaker.UNKNOWN and not utterance.doubtful:
            said[utterance.voice].append(utterance.text)
    taken = {utterance.speaker for utterance in dialogue.utterances}
    roles = _roles({voice: _plain(" ".join(texts)) for voice, texts in said.items()}, taken)
    return replace(
        dialogue,
        utterances=tuple(
            replace(u, speaker=roles[u.voice])
            if u.speaker is Speaker.UNKNOWN and u.voice in roles
            else u
            for u in dialogue.utterances
        ),
    )


def agent_lean(text: str) -> int:
    """Above zero for what an agent would say, below it for what a customer would."""
    plain = _plain(text)
    return _worth(AGENT_CUES, plain) - _worth(CUSTOMER_CUES, plain)


def _roles(said: dict[str, str], taken: set[Speaker]) -> dict[str, Speaker]:
    roles = {v: Speaker.OTHER for v, text in said.items() if len(said) > 1 and _is_menu(text)}
    leans = {voice: agent_lean(text) for voice, text in said.items() if voice not in roles}
    if not leans:
        return roles
    agent, customer = max(leans, key=leans.__getitem__), min(leans, key=leans.__getitem__)
    most, least = leans[agent], leans[customer]
    if Speaker.AGENT in taken:
        if Speaker.CUSTOMER not in taken and least < 2 * _CLEAR:
            roles[customer] = Speaker.CUSTOMER
    elif Speaker.CUSTOMER in taken:
        if most > -_CLEAR:
            roles[agent] = Speaker.AGENT
    elif len(leans) == 1:
        roles[agent] = _lone_role(said[agent])
    # Two voices that both sound like agents, or both like customers, are left alone.
    elif most - least >= _HINT and most >= max(2 * least, -_HINT):
        roles |= {voice: Speaker.CUSTOMER for voice, lean in leans.items() if lean <= -_HINT}
        roles |= {agent: Speaker.AGENT, customer: Speaker.CUSTOMER}
    return roles


def _lone_role(text: str) -> Speaker:
    """The role of a call's only voice, by what it says.

    It is unknown if the voice says both sides' lines, because then it is two people.
    """
    agent, customer = _worth(AGENT_CUES, text), _worth(CUSTOMER_CUES, text)
    if agent >= max(_CLEAR, 8 * customer):
        return Speaker.AGENT
    if customer >= max(_CLEAR, 2 * agent):
        return Speaker.CUSTOMER
    return Speaker.UNKNOWN


def _worth(cues: Cues, plain: str) -> int:
    # A cue counts twice at most, so that one habit of speech does not decide.
    return sum(weight * min(len(cue.findall(plain)), 2) for cue, weight in cues)


def _is_menu(plain: str) -> bool:
    """Whether a text is a phone menu: at least two menu phrases, and one in every twenty words."""
    return len(MENU_CUE.findall(plain)) >= max(2, len(plain.split()) / 20)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[\w']+", text.lower().replace("’", "'")))
