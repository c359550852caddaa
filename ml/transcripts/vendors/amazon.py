"""Amazon Transcribe, and Amazon's Call Analytics and Contact Lens, which share a layout."""

from collections.abc import Iterator, Mapping
from typing import Any

from ml.transcripts.labels import role_of
from ml.transcripts.turns import RawWord, Reading, Turn, seconds, turns_of


def read_transcribe(document: Any) -> Reading:
    results = document["results"]
    voices = {
        item["start_time"]: item["speaker_label"]
        for segment in (results.get("speaker_labels") or {}).get("segments", ())
        for item in segment.get("items", ())
    }
    turns = []
    if "channel_labels" in results:
        for channel in results["channel_labels"]["channels"]:
            number = int(channel["channel_label"].removeprefix("ch_"))
            turns += turns_of(_words(channel["items"], voices), number)
    elif results.get("items"):
        turns = turns_of(_words(results["items"], voices))
    else:
        turns = [Turn("", part["transcript"]) for part in results["transcripts"]]
    return Reading(turns, language=results.get("language_code"))


def _words(items: Any, voices: Mapping[str, str]) -> Iterator[tuple[str, RawWord]]:
    for item, text in _punctuated(items, "type", [i["alternatives"][0]["content"] for i in items]):
        voice = item.get("speaker_label") or voices.get(item["start_time"], "")
        yield voice, (text, seconds(item["start_time"]), seconds(item["end_time"]))


def read_analytics(document: Any) -> Reading:
    participants = document.get("Participants", ())
    roles = {p.get("ParticipantId"): p.get("ParticipantRole", "") for p in participants}
    turns = []
    for turn in document["Transcript"]:
        role = turn.get("ParticipantRole") or roles.get(turn["ParticipantId"], "")
        items = turn.get("Items") or []
        spoken = _punctuated(items, "Type", [item["Content"] for item in items])
        turns.append(
            Turn(
                turn.get("ParticipantId") or role,
                turn.get("Content", ""),  # A chat's events, such as joining, have none.
                *_times(turn),
                words=[(text, *_times(item)) for item, text in spoken],
                role=role_of(role or turn["ParticipantId"]),
            )
        )
    length = document.get("ConversationCharacteristics", {}).get("TotalConversationDurationMillis")
    return Reading(turns, seconds(length, 1000), document.get("LanguageCode"))


def _times(part: Any) -> tuple[float | None, float | None]:
    return seconds(part.get("BeginOffsetMillis"), 1000), seconds(part.get("EndOffsetMillis"), 1000)


def _punctuated(items: Any, type_key: str, texts: list[str]) -> list[tuple[Any, str]]:
    """Each spoken item with its text, and with the punctuation that follows joined on.

    Amazon lists each punctuation mark as an item of its own, without times.
    """
    words: list[tuple[Any, str]] = []
    for item, text in zip(items, texts, strict=True):
        if item[type_key] != "punctuation":
            words.append((item, text))
        elif words and not words[-1][1].endswith(text):
            words[-1] = (words[-1][0], words[-1][1] + text)
    return words
