"""E-mail addresses, written or spoken."""

import re
from collections.abc import Iterator

from ml.redaction.finders.spelling import is_spelled_letter
from ml.redaction.kinds import Kind
from ml.redaction.lines import MASKS, Line
from ml.redaction.masking import Finding
from ml.redaction.vocabulary import COMMON, SPELLING, words

_WRITTEN = re.compile(r"(?<![\w.+-])[\w.+'-]{1,64} ?@ ?[\w-]{1,63}(?:\.[\w-]{1,63}){0,6}")
PROVIDERS = words("gmail googlemail hotmail yahoo outlook icloud aol protonmail ymail rediffmail")
_ENDINGS = words(
    "com org net edu gov io co uk ca au nz de fr es ie nl info biz eu us in me it be pt br"
)
_RUN_TOGETHER = frozenset(provider + "com" for provider in PROVIDERS)
_RUN_INTO_NAME = re.compile(rf"(?<=\w)(?:{'|'.join(sorted(PROVIDERS))})\.?com\b")
# "pat.lee77 at fastmail.fm": no ordinary word before "at" holds a dot or a digit.
_HALF_WRITTEN = re.compile(
    r"(?<![\w.])[a-z]{1,30}(?:[._][a-z\d]|\d)[\w.]{0,30},?"
    r" at [a-z][\w-]{1,40}(?:\.[a-z]{2,6}){1,2}\b"
)
_ANCHORS = PROVIDERS | _RUN_TOGETHER | _ENDINGS - words("us in me it be") | {"dot"}
_WEB = words("visit website site online portal page www http https log login shop bought ordered")
_DOTS = {"dot", "period", "point"}


def find_emails(line: Line) -> Iterator[Finding]:
    if "@" in line.lower:
        for match in _WRITTEN.finditer(line.lower):
            if _is_mailbox(match):
                yield line.finding_at(*match.span(), Kind.EMAIL)
    for match in _RUN_INTO_NAME.finditer(line.lower) if "com" in line.lower else ():
        start = line.lower.rfind(" ", max(0, match.start() - 64), match.start()) + 1
        yield line.finding_at(max(start, match.start() - 64), match.end(), Kind.EMAIL)
    for match in _HALF_WRITTEN.finditer(line.lower) if "at" in line.vocabulary else ():
        yield line.finding_at(*match.span(), Kind.EMAIL)
    if _ANCHORS.isdisjoint(line.vocabulary):
        return
    done = 0
    for at, word in enumerate(line.words):
        is_ending = word in _ENDINGS and (_follows_dot(line, at) or word == "com")
        if at < done or not (is_ending or word in PROVIDERS or word in _RUN_TOGETHER):
            continue
        stop = at + 1
        while step := _more_domain(line, stop):
            stop += step
        if (first := _start(line, at, stop)) is not None:
            yield line.finding(first, stop, Kind.EMAIL)
            done = stop


def _is_mailbox(match: re.Match[str]) -> bool:
    """Unlike "2 @ 15.99", "meet @ noon" and a telephone system's "Local/201@from-queue"."""
    local, _, domain = match[0].partition("@")
    if local.isdecimal() and match.string.endswith(("/", "sip:"), 0, match.start()):
        return False
    is_cut_short = " " not in match[0] and domain[0].isalpha()
    return bool(re.search(r"\.[^\W\d]", domain)) or is_cut_short


def _follows_dot(line: Line, at: int) -> bool:
    return line.word(at - 1) in _DOTS or line.gap(at) == "."


def _more_domain(line: Line, at: int) -> int:
    if line.word(at) in _DOTS and line.word(at + 1) in _ENDINGS:
        return 2
    return int(line.word(at) in _ENDINGS and (line.gap(at) == "." or line.word(at) == "com"))


def _start(line: Line, anchor: int, stop: int) -> int | None:
    """Where the address begins, or None if this is a website or only the name of a provider."""
    is_provider = line.words[anchor] in PROVIDERS or line.words[anchor] in _RUN_TOGETHER
    for at in range(anchor, max(anchor - (2 if is_provider else 8), -1), -1):
        if line.words[at] == "at" or "@" in line.gap(at):
            is_website = not is_provider and not _WEB.isdisjoint(line.vocabulary)
            first = _local_part(line, at)
            is_spelled = first < at - 1 and _is_glue(line, first + 1)
            return first if first < at and (is_spelled or not is_website) else None
    # Some recognisers and chat exports drop the "@" and the dots: "kim 84 gmail com".
    has_ending = stop - anchor > 1 or line.words[anchor] in _RUN_TOGETHER
    is_stray_ending = line.words[anchor] == "com" and line.word(anchor - 1).isdecimal()
    has_ending = has_ending or line.word(anchor - 1).isdecimal()
    if (is_provider and has_ending) or (is_stray_ending and line.gap(anchor) == " "):
        first = _local_part(line, anchor)
        return first if first < anchor else None
    return None


def _local_part(line: Line, stop: int) -> int:
    first, plain_words = stop, 0
    while first > max(0, stop - 80):
        word = line.words[first - 1]
        last_three = line.words[max(0, first - 3) : first]
        is_example = last_three[:-1] == ["as", "in"] or last_three[:2] == [word[0], "for"]
        if is_example or last_three == ["all", "one", "word"]:
            first -= 3
            continue
        is_joined = first < stop and (line.is_attached(first) or line.words[first] in SPELLING)
        if word in MASKS or ":" in line.gap(first):
            break
        if not (is_joined or _is_glue(line, first - 1)):
            plain_words += 1
            if word in COMMON or plain_words > 5:
                break
        first -= 1
    return first


def _is_glue(line: Line, at: int) -> bool:
    word = line.words[at]
    is_digit = word.isdecimal() or word in {"one", "oh"}
    return is_spelled_letter(line, at) or is_digit or word in SPELLING or line.is_attached(at)
