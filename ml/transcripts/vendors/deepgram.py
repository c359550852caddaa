"""Deepgram's pre-recorded results."""

from typing import Any

from ml.transcripts.turns import RawWord, Reading, Turn, seconds, turns_of, voice_of


def read_deepgram(document: Any) -> Reading:
    channels = document["results"]["channels"]
    turns = []
    for number, channel in enumerate(channels):
        best = channel["alternatives"][0]
        turns += turns_of(map(_word, best.get("words") or ()), number)
        if not best.get("words") and best.get("transcript"):
            turns.append(Turn("", best["transcript"], channel=number))
    duration = seconds(document.get("metadata", {}).get("duration"))
    return Reading(turns, duration, channels[0].get("detected_language"))


def _word(word: Any) -> tuple[str, RawWord]:
    text = word.get("punctuated_word") or word["word"]
    return voice_of(word.get("speaker")), (text, seconds(word["start"]), seconds(word["end"]))
