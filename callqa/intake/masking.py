"""Names, ids and labels as they may be stored. Each can hold a customer's phone number."""

import re
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import unquote

from callqa.calls.keys import name_key
from ml.filenames import NameFacts, mask_name
from ml.redaction.kinds import MASK, Kind
from ml.redaction.redact import redact_field
from ml.tables.phones import normalise_phone

_UNSTORABLE = re.compile("[\x00-\x1f\ud800-\udfff]")
_NAMES_A_PERSON = re.compile(r"(?i)name|clid|cnam|^(?:customer|caller|client|contact)$")
_NAMES_A_THING = re.compile(
    r"(?i)(?:queue|campaign|product|skill|flow|disposition|wrap.?up|group|team|site|brand).?name$"
)
# With fewer digits than a phone number has with its area code, an id is taken for a serial number.
_PHONE_DIGITS = 9


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", re.sub(r"[\t\r\n]+", " ", text))


def masked_file_name(name: str, facts: NameFacts | None = None) -> str:
    if facts and masked_id(facts.call_id, facts.phone) != facts.call_id:
        facts = replace(facts, call_id="")
    return storable(mask_name(name, facts))[-255:]


def masked_id(call_id: str, phone: str = "", *, is_file_name: bool = False) -> str:
    """The call id as it may be stored, masked if it could identify the customer.

    An id that had to be masked ends in part of its keyed hash, to tell it from the others.
    """
    masked = mask_name(call_id)
    hidden = [re.sub(r"\D", "", number) for number in numbers_in(call_id)]
    is_phone = any(
        len(digits) >= _PHONE_DIGITS
        or (phone and normalise_phone(digits) == normalise_phone(phone))
        for digits in hidden
    )
    if masked == call_id or not (is_phone or is_file_name or "@" in call_id):
        return storable(call_id)[-255:]
    return storable(f"{masked} #{name_key(call_id)[:6]}")[-255:]


def masked_label(label: str) -> str:
    """An agent's label, unless a wrong pattern or column has put a phone number in its place."""
    label = storable(label.strip())
    is_phone = len(normalise_phone(label)) >= _PHONE_DIGITS and mask_name(label) != label
    return "" if is_phone else label[:100]


def masked_fields(
    fields: Mapping[str, str], *, names: bool, are_redacted: bool = False
) -> dict[str, str]:
    def masked(name: str, value: str) -> str:
        if names and _NAMES_A_PERSON.search(name) and not _NAMES_A_THING.search(name):
            return Kind.NAME.mask
        by_name = names and not _NAMES_A_THING.search(name)
        is_done = are_redacted and not by_name
        return storable(value if is_done else redact_field(name, value, names=by_name))

    return {masked_id(name): masked(name, value) for name, value in fields.items()}


def numbers_in(name: str) -> list[str]:
    """The stretches that `mask_name` hides."""
    name = unquote(name)
    kept = MASK.split(mask_name(name))
    hidden = re.fullmatch("(.+?)".join(map(re.escape, kept)), name) if 1 < len(kept) < 5 else None
    return [part for part in hidden.groups() if "@" not in part] if hidden else []
