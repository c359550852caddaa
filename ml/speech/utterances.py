"""A speaker's words grouped into utterances of about a sentence."""

import re
from collections.abc import Iterable

from ml.dialogue import NOT_UNDERSTOOD, Speaker, Utterance, Word
from ml.speech.windows import Phrase

LONG_PAUSE = 1.0
# Without punctuation to go by, a breath ends an utterance that has run this many words.
_MANY_WORDS = 30
_SENTENCE_END = re.compile(r"(?<!\.\.)[.?!。？！؟।][\"'”»]?$")
_ABBREVIATION = re.compile(r"(?:mr|mrs|ms|dr|st|sr|sra|(?:\w\.)+\w)\.", re.IGNORECASE)


def ends_sentence(word: Word) -> bool:
    return bool(_SENTENCE_END.search(word.text)) and not _ABBREVIATION.fullmatch(word.text)


def utterances_of(phrases: Iterable[Phrase], speaker: Speaker, voice: str) -> list[Utterance]:
    groups: list[tuple[list[Word], bool]] = []
    last_kind = None
    for phrase in phrases:
        kind = phrase.doubtful, phrase.text == NOT_UNDERSTOOD
        for word in phrase.words:
            if kind != last_kind or _breaks(groups[-1][0], word):
                groups.append(([], phrase.doubtful))
            groups[-1][0].append(word)
            last_kind = None if word is phrase.words[-1] and kind[1] else kind
    return [
        Utterance(
            speaker,
            " ".join(word.text for word in words),
            words[0].start,
            words[-1].end,
            tuple(words),
            voice,
            doubtful,
        )
        for words, doubtful in groups
    ]


def _breaks(words: list[Word], following: Word) -> bool:
    pause = following.start - words[-1].end
    return (
        ends_sentence(words[-1])
        or pause > LONG_PAUSE
        or (len(words) >= _MANY_WORDS and (pause > 0.2 or words[-1].text.endswith(",")))
    )
