"""What an answer to a survey is worth, in the many ways in which survey tools write one."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple, Self
from unicodedata import normalize

from ml.errors import UnreadableFile
from ml.tables.columns import BadCell, quoted
from ml.tables.numbers import as_number, parse_number


class Kind(StrEnum):
    CSAT = "csat"
    NPS = "nps"


class Answer(NamedTuple):
    kind: Kind
    # From 0 to 100 for CSAT, and from 0 to 10 for NPS.
    score: float
    # Such as "4 of 5". It holds nothing that a customer wrote.
    text: str


class Scale(NamedTuple):
    worst: float
    best: float

    @classmethod
    def up_to(cls, best: float) -> Self:
        """Stars and points begin at 1, but shares and scales of ten or more at 0."""
        return cls(1 if 1 < best < 10 else 0, best)


FIVE, TEN, PERCENT = Scale(1, 5), Scale(0, 10), Scale(0, 100)

_MOST = "(?:very|extremely|highly|completely|totally|strongly)"
_SOME = "(?:(?:somewhat|fairly|quite|slightly|mostly|moderately) )?"
_GLAD, _SAD = "(?:satisfied|happy)", "(?:dissatisfied|unsatisfied|unhappy|poor|bad)"
_NOT_AT_ALL = f"not (?:at all {_GLAD}|{_GLAD} at all)"
# The wordings of an answer, its score and its name.
_WORDS = {
    Kind.CSAT: [
        (f"{_MOST} {_GLAD}|excellent|outstanding|amazing|great|best", 100, "very satisfied"),
        (f"{_SOME}{_GLAD}|(?:very )?good|positive|yes|true|thumbs up|👍", 75, "satisfied"),
        ("neutral|neither .* nor .*|ok(?:ay)?|average|fair", 50, "neutral"),
        (
            f"{_SOME}{_SAD}|not (?:very )?{_GLAD}|negative|no|false|thumbs down|👎",
            25,
            "dissatisfied",
        ),
        (f"{_MOST} {_SAD}|{_NOT_AT_ALL}|terrible|awful|worst", 0, "very dissatisfied"),
    ],
    Kind.NPS: [
        ("promoters?", 10, "promoter"),
        ("passives?|neutral", 8, "passive"),
        ("detractors?", 0, "detractor"),
    ],
}
_NO_ANSWER = re.compile(
    r"[-–—?.]*|#?n/?a|nan|null|none|(?:un)?offered|un(?:rated|answered)|skipped|declined|abandoned"
    r"|time(?:d )?out|no (?:answer|response|rating|input)|not (?:answered|rated|applicable)"
)
_NO_ANSWER_CODES = {88, 98, 99}
_NUMBER = r"[+-]?\d*[.,]?\d+"
_FRACTION = re.compile(rf"({_NUMBER}) ?(?:/|out of|of) ?({_NUMBER})(?: stars)?")
_LABELLED = re.compile(rf"({_NUMBER})(?: ?[-–:=.)(] ?| )(\D+?)\)?|(\D+?) ?[-–:=(] ?({_NUMBER})\)?")
_RANGE = re.compile(
    r"(?<![a-z\d.])([01]) ?(?:\([^)]*\) ?)?(?:-|–|to|\.\.|_to_|_| and ) ?(\d{1,3})(?!\d)"
)
_OUT_OF = re.compile(r"(?:out[ _]of|/|\bmax) ?_?([1-9]\d{0,2})(?!\d)|\b(\d\d?)[ -](?:point|star)")
_ANCHOR = re.compile(
    r"(\d+) ?(?:=|is|being|means|for|\() ?(?:the )?([a-z ]+?) ?(?=and\b|to\b|[^a-z ]|$)"
)


def is_blank(cell: str) -> bool:
    """Whether a cell says that the customer did not answer."""
    return bool(_NO_ANSWER.fullmatch(_plain(cell)))


def answer_of(kind: Kind, number: float, scale: Scale) -> Answer:
    """Raises `BadCell` if the number is not on the scale."""
    low, high = sorted(scale)
    if low == high or not low <= number <= high:
        raise BadCell(f"The score is not between {low:g} and {high:g}.")
    if kind is Kind.NPS:
        if scale.best != TEN.best or number % 1:
            raise BadCell("An answer for NPS is a whole number from 0 to 10.")
        return Answer(kind, number, f"{number:g} of 10")
    share = (number - scale.worst) / (scale.best - scale.worst)
    note = f", where {low:g} is best" if scale.best == low else ""
    text = f"{number:g}%" if scale == PERCENT else f"{number:g} of {high:g}{note}"
    return Answer(kind, round(100 * share, 6), text)


def read_answer(kind: Kind, cell: str, scale: Scale | None) -> Answer:
    """`scale` is that of a bare number. A cell's own words or scale overrule it."""
    text = _plain(cell)
    number, label = _parts(text)
    if worded := _worded(kind, label):
        return answer_of(kind, number, TEN) if kind is Kind.NPS and number is not None else worded
    if fraction := _FRACTION.fullmatch(text):
        return answer_of(kind, parse_number(fraction[1]), Scale.up_to(parse_number(fraction[2])))
    scale = PERCENT if label == "%" else scale or _scale_of_stars(text)
    if number is None or scale is None:
        # Not quoted, since a comment may have slipped into the column.
        raise BadCell("The answer is not a score that CallQA knows. Write it like 4/5.")
    return answer_of(kind, number, scale)


