"""What a reviewer should know about how a call was heard, in plain sentences."""

from ml.dialogue import NOT_UNDERSTOOD, SECOND_AGENT, Dialogue, Speaker
from ml.speech.speakers.role_cues import new_name, own_names
from ml.speech.speakers.roles import seem_swapped

SEEM_SWAPPED = "Going by what they say, the agent and the customer may be the wrong way round."


def notes_on(dialogue: Dialogue, stated_channel: str | None) -> list[str]:
    notes = [SEEM_SWAPPED] if seem_swapped(dialogue) else []
    if is_swapped(dialogue, stated_channel):
        notes.append(
            f"The agent is on the {dialogue.agent_channel} channel, going by what is said, and not"
            f" on the {stated_channel} as stated."
        )
    if any(line.voice == SECOND_AGENT for line in dialogue.utterances):
        notes.append(
            "A second agent takes over. Their lines do not count for or against the first."
        )
    names = own_names(" ".join(u.text for u in dialogue.utterances if u.speaker is Speaker.AGENT))
    if any(new_name([name], names[:at]) > 0 for at, name in enumerate(names)):
        notes.append(
            "The agent's lines give two names, so some may be another person's. They all count"
            " until they are marked as not this agent's."
        )
    lost = [line for line in dialogue.utterances if line.text == NOT_UNDERSTOOD]
    if seconds := round(sum((line.end or 0) - (line.start or 0) for line in lost)):
        notes.append(f"{seconds} s of speech could not be understood.")
    return notes


def is_swapped(dialogue: Dialogue, stated_channel: str | None) -> bool:
    return bool(stated_channel) and dialogue.agent_channel not in (None, stated_channel)
