"""What a call record's cells say about who called whom, in phone systems' many spellings."""

import re
from functools import lru_cache
from unicodedata import normalize

from ml.tables.phones import DIRECTIONS, Direction, is_extension

_DIRECTIONS = {**DIRECTIONS, "originating": Direction.OUTBOUND, "terminating": Direction.INBOUND}
# Twilio names a trunk's calls from the carrier's side.
_ON_A_TRUNK = {"originating": Direction.INBOUND, "terminating": Direction.OUTBOUND}
_NUMBER = r"\+?(?:[\d ]{0,4}\(\d{1,5}\))?[\d .-]{0,24}\d"
_NUMBER_BESIDE_A_NAME = re.compile(
    rf"(?:[(<\[]|\b(?:sips?|tel):)(?:ext\.? ?)?({_NUMBER})(?:[)>\]]$|[@;>]|$)"
    r"|\b(?:ext(?:ension)?\.? ?|x)(\d{2,6})\b"
    r"|^(\d{2,6})(?: ?[-–:(] ?| )[^\W\d]"
    rf"| [-–] ({_NUMBER})$",
    re.IGNORECASE,
)
_NOBODY = re.compile(
    r"\W*|n/?a|\[?none\]?|null|unknown|unassigned|system|ivr|voicemail|vdad|vdcl|human|fax|machine\w*",
    re.IGNORECASE,
)
_UNANSWERED = re.compile(
    r"no.?answer|(?:un|not.?)answered|busy|failed|congestion|cancel(?:l?ed)?|missed|abandon(?:ed)?"
    r"|rejected|declined|waiting|ringing",
    re.IGNORECASE,
)


@lru_cache(maxsize=256)
def direction_in(cell: str) -> Direction | None:
    """The direction among a cell's words, as in "Inbound Queue", "user_out" or "ByotIn"."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", normalize("NFKC", cell[:200]))
    meant = [word.lower() for word in words if len(word) > 1 or len(words) == 1]
    known = _ON_A_TRUNK if "trunking" in meant else _DIRECTIONS
    found = [known[word] for word in meant if word in known]
    # "Local outbound" leaves the company.
    return min(found, key=lambda way: way is Direction.INTERNAL, default=None)


def number_in(cell: str) -> str:
    """The number in a cell such as "Reyes, Dana (201)", or else the whole cell."""
    has_name = any(map(str.isalpha, cell[:200]))
    found = _NUMBER_BESIDE_A_NAME.search(cell[:200]) if has_name else None
    return next(filter(None, found.groups())).strip() if found else cell


def person_in(cell: str) -> str:
    """Whom a From or To cell names without a number: by full name, address or softphone."""
    if login := re.fullmatch(r"(?:client|sips?):([^\W\d]\S*)", cell):
        return login[1]
    return cell if re.fullmatch(r"[^\W\d]\D*[ @]\D+", cell[:200]) else ""


def last_agent(cell: str) -> str:
    """The last of the agents that a cell lists. Words such as "human" or "N/A" name nobody."""
    agents = (agent.strip() for agent in reversed(cell.split(";")))
    agent = next((agent for agent in agents if not _NOBODY.fullmatch(agent)), "")
    # "201 - Dana Reyes" is an extension beside a name, but "x201" may be a login.
    extension = number_in(agent) if re.search("[ (<]", agent) else ""
    return extension if is_extension(extension) and len(extension) > 1 else agent


def is_unanswered(outcome: str) -> bool:
    return bool(_UNANSWERED.fullmatch(outcome))
