"""What can be masked, and how a mask is written."""

import re
from enum import StrEnum


class Kind(StrEnum):
    CARD = "card number"
    EXPIRY = "expiry date"
    SECURITY_CODE = "security code"
    ACCOUNT = "account number"
    SOCIAL_SECURITY = "social security number"
    PHONE = "phone number"
    PIN = "PIN"
    PASSWORD = "password"
    BIRTH_DATE = "date of birth"
    EMAIL = "email address"
    ADDRESS = "address"
    NAME = "name"
    NUMBER = "number"  # Long enough to identify someone, with nothing to say what it is.
    KEYPAD = "keypad"  # Tones, which are silenced whatever was typed.
    OTHER = "redacted"

    @property
    def mask(self) -> str:
        return f"[{self.value}]"


MASK = re.compile("|".join(re.escape(kind.mask) for kind in Kind))
