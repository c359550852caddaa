"""Azure's batch transcription. Its fast transcription is a plain list of segments."""

from typing import Any

from ml.transcripts.turns import Reading, Turn, seconds, voice_of

_TICKS_A_SECOND = 10_000_000


def read_azure(document: Any) -> Reading:
    phrases = [phrase for phrase in document["recognizedPhrases"] if phrase.get("nBest")]
    turns = []
    for phrase in phrases:
        best = phrase["nBest"][0]
        words = [(word["displayText"], *_times(word)) for word in best.get("displayWords") or ()]
        # `words` are as spoken ("twenty five"), so they time the text only if they pair off.
        shown, spoken = best["display"].split(), best.get("words") or ()
        if not words and len(shown) == len(spoken) and not any(map(str.isdigit, best["display"])):
            words = [(text, *_times(word)) for text, word in zip(shown, spoken, strict=True)]
        voice = voice_of(phrase.get("speaker"))
        turns.append(Turn(voice, best["display"], *_times(phrase), words, phrase.get("channel")))
    duration = seconds(document.get("durationInTicks"), _TICKS_A_SECOND)
    return Reading(turns, duration, phrases[0].get("locale") if phrases else None)


def _times(part: Any) -> tuple[float, float]:
    start = float(part["offsetInTicks"])
    return start / _TICKS_A_SECOND, (start + float(part["durationInTicks"])) / _TICKS_A_SECOND
