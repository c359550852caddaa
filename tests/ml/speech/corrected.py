import re

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.speech.tuning.corrections import Corrected

_CHANGE = re.compile(r"\{(.*?)>(.*?)\}")


def corrected(transcript, language="en"):
    """A line every five seconds, each three long. "{deco>depot}" was heard, then corrected."""
    lines, originals = [], {}
    for at, line in enumerate(transcript.strip().splitlines()):
        who, text = line.strip().split(": ", 1)
        voice = "left" if who == "Agent" else "right"
        said = _CHANGE.sub(r"\2", text)
        lines.append(Utterance(Speaker(who.lower()), said, 5.0 * at, 5.0 * at + 3, voice=voice))
        if said != text:
            originals[at] = _CHANGE.sub(r"\1", text)
    return Corrected(Dialogue(tuple(lines), 5.0 * len(lines), language), originals)
