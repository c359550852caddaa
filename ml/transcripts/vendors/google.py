"""Google Cloud Speech-to-Text, versions 1 and 2."""

import re
from functools import lru_cache
from typing import Any

from ml.errors import UnreadableFile
from ml.transcripts.turns import RawWord, Reading, Turn, turns_of, voice_of


def is_google(document: Any) -> bool:
    match document:
        case {"response": dict(inner)}:
            return is_google(inner)
        case {"results": list(results)}:
            return all(result.keys().isdisjoint({"type", "text"}) for result in results[:1])
        case {"results": dict(files)}:
            return any("://" in name for name in files)
    return False


def read_google(document: Any) -> Reading:
    listed = _results(_in_camel_case(document))
    results = [result for result in listed if result.get("alternatives")]
    language = results[0].get("languageCode") if results else None
    # With diarisation, a last result without a transcript repeats every word, now with speakers.
    if results and _repeats_the_rest(results):
        results = results[-1:]
    turns = []
    for result in results:
        best = result["alternatives"][0]
        channel = int(result.get("channelTag") or 1) - 1
        turns += turns_of(map(_word, best.get("words") or ()), channel)
        if not best.get("words"):
            turns.append(Turn("", best.get("transcript", ""), channel=channel))
    return Reading(turns, language=language)


def _in_camel_case(node: Any) -> Any:
    """The document with the REST API's keys, where the Python client writes `start_time`."""
    if isinstance(node, dict):
        return {_camel(key): _in_camel_case(value) for key, value in node.items()}
    return [_in_camel_case(item) for item in node] if isinstance(node, list) else node


@lru_cache(maxsize=64)
def _camel(key: str) -> str:
    return re.sub(r"_([a-z])", lambda letter: letter[1].upper(), key)


def _results(document: Any) -> Any:
    results = document.get("response", document)["results"]
    if isinstance(results, list):
        return results
    # A batch of version 2 has an entry for each recording's address.
    if len(results) > 1:
        raise UnreadableFile(f"holds the results of {len(results)} recordings. Save each apart")
    (file,) = results.values()
    if "transcript" not in (inline := file.get("inlineResult", file)):
        raise UnreadableFile("only says where Google stored the transcript. Import that file")
    return inline["transcript"].get("results", ())


def _repeats_the_rest(results: list[Any]) -> bool:
    first, last = (result["alternatives"][0] for result in (results[0], results[-1]))
    if not (words := last.get("words")) or not _word(words[0])[0]:
        return False
    opening = first.get("words") or words
    same_channel = results[0].get("channelTag") == results[-1].get("channelTag")
    return not last.get("transcript") or (
        same_channel and _word(opening[0])[1] == _word(words[0])[1]
    )


def _word(word: Any) -> tuple[str, RawWord]:
    voice = voice_of(word.get("speakerLabel") or word.get("speakerTag") or None)
    end = _seconds(word.get("endTime", word.get("endOffset")))
    # A time of zero is left out.
    start = _seconds(word.get("startTime", word.get("startOffset", None if end is None else "0s")))
    return voice, (word["word"], start, end)


def _seconds(time: Any) -> float | None:
    if isinstance(time, dict):
        return float(time.get("seconds", 0)) + float(time.get("nanos", 0)) / 1e9
    return None if time is None else float(str(time).removesuffix("s"))
