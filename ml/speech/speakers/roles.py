"""Which voice is the agent's, told from what each says and never from who speaks first."""

from collections import defaultdict
from dataclasses import replace
from itertools import groupby

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.speech.speakers.role_cues import (
    AGENT_CUES,
    CUSTOMER_CUES,
    IN_PERSON,
    MENU_CUE,
    Cues,
    is_prompt,
    plain,
)

# Cues worth this much are a hint, and this much, enough to go on alone.
_HINT, _CLEAR = 2, 3
_LONGEST_MENU = 40  # Lines.
_TELLING_LINES = 100
_CHANNELS = ("left", "right")
_AGENTS_ONLY = [(cue, weight) for cue, weight in AGENT_CUES if weight >= _CLEAR]


def assign_roles(dialogue: Dialogue) -> Dialogue:
    """Give a transcript its roles. With no sound to go by, its menu is known by its words."""
    dialogue = _with_menu(dialogue)
    said = _said_by_voice(dialogue)
    menus = {v: Speaker.OTHER for v, text in said.items() if len(said) > 1 and _is_menu(text)}
    return assign_parties(_with_roles(dialogue, menus))


def assign_parties(dialogue: Dialogue) -> Dialogue:
    """Give a role to each utterance that has a voice and no speaker, where the words tell.

    Roles that were taken from the channels are swapped if the words plainly contradict them.
    """
    if contradicts(dialogue, dialogue.agent_channel):
        dialogue = replace(dialogue, utterances=tuple(map(_swapped, dialogue.utterances)))
    taken = {utterance.speaker for utterance in dialogue.utterances}
    return _with_roles(dialogue, _roles(_said_by_voice(dialogue), taken))


def _said_by_voice(dialogue: Dialogue) -> dict[str, str]:
    """All the words of each voice that has no role yet."""
    said: dict[str, list[str]] = defaultdict(list)
    for utterance in dialogue.utterances:
        if utterance.voice and utterance.speaker is Speaker.UNKNOWN and not utterance.doubtful:
            said[utterance.voice].append(utterance.text)
    return {voice: plain(" ".join(texts)) for voice, texts in said.items()}


def _with_roles(dialogue: Dialogue, roles: dict[str, Speaker]) -> Dialogue:
    return replace(
        dialogue,
        utterances=tuple(
            replace(u, speaker=roles[u.voice])
            if u.speaker is Speaker.UNKNOWN and u.voice in roles
            else u
            for u in dialogue.utterances
        ),
    )


def contradicts(dialogue: Dialogue, agent_channel: str | None) -> bool:
    """Whether this channel plainly holds the customer, and the other one the agent."""
    if not agent_channel:
        return False
    said: dict[bool, list[str]] = {True: [], False: []}
    for line in dialogue.utterances:
        if line.voice in _CHANNELS and line.speaker is not Speaker.OTHER and not line.doubtful:
            said[line.voice == agent_channel].append(line.text)
    return _is_reversed(said[True], said[False])


def seem_swapped(dialogue: Dialogue) -> bool:
    """Whether the agent's lines are plainly a customer's, and the customer's an agent's."""
    opening = [line for line in dialogue.utterances[:_TELLING_LINES] if not line.doubtful]
    agents = [line.text for line in opening if line.speaker is Speaker.AGENT]
    customers = [line.text for line in opening if line.speaker is Speaker.CUSTOMER]
    return _is_reversed(agents, customers)


def _is_reversed(agents_lines: list[str], others_lines: list[str]) -> bool:
    texts = [plain(" ".join(lines)) for lines in (agents_lines, others_lines)]
    # An angry customer says "you" as often as an agent, and a rude agent "I" as a customer.
    if _worth(_AGENTS_ONLY, texts[1]) <= _worth(_AGENTS_ONLY, texts[0]):
        return False
    stated, other = map(agent_lean, texts)
    # An agent who rings a business hears a greeting too, but does not talk like a customer.
    return bool(agents_lines) and other >= max(_CLEAR, 4 * stated, stated + 2 * _CLEAR)


def _with_menu(dialogue: Dialogue) -> Dialogue:
    """A vendor's transcript gives the menu to the agent, whose channel it is on.

    The menu is over once a turn on that channel ends in anything but a prompt.
    """
    lines = list(dialogue.utterances)
    texts = [plain(line.text) for line in lines[:_LONGEST_MENU]]
    begins = next((at for at, text in enumerate(texts) if IN_PERSON.search(text)), 0)
    who = [(line.voice, line.speaker) for line in lines[:begins]]
    for party, group in groupby(range(begins), who.__getitem__):
        turn = list(group)
        last = max((at for at in turn if is_prompt(texts[at])), default=-1)
        if party == who[0]:
            for at in range(turn[0], last + 1):
                lines[at] = replace(lines[at], speaker=Speaker.OTHER)
            if last < turn[-1]:
                break
    return replace(dialogue, utterances=tuple(lines))


def _swapped(line: Utterance) -> Utterance:
    opposite = {Speaker.AGENT: Speaker.CUSTOMER, Speaker.CUSTOMER: Speaker.AGENT}
    is_party = line.voice in _CHANNELS and line.speaker in opposite
    return replace(line, speaker=opposite[line.speaker]) if is_party else line


def agent_lean(text: str) -> int:
    """Above zero for what an agent would say, below it for what a customer would."""
    said = plain(text)
    return _worth(AGENT_CUES, said) - _worth(CUSTOMER_CUES, said)


def _roles(said: dict[str, str], taken: set[Speaker]) -> dict[str, Speaker]:
    roles: dict[str, Speaker] = {}
    leans = {voice: agent_lean(text) for voice, text in said.items()}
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
    if Speaker.CUSTOMER in {*taken, *roles.values()}:
        # After a transfer there are two.
        roles = {voice: Speaker.AGENT for voice, lean in leans.items() if lean >= _CLEAR} | roles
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


def _worth(cues: Cues, said: str) -> int:
    # A cue counts twice at most, so that one habit of speech does not decide.
    return sum(weight * min(len(cue.findall(said)), 2) for cue, weight in cues)


def _is_menu(said: str) -> bool:
    """Whether a text is a phone menu: at least two menu phrases, and one in every twenty words."""
    return len(MENU_CUE.findall(said)) >= max(2, len(said.split()) / 20)
