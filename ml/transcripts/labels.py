"""Speakers' labels: which words are one, and what role a label gives."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from ml.dialogue import Speaker

LONGEST_LABEL = 100

# In order of precedence: a "virtual agent" is no agent, and "customer service" no customer.
_ROLES = [
    (Speaker.OTHER, "ivr|bot|chatbot|system|virtual|automated|voicemail|other"),
    (
        Speaker.AGENT,
        "agent|agente|rep|representative|advis[eo]r|operator|csr|support|service|care|assistant|"
        "associate|staff|consultant|employee|conseill[eè]re?|berater|mitarbeiter|asesor|operador",
    ),
    (
        Speaker.CUSTOMER,
        "customer|cust|caller|client|cliente|visitor|user|enduser|member|patient|guest|consumer|"
        "prospect|kunde|kundin|anrufer|klant",
    ),
]
_FIELD = re.compile(
    r"\b(?:date|time|duration|length|id|subject|title|transcript|call|file|language|channel|queue|"
    r"notes?|summary|reason|re|ps|https?|total|amount|price|order|ref|reference|status|step|"
    r"participants|attendees|name|number|no|phone|tel|mobile|e-?mail|address|zip|postcode|card|"
    r"account|password|passcode|pin|code|cvv|cvc|exp|expiry|ssn|dob|username|error|example)\W*$",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def role_of(label: str) -> Speaker:
    words = re.findall(r"[^\W\d_]+", label[:LONGEST_LABEL].casefold())
    for role, names in _ROLES:
        if any(re.fullmatch(names, word) for word in words):
            return role
    return Speaker.UNKNOWN


def speakers_among(labels: Iterable[str]) -> set[str]:
    """Which of the labels before colons name a speaker, unlike "Date" or "The thing is"."""
    counts = Counter(labels)
    possible = [label for label in counts if len(label.split()) <= 5 and not _FIELD.search(label)]
    speakers = {
        label
        for label in possible
        if not any(word.islower() for word in label.partition("(")[0].split())
        or re.fullmatch(r"(?i)(?:speaker|spk|person|channel)[ _-]?\w{1,2}|\S+@\S+", label)
        or (len(label.split()) <= 2 and role_of(label) is not Speaker.UNKNOWN)
        or (len(label.split()) <= 3 and counts[label] > 1)
    }
    if len(speakers) < 2:
        speakers |= {label for label in possible if len(label.split()) == 1}
    return speakers


def one_spelling(labels: Iterable[str]) -> dict[str, str]:
    """Labels that differ only in letter case are one voice, spelled as it first was."""
    first: dict[str, str] = {}
    return {label: first.setdefault(label.casefold(), label) for label in labels}
