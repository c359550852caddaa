"""Keyed hashes, by which ids, file names and phone numbers are matched without being stored."""

import hashlib
from functools import cache

from django.conf import settings

from ml.tables.phones import (
    NORTH_AMERICA,
    TRUNK_ZERO,
    normalise_phone,
    possible_numbers,
    ways_to_dial,
)

# North America dials no 0 before a national number, so one that has it is from anywhere else.
_ELSEWHERE = "elsewhere"


def keyed(purpose: str, *parts: object) -> str:
    # Keyed, because there are few enough phone numbers to try them all against a plain hash.
    message = "\0".join([purpose, *map(str, parts)]).encode(errors="backslashreplace")
    return hashlib.blake2b(message, key=_secret(), digest_size=16).hexdigest()


def name_key(name: str) -> str:
    """The keyed hash of a call id, or of a file's name without its suffix.

    The two share one kind of key, because a table may give either in place of the other.
    """
    return keyed("name", name.strip().casefold()) if name.strip() else ""


def label_key(label: str) -> str:
    return keyed("agent", label.casefold())


def phone_key(number: str) -> str:
    """The keyed hash of a number's national digits, whatever its country."""
    digits = normalise_phone(number)
    return keyed("phone", digits) if digits else ""


def phone_keys(number: str) -> set[str]:
    """The keyed hashes under which a customer's number is stored."""
    keys = set()
    for national, country in possible_numbers(number):
        keys.add(keyed("phone", national, country) if country else keyed("phone", national))
        if country not in ("", NORTH_AMERICA):
            keys.add(keyed("phone", national, _ELSEWHERE))
    return keys


def phone_search_keys(number: str) -> set[str]:
    """The keyed hashes that find a number: its digits in any country that the spelling allows."""
    keys = set()
    for national, country in possible_numbers(number):
        countries = {
            "": [NORTH_AMERICA, _ELSEWHERE],
            NORTH_AMERICA: [NORTH_AMERICA],
            TRUNK_ZERO: [_ELSEWHERE],
        }.get(country, [country, TRUNK_ZERO])
        keys |= {keyed("phone", national), *(keyed("phone", national, c) for c in countries)}
        # Older calls have only `phone_key`, which takes an outside line's 9 for a country code.
        keys |= {phone_key(f"9{digits}") for digits in ways_to_dial(national, country)}
    return keys - {""}


@cache
def _secret() -> bytes:
    return hashlib.sha256(f"callqa.calls.keys{settings.SECRET_KEY}".encode()).digest()
