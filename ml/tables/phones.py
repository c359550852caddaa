"""Phone numbers, and what a call's two numbers say about who called whom."""

import re
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import phonenumbers

_LONGEST_EXTENSION = 6
_NUMBER = re.compile(r"\+?\(?\d[\d\s().\-/–]*")
# What is dialled for an outside line, before a whole number.
_OUTSIDE_LINE = re.compile(r"(?:[789]|0(?=0))(\d{10,})")
# Stands for a country code where a number begins with the 0 that is dialled inside its country.
TRUNK_ZERO = "0"
NORTH_AMERICA = "1"


class Direction(StrEnum):
    INBOUND = "inbound"
    OUTBOUND = "outbound"
    INTERNAL = "internal"


DIRECTIONS = {
    **dict.fromkeys(("inbound", "incoming", "in", "ib", "i", "received"), Direction.INBOUND),
    **dict.fromkeys(("outbound", "outgoing", "out", "ob", "o", "dialed"), Direction.OUTBOUND),
    **dict.fromkeys(("internal", "local", "int"), Direction.INTERNAL),
}


@dataclass(frozen=True, slots=True)
class Parties:
    direction: Direction | None
    extension: str
    phone: str


def tell_parties(caller: str, called: str, direction: Direction | None = None) -> Parties:
    """The agent's extension and the customer's number. A short number is inside the company."""
    if direction is None and caller and called:
        if is_extension(caller):
            direction = Direction.INTERNAL if is_extension(called) else Direction.OUTBOUND
        elif is_extension(called):
            direction = Direction.INBOUND
    calls_out = direction in {Direction.OUTBOUND, Direction.INTERNAL}
    inside, outside = (caller, called) if calls_out else (called, caller)
    return Parties(
        direction,
        extension=inside if is_extension(inside) else "",
        phone=outside if normalise_phone(outside) else "",
    )


def is_extension(number: str) -> bool:
    return number.isdecimal() and len(number) <= _LONGEST_EXTENSION


class Number(NamedTuple):
    national: str
    # A country code, `TRUNK_ZERO`, or empty if the spelling says nothing of the country.
    country: str


def normalise_phone(text: str) -> str:
    """The national digits, which the usual spellings of a number share.

    Empty for an extension or a withheld number, so that those never match one another.
    """
    national = _read(_dialled(text)).national
    return national if len(national) > _LONGEST_EXTENSION else ""


def possible_numbers(text: str) -> set[Number]:
    """Every number that a spelling could stand for.

    92125550111 is in Pakistan, or is (212) 555-0111 after a 9 for an outside line.
    """
    spellings = [dialled := _dialled(text)]
    if outside := _OUTSIDE_LINE.fullmatch(dialled):
        spellings.append(outside[1])
    numbers = set(map(_read, spellings))
    # What looks like a country code may be the start of a long national number.
    numbers |= {Number(digits, "") for digits in spellings if not digits.startswith(("+", "0"))}
    return {number for number in numbers if len(number.national) > _LONGEST_EXTENSION}


def ways_to_dial(national: str, country: str) -> list[str]:
    """The digits that may follow the prefix of an outside line, to reach a `Number`."""
    prefixes = {"": ["", "0"], TRUNK_ZERO: ["0"], NORTH_AMERICA: ["", "001"]}.get(
        country, ["0", f"00{country}", f"011{country}"]
    )
    ways = (prefix + national for prefix in prefixes)
    return [digits for digits in ways if _OUTSIDE_LINE.fullmatch(f"9{digits}")]


def _dialled(text: str) -> str:
    """The digits of the first number in a text, with its + if it has one."""
    number = _NUMBER.search(text[:200].rpartition("<")[2])
    return (
        "".join(c if c == "+" else str(int(c)) for c in re.findall(r"[+\d]", number[0]))
        if number
        else ""
    )


def _read(dialled: str) -> Number:
    # 011 also starts national numbers of up to 11 digits, as in Leeds.
    digits = re.sub(r"^\+?(?:00|011(?=\d{9}))?", "", dialled)
    says_country = digits != dialled
    if says_country or (len(digits) > 10 and digits[0] != "0"):
        with suppress(phonenumbers.NumberParseException):
            parsed = phonenumbers.parse(f"+{digits}")
            if says_country or phonenumbers.is_possible_number(parsed):
                national = phonenumbers.national_significant_number(parsed)
                return Number(national.lstrip("0"), str(parsed.country_code))
    return Number(dialled.lstrip("+0"), TRUNK_ZERO if re.match("0[1-9]", dialled) else "")
