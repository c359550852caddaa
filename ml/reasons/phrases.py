"""The short phrases in what a caller said, and which of them say why they called.

A phrase holds no person's name, place or number. The kinds are told by English words, so in other
languages every phrase is a scrap.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ml.redaction.redact import redact_text
from ml.text.encoder import base_language
from ml.text.word_classes import GIVEN_NAMES, NUMBERS, PADDING
from ml.text.words import STOP, tokenise

MOST_WORDS = 4


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DETERMINERS = _words("a an the my our your his her their this that these those some any")
# Left out, as a headline would: "my internet is not working" gives "internet not working".
SKIPPED = (PADDING | DETERMINERS) | _words(
    "is are am was were be been being has have had do does did will would very so"
)
# These end a phrase.
UNUSABLE = NUMBERS | _words(
    "i we you he she they it me us them him there here and or but because if as since hi hello hey "
    "yeah yes okay oh well thanks thank want wanted need needed calling ringing wondering "
    "could should may might what which who how when where why today tomorrow yesterday"
)
PREPOSITIONS = _words("to of for in on at with from by about than into between")
NEVER_FIRST = PREPOSITIONS | _words("up out off down back got")
NEVER_LAST = PREPOSITIONS | _words("not no never can get got make new every keep keeps still")
ASKING = _words("want wanted need needed like trying calling ringing looking how possible help")
MODALS = _words("can could do")
FAULTS = _words(
    "not no never cannot unable wrong incorrect missing lost stolen broken damaged cracked faulty "
    "declined refused failed failing blocked locked stuck pending late delayed slow down error "
    "keeps keep stopped charged overcharged problem issue trouble terrible"
)
AFTER_A_PHRASE = SKIPPED | UNUSABLE | PREPOSITIONS | FAULTS
# Verbs that often follow a noun, and times.
NO_THING = NEVER_FIRST | _words(
    "says said saying told tells shows showing showed went goes going gone came comes coming sent "
    "expires works worked seems looks day days week weeks weekend month months year years time"
)
# Skipped words that a name may keep.
LINKING = _words("a an do does did will")


class Kind(Enum):
    # "change PIN", after words such as "I want to".
    REQUEST = auto()
    # "transfer failed".
    FAULT = auto()
    # "smart meter", after "my" or the like.
    SUBJECT = auto()
    SCRAP = auto()


class Word(NamedTuple):
    # As a name would write it.
    text: str
    # The plain words before it, the skipped ones too, and the one after it.
    before: tuple[str, ...]
    after: str

    @property
    def plain(self) -> str:
        return self.text.lower()


def runs_in(said: str, language: str) -> Iterator[list[Word]]:
    """The stretches in which no word is personal."""
    text = redact_text(said, names=True)
    # There a capital marks every noun, and so says nothing.
    capitals_tell = base_language(language) != "de" and not text.isupper()
    tokens = list(tokenise(text))
    plain = (STOP, STOP, *(word for word, _, _ in tokens), STOP)
    run: list[Word] = []
    for at, (word, start, end) in enumerate(tokens):
        written, before = text[start:end], plain[at : at + 2]
        is_proper = written.istitle() and (
            word in GIVEN_NAMES or (capitals_tell and before[-1] != STOP)
        )
        if word in SKIPPED:
            continue
        if is_proper or not word.isalpha() or word in UNUSABLE:
            yield run
            run = []
            continue
        if not written.isalpha() or (written.isascii() and written.lower() != word):
            written = word  # A part of a contraction.
        is_acronym = written.isupper() and len(written) > 1 and not text.isupper()
        run.append(Word(written if is_acronym else written.lower(), before, plain[at + 3]))
    yield run


def phrases_in(run: Sequence[Word]) -> Iterator[tuple[str, Kind]]:
    """Each phrase in lower case, with its kind."""
    for start in range(len(run)):
        for end in range(start + 1, min(start + MOST_WORDS, len(run)) + 1):
            first, *rest = own = run[start:end]
            if first.plain not in NEVER_FIRST and own[-1].plain not in NEVER_LAST:
                yield " ".join([first.plain, *map(_linked, rest)]), _kind(own)


def _linked(word: Word) -> str:
    """The word, after any skipped one without which a name is poor English."""
    last = word.before[-1]
    is_needed = last in LINKING and (last in ("a", "an") or word.plain == "not")
    return f"{last} {word.plain}" if is_needed else word.plain


def _kind(phrase: Sequence[Word]) -> Kind:
    words, (earlier, last), after = [w.plain for w in phrase], phrase[0].before, phrase[-1].after
    if after.isalpha() and after not in AFTER_A_PHRASE:
        return Kind.SCRAP
    is_asked = (earlier in ASKING and last in ("to", "me")) or (
        earlier in MODALS and last in ("i", "you", "we")
    )
    if is_asked and len(words) > 1:
        return Kind.REQUEST
    if not FAULTS.isdisjoint(words):
        is_begun = not last.isalpha() or last in SKIPPED or last in UNUSABLE
        is_whole = is_begun and len(words) > 1 and words[0] not in ("not", "never", "keeps")
        return Kind.FAULT if is_whole else Kind.SCRAP
    is_unbroken = [word.before[-1] for word in phrase[1:]] == words[:-1]
    is_thing = is_unbroken and NO_THING.isdisjoint(words) and len(words) < MOST_WORDS
    return Kind.SUBJECT if is_thing and last in {*DETERMINERS, "about"} else Kind.SCRAP
