"""A call in four parts. Each is a quotation, so it holds nothing that was not said."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ml.dialogue import Dialogue, Span, Speaker
from ml.patterns.heads import UNSOLVED
from ml.patterns.scope import Scope
from ml.patterns.tags import TagKind
from ml.reader.detection import THRESHOLDS
from ml.reader.reading import Reading
from ml.rubric.unscorable import why_unscorable
from ml.summaries import cues
from ml.summaries.mood import NEGATIVE, NEUTRAL, MoodModel, TurnMood, moods_of_turns
from ml.summaries.mood_inputs import END, START, inputs_of
from ml.summaries.quotes import actions_in, ending_in, promises_in
from ml.summaries.reason import reason_quote, reasons_in
from ml.summaries.sentences import Sentence, sentences_of

REASON, DONE, OUTCOME, PROMISED = "reason", "done", "outcome", "promised"
PARTS = (REASON, DONE, OUTCOME, PROMISED)
RESOLVED, UNRESOLVED = "resolved", "unresolved"


@dataclass(frozen=True)
class CallSummary:
    # By part, in the order in which they were said.
    quotes: Mapping[str, Sequence[Span]]
    turns: Sequence[TurnMood]
    # These three are empty when they are not known.
    mood_start: str
    mood_end: str
    resolution: str
    # Whether a reading that is not in doubt had a say, and not only the wording.
    is_read: bool

    def words(self, dialogue: Dialogue) -> dict[str, list[str]]:
        """By part, its quotations."""
        return {
            part: [quotation(dialogue.utterances[s.utterance].text, s.start, s.end) for s in spans]
            for part, spans in self.quotes.items()
        }


def summarise(dialogue: Dialogue, reading: Reading | None, model: MoodModel) -> CallSummary:
    sentences = sentences_of(dialogue, reading)
    inputs = inputs_of(dialogue, reading)
    # Without a sure reading of the customer, the lack of a complaint proves nothing.
    resolution = _resolution(dialogue, reading) if inputs and reading else ""
    start, end = (model.mood(inputs[edge]) if inputs else "" for edge in (START, END))
    reasons = reasons_in(sentences)
    begun = min((each.index for each in reasons), default=0)
    # A reason that is given late is often a wrong guess, and must not hide the rest of the call.
    begun = begun if begun < len(dialogue.utterances) / 2 else 0
    rest = [each for each in sentences if each.index >= begun and each not in reasons]
    promises = promises_in(rest)
    actions = actions_in(rest, reasons, promises)
    went_badly = end == NEGATIVE or resolution == UNRESOLVED
    quotes = {
        REASON: map(reason_quote, reasons),
        DONE: (each.quote(cues.HAS_ACTED) for each in actions),
        OUTCOME: (each.quote() for each in ending_in(rest, went_badly=went_badly)),
        PROMISED: (each.quote(cues.FUTURE) for each in _unless_all_quoted(promises, actions)),
    }
    in_order = {part: sorted(spans) for part, spans in quotes.items()}
    turns = moods_of_turns(dialogue, reading) if inputs and reading else []
    return CallSummary(in_order, turns, start, end, resolution, bool(reading and not reading.doubt))


def _unless_all_quoted(promises: list[Sentence], actions: list[Sentence]) -> list[Sentence]:
    """A sentence that is both is quoted twice only if the call would seem to have no promise."""
    return [each for each in promises if each not in actions] or promises[:1]


def _resolution(dialogue: Dialogue, reading: Reading) -> str:
    """By the doubts and thresholds of the starter rubric's criterion, so that the two agree."""
    doubts = map(Scope(dialogue, ()).doubt_about, (Speaker.AGENT, Speaker.CUSTOMER))
    if any(doubts) or why_unscorable(dialogue):
        return ""
    chance, least = reading.highest(UNSOLVED), THRESHOLDS[TagKind.NEUTRAL]
    return UNRESOLVED if chance >= least.sure else RESOLVED if chance < least.possible else ""


def quotation(text: str, start: int, end: int) -> str:
    """The quoted part of a line, with a mark if the line goes on."""
    words = text[start:end].strip()
    goes_on = any(character.isalnum() for character in text[end:])
    return words[:1].upper() + words[1:] + "…" * (goes_on and bool(words))


def summary_keys(
    words: Mapping[str, Iterable[str]], resolution: str, mood_start: str, mood_end: str
) -> dict[str, Any]:
    """The keys of `callqa score --json` and of the API. A mood that is not known is neutral."""
    parts = []
    for part in PARTS:
        said = [f"“{each}”" for each in words.get(part, ())]
        if part == OUTCOME and resolution:
            said.insert(0, f"{resolution}.")
        if said:
            parts.append(f"{part.capitalize()}: {' '.join(said)}")
    return {
        "reason": " ".join(words.get(REASON, ())),
        "summary": "\n".join(parts),
        "mood": {START: mood_start or NEUTRAL, END: mood_end or NEUTRAL},
    }
