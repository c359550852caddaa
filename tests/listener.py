from dataclasses import dataclass, field

from ml.dialogue import Dialogue, Speaker, Utterance


@dataclass
class Listener:
    """Hears the same words in every recording, for tests of what is done around the model."""

    name: str = "listener"
    heard: list = field(default_factory=list)

    def transcribe(self, recordings, progress=None):
        for index, recording in enumerate(recordings):
            self.heard.append(recording)
            roles = {None: Speaker.UNKNOWN, "left": Speaker.AGENT, "right": Speaker.CUSTOMER}
            others = {None: Speaker.UNKNOWN, "left": Speaker.CUSTOMER, "right": Speaker.AGENT}
            side = recording.agent_channel
            lines = (
                Utterance(roles[side], "What is your PIN?", 0, 1, voice="left"),
                Utterance(others[side], "It is 4821.", 2, 3, voice="right"),
            )
            yield index, Dialogue(lines, 10)
