from ml.dialogue import Dialogue, Speaker, Utterance
from ml.redaction.redact import redact

SPEAKERS = {"A": Speaker.AGENT, "C": Speaker.CUSTOMER}


def dialogue(*lines, language="en"):
    return Dialogue(tuple(Utterance(SPEAKERS[s[0]], s[3:]) for s in lines), language=language)


def redacted(*lines, names=False, language="en"):
    result = redact(dialogue(*lines, language=language), names=names)
    return [utterance.text for utterance in result.dialogue.utterances]
