"""Text as plain words, so that "I'm", "im" and "I, uh, am" all read as "i am"."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

COMMA = ","
STOP = "."
# What a redaction mask stands for.
MASKED_NAME = "{name}"
MASKED_NUMBER = "{number}"

_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0610-\u065f\u0900-\u0963\u0970-\u0e7f])"
WORD = rf"[{_UNSPACED}]|\d+(?:[.,:]\d+)+|{_LETTER}+(?:['’‘`´]{_LETTER}+)*"
_TOKEN = re.compile(rf"\[[A-Za-z _-]{{2,30}}\]|{WORD}|\.\.+|[.!?。？！,;:，—–…]| - ")
# Other systems mask every detail alike, and a name is what phrases most need to see.
_NAME_MASK = re.compile("name|person|pii|redacted", re.IGNORECASE)
_STOPS = frozenset(".!?。？！")
_ACCENTS_AND_QUOTES = dict.fromkeys(range(0x300, 0x370)) | dict.fromkeys(map(ord, "’‘`´"), "'")

FILLER = re.compile(r"u+h+m*|u+m+|e+r+m*|e+h+m+|h+m+")
_TITLES = frozenset({"mr", "mrs", "ms", "dr"})
_ENDINGS = {"n't": "not", "'m": "am", "'re": "are", "'ll": "will", "'ve": "have", "'d": "would"}
_TAKES_IS = frozenset(
    {"it", "that", "what", "there", "here", "he", "she", "who", "how", "where", "name"}
)
_SPELLINGS = {
    "can't": "can not",
    "cannot": "can not",
    "cant": "can not",
    "won't": "will not",
    "wont": "will not",
    "shan't": "shall not",
    "ain't": "is not",
    "let's": "let us",
    "lets": "let us",
    "lemme": "let me",
    "gimme": "give me",
    "gonna": "going to",
    "wanna": "want to",
    "gotta": "got to",
    "dunno": "do not know",
    "im": "i am",
    "ill": "i will",
    "ive": "i have",
    "youre": "you are",
    "youll": "you will",
    "youve": "you have",
    "theyre": "they are",
    "weve": "we have",
    "y'all": "you all",
    "ya": "you",
    "ok": "okay",
    "thankyou": "thank you",
    "ma'am": "maam",
    "g'day": "good day",
    "gday": "good day",
    **{f"{word}s": f"{word} is" for word in ("it", "that", "what", "there", "here", "who")},
    **{
        f"{verb}nt": f"{verb} not"
        for verb in "do does did is are was were has have had could would should".split()  # noqa: SIM905
    },
}


class Token(NamedTuple):
    """A plain word, `COMMA` or `STOP`, and the characters that it came from."""

    word: str
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    """Split a text into plain words, commas and stops, each with its place.

    Fillers and stutters are left out; a contraction gives two tokens with one place.
    """
    tokens: list[Token] = []
    last = ""
    for match in _TOKEN.finditer(text):
        for word in plain_words(match[0]):
            if word != last and not (word == STOP and last in _TITLES):
                tokens.append(Token(word, *match.span()))
            last = word
    return tokens


@lru_cache(maxsize=50_000)
def plain_words(written: str) -> tuple[str, ...]:
    if written.startswith("["):
        return (MASKED_NAME if _NAME_MASK.search(written) else MASKED_NUMBER,)
    if not written[0].isalnum():
        return (STOP if written in _STOPS else COMMA,)
    word = unicodedata.normalize("NFKD", written.casefold().replace("´", "'"))
    word = word.translate(_ACCENTS_AND_QUOTES)
    if word in _SPELLINGS:
        return tuple(_SPELLINGS[word].split())
    for ending, meaning in _ENDINGS.items():
        if word.endswith(ending):
            return (word.removesuffix(ending), meaning)
    if word.endswith("'s") and word[:-2] in _TAKES_IS:
        return (word[:-2], "is")
    return () if FILLER.fullmatch(word) else (word.replace("'", ""),)