def scale_of(kind: Kind, heading: str, cells: Iterable[str]) -> Scale | None:
    """The scale of a column's bare numbers, or None if it has none.

    Raises `UnreadableFile` unless the heading states the scale or the numbers leave little doubt.
    """
    texts, heading_text = [_plain(cell) for cell in cells], _plain(heading)
    parts = [
        _parts(text) for text in texts if not (_FRACTION.fullmatch(text) or _scale_of_stars(text))
    ]
    numbered = [(number, label) for number, label in parts if number is not None and label != "%"]
    anchors = [(float(number), label) for number, label in _ANCHOR.findall(heading_text)]
    numbers = [number for number, _ in numbered]
    scale = _stated(heading_text, anchors, numbers)
    if kind is Kind.NPS:
        return _nps_scale(heading, scale, numbers)
    if all(_worded(kind, label) for _, label in numbered):
        return scale
    if (scale := scale or _evident(numbers)) is None:
        raise UnreadableFile(
            f"does not show the scale of the column {quoted(heading)}."
            ' Name it "CSAT (1-5)", "CSAT (0-10)" or whatever the scale is'
        )
    return Scale(*reversed(scale)) if _falls([*anchors, *numbered], scale) else scale


def _stated(
    heading: str, anchors: Sequence[tuple[float, str]], numbers: Sequence[float]
) -> Scale | None:
    if ends := _RANGE.search(heading):
        return Scale(float(ends[1]), float(ends[2]))
    if best := _OUT_OF.search(heading):
        return Scale.up_to(float(best[1] or best[2]))
    if len(named := sorted({number for number, _ in anchors})) > 1 and named[0] <= 1:
        return Scale(named[0], named[-1])
    if re.search("%|percent", heading):
        # A spreadsheet stores 85% as 0.85.
        return Scale(0, 1) if numbers and max(numbers) <= 1 else PERCENT
    return None


def _evident(numbers: Sequence[float]) -> Scale | None:
    """The scale whose best answer is among the numbers, if they fit no other as well."""
    small = [number for number in numbers if 0 <= number <= TEN.best]
    large = [n for n in numbers if TEN.best < n <= PERCENT.best and n not in _NO_ANSWER_CODES]
    # A few large ones are slips, which are then left out one by one.
    if len(large) > sum(map(bool, small)):
        return PERCENT if max(large) > PERCENT.best / 2 else None
    best = max(small, default=0)
    if best == FIVE.best and min(small) >= FIVE.worst:
        return FIVE
    if best == TEN.best and 5 * sum(number > FIVE.best for number in small) >= len(small):
        return TEN
    return Scale(0, 1) if best <= 1 and any(number % 1 for number in small) else None


def _nps_scale(heading: str, stated: Scale | None, numbers: Sequence[float]) -> Scale:
    # Some tools write 100, 0 and -100 for the three groups. Their 0 is not the worst answer.
    are_groups = any(abs(number) == 100 for number in numbers) or (
        -1 in numbers and max(numbers) <= 1
    )
    looks_short = len(numbers) >= 10 and max(numbers) <= FIVE.best
    if stated.best != TEN.best if stated else are_groups or looks_short:
        raise UnreadableFile(
            f"does not seem to hold answers from 0 to 10 in the column {quoted(heading)}, as NPS"
            ' needs. If it does, name it "NPS (0-10)". If not, export the answers themselves'
        )
    return TEN


def _falls(labelled: Iterable[tuple[float, str]], scale: Scale) -> bool:
    """Whether the labels show that the lowest number is the best, as in "1 = very satisfied"."""
    middle = sum(scale) / 2
    answers = ((number, _worded(Kind.CSAT, label)) for number, label in set(labelled))
    return sum((number - middle) * (answer.score - 50) for number, answer in answers if answer) < 0


def _parts(text: str) -> tuple[float | None, str]:
    """A cell's number and its words. Either may be missing."""
    if re.fullmatch("[★⭐]+☆*", text):
        return len(text.rstrip("☆")), ""
    if (number := as_number(text.removesuffix("%"))) is not None:
        return number, "%" * text.endswith("%")
    if found := _LABELLED.fullmatch(text):
        return parse_number(found[1] or found[4]), found[2] or found[3]
    return None, text


def _scale_of_stars(text: str) -> Scale | None:
    if re.fullmatch("[★⭐]+☆+", text):
        return Scale.up_to(len(text))
    return FIVE if re.fullmatch(r"[★⭐]{1,5}|[1-5] stars?", text) else None


def _worded(kind: Kind, label: str) -> Answer | None:
    words = label.replace("_", " ").removesuffix(" with comment")
    found = (
        Answer(kind, score, name) for said, score, name in _WORDS[kind] if re.fullmatch(said, words)
    )
    return next(found, None) if words else None


def _plain(cell: str) -> str:
    text = normalize("NFKC", cell[:200]).casefold().replace("\ufe0f", "").replace("−", "-")
    return " ".join(text.removeprefix("'").split())
