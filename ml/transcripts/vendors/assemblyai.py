"""AssemblyAI's transcripts."""

from collections import defaultdict
from typing import Any

from ml.transcripts.turns import RawWord, Reading, seconds, turns_of, voice_of


def read_assemblyai(document: Any) -> Reading:
    channels: dict[int, list[tuple[str, RawWord]]] = defaultdict(list)
    for word in document["words"] or ():
        timed = (word["text"], seconds(word["start"], 1000), seconds(word["end"], 1000))
        channel = int(word.get("channel") or 1) - 1  # They are numbered from 1.
        channels[channel].append((voice_of(word.get("speaker")), timed))
    turns = [turn for number, words in channels.items() for turn in turns_of(words, number)]
    return Reading(turns, seconds(document["audio_duration"]), document.get("language_code"))
