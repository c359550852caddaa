"""Whether a tuned model hears held-out calls better than the one in use.

Corrected lines are those that the old model got wrong, so any change at all tends to improve them.
The lines left standing are the old model's own words, so any change tends to cost a few there,
even where the new words are right. A model must therefore win on both taken together.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from ml.dialogue import MUSIC, NOT_UNDERSTOOD, Dialogue, Utterance
from ml.redaction.vocabulary import COMMON
from ml.speech.tuning.corrections import Corrected, plain_words
from ml.speech.wer import WordErrors, word_errors

# The share of the words left standing that a new model may hear otherwise, beyond those that the
# old one does when it hears them again.
LEEWAY = 0.01


@dataclass(frozen=True)
class Errors:
    corrected: WordErrors
    standing: WordErrors

    @property
    def total(self) -> int:
        return self.corrected.errors + self.standing.errors


def objection(old: Errors, new: Errors) -> str:
    """Why the new model must not replace the old, or "" if it may."""
    if new.corrected.errors >= old.corrected.errors:
        return "It heard the corrected lines no better"
    lost = new.standing.errors - old.standing.errors
    if lost > LEEWAY * old.standing.words or new.total >= old.total:
        return "It heard the corrected lines better, but other speech worse"
    return ""


def often_misheard(calls: Iterable[Corrected]) -> frozenset[str]:
    """The uncommon words that reviewers replaced in several calls."""
    counts = Counter[str]()
    for call in calls:
        counts.update({w for at in call.originals for c in call.changes(at) for w in c.heard})
    return frozenset(
        word for word, count in counts.items() if count > 1 and word.replace("'", "") not in COMMON
    )


def errors_in(hearings: Iterable[tuple[Corrected, Dialogue]], misheard: Collection[str]) -> Errors:
    """Count the errors in new hearings of corrected calls.

    A line left standing with a word that is often `misheard` was probably overlooked, and is no
    measure of anything.
    """
    corrected, standing = [], []
    for call, dialogue in hearings:
        lines, corrections = call.dialogue.utterances, call.clear_corrections
        heard = _by_line(lines, dialogue.utterances)
        for at in call.clear_lines:
            pair = " ".join(heard[at]), lines[at].text
            if at in corrections:
                corrected.append(pair)
            elif not any(word in misheard for word in plain_words(lines[at].text)):
                standing.append(pair)
    return Errors(word_errors(corrected), word_errors(standing))


def _by_line(lines: Sequence[Utterance], heard: Sequence[Utterance]) -> dict[int, list[str]]:
    """The words heard, shared out among the lines. Two hearings seldom part their lines alike."""
    found = defaultdict(list)
    for channel in {_channel_of(line) for line in lines}:
        said, new = _words_on(channel, lines), _words_on(channel, heard)
        words = [word for _, word in new]
        for step in Levenshtein.opcodes([word for _, word in said], words) if said else ():
            for offset, word in enumerate(words[step.dest_start : step.dest_end]):
                # Words that were not there before go with the word before them.
                at = max(step.src_start - 1, 0) if step.tag == "insert" else step.src_start + offset
                found[said[at][0]].append(word)
    return found


def _words_on(channel: str, lines: Sequence[Utterance]) -> list[tuple[int, str]]:
    return [
        (at, word)
        for at, line in enumerate(lines)
        if _channel_of(line) == channel and line.text not in (MUSIC, NOT_UNDERSTOOD)
        for word in plain_words(line.text)
    ]


def _channel_of(line: Utterance) -> str:
    return line.voice if line.voice in ("left", "right") else ""
