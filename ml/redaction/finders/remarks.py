"""What people say in place of a secret: "Not a chance", "It's slipped my mind", "One second".

Only set phrases count. Grammar alone would also spare the password in "no bluebird", where a
recogniser has dropped the comma.
"""

import re

from ml.redaction.lines import Line
from ml.redaction.vocabulary import COMMON

_REFUSES = (
    r"(?:no|not a|fat) (?:chance|hope|way|can do)|nice try|over my dead body|your business"
    r"|not (?:happening|likely|telling|allowed|on your life)|(?:be|you|youre) (?:joking|kidding)"
    r"|(?:not|dont feel) (?:\w+ )?(?:comfortable|happy|keen|willing|prepared)(?: \w+ing)?"
    r"|(?:never|not|not to|dont|wont|cant|shouldnt) (?:share|sharing|disclose|reveal|trust)"
    r"|(?:bank|they) (?:says|said|told)|(?:like|is|this|its|thats) a scam"
    r"|(?:its|thats) (?:private|personal|confidential)|i (?:refuse|prefer not)|the whole thing"
    r"|is (?:that|this|it) (?:really )?(?:allowed|necessary|normal|legal|wise)|yourself"
)
_FORGETS = (
    r"beats me|(?:no|a) clue|the (?:foggiest|faintest|slightest)|(?:drawing|drawn) a blank"
    r"|gone blank|(?:completely |totally )?(?:slipped my mind|forgot(?:ten)?)|escapes me"
    r"|(?:cant|cannot|dont) recall|been (?:ages|years)|good question|oh (?:dear|crikey|blimey)"
    r"|my (?:wife|husband|partner|son|daughter|mum|mom|dad|boss)"
    r" (?:set|chose|picked|made|did|does|has|knows|handles|deals|changed)"
)
_WAITS = (
    r"(?:a|one|two) (?:second|sec|tick|mo)s?|my (?:notes|notebook|diary|glasses)"
    r"|(?:let me|ill|need to|have to) (?:just )?(?:grab|fetch|dig|search|check|look|think|see|find)"
)
_COURTESIES = r"gladly|happily|with pleasure|by all means|good (?:morning|afternoon|evening)"
_REMARK = re.compile(rf"\b(?:{_REFUSES}|{_FORGETS}|{_WAITS}|{_COURTESIES})(?: mate| pal)?\b")


def remark_words(line: Line) -> set[int]:
    """The places of the words that are part of a remark."""
    said = " ".join(line.words)
    return {
        said.count(" ", 0, match.start()) + at
        for match in _REMARK.finditer(said)
        for at in range(len(match[0].split()))
    }


def is_remark(line: Line, first: int, stop: int) -> bool:
    """Whether some words are nothing but a remark, unlike "No way Jose 77"."""
    places, words = remark_words(line), range(first, stop)
    return not places.isdisjoint(words) and all(
        at in places or line.words[at] in COMMON for at in words
    )
