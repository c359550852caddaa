"""Speakers' labels: which words are one, and what role a label gives."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from ml.dialogue import Speaker

LONGEST_LABEL = 100
# Someone who dials in is shown by their number, often with part of it hidden.
DIAL_IN = r"[+(]{0,2}[\d*•x][\d ()*•x.#-]{4,20}[\d*•x]"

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
_OF_THE_CALL = (
    "date|time|started|ended|duration|length|id|subject|title|transcript|call|file|language|"
    "channel|queue|summary|participants|attendees|speakers|keywords|direction|disposition|campaign"
)
_HEADING = re.compile(rf"\b(?:{_OF_THE_CALL})\W*$", re.IGNORECASE)
_FOOTER = re.compile(
    rf"(?:(?:call|chat|meeting|ai|total|end) )?(?:{_OF_THE_CALL})\W*", re.IGNORECASE
)
_FIELD = re.compile(
    rf"\b(?:{_OF_THE_CALL}|notes?|reason|re|ps|https?|total|amount|price|order|ref|reference|"
    r"status|(?:step|option)(?: \d+)?|name|number|no|phone|tel|mobile|e-?mail|address|zip|postcode|"
    r"card|account|password|passcode|pin|code|cvv|cvc|exp|expiry|ssn|dob|username|error|example|"
    r"(?:pass)?phrase|word|birth|iban|(?:security|secret) \w+|"
    r"music|laughter|laughs|inaudible|silence|hold|pause|crosstalk|applause|noise|ringing|beep)"
    r"\W*$",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"\b(?:is|are|was|were|this|says?|said|like|thing)$")
_NUMBERED = re.compile(r"(?i)(?:speaker|spk|person|party|channel|ch)[ _-]?(?:\d\d?|[a-z])")
_IN_NAMES = re.compile(r"d[aeiu]|de[lnr]|dos|l[ae]|v[ao]n|bin|[ae]l|from|at")
_REPLY = re.compile(
    r"(?i)(?:hello|hi|hey|yes|yeah|yep|no|nope|ok|okay|sure|right|correct|great|thanks?|sorry|"
    r"good (?:morning|afternoon|evening|day)|(?:good)?bye|welcome|speaking|hola|hallo|bonjour)\b"
)


@lru_cache(maxsize=1024)
def role_of(label: str) -> Speaker:
    words = re.findall(r"[^\W\d_]+", _folded(label[:LONGEST_LABEL]))
    for role, names in _ROLES:
        if any(re.fullmatch(names, word) for word in words):
            return role
    return Speaker.UNKNOWN


def is_plainly_a_speaker(label: str) -> bool:
    """Whether a label is a role or a numbered voice, such as "Agent" or "Speaker 2"."""
    is_role = len(label.split()) <= 2 and role_of(label) is not Speaker.UNKNOWN
    return is_role or bool(_NUMBERED.fullmatch(label))


def is_heading_field(label: str) -> bool:
    return len(label.split()) <= 4 and bool(_HEADING.search(label))


def is_footer_title(label: str) -> bool:
    """Stricter than a heading's field, since "Order date" may go on with the last turn."""
    return bool(_FOOTER.fullmatch(label))


def is_name(text: str) -> bool:
    """Whether a text is written like a name, "Maria de la Cruz", and not like speech."""
    words = _before_brackets(text).split()
    is_capitalised = not any(word.islower() and not _IN_NAMES.fullmatch(word) for word in words)
    ends_sentence = re.search(r"(?:[?!…,]|\w{3}\.)$", text)
    return 0 < len(words) <= 5 and is_capitalised and not ends_sentence and not _REPLY.match(text)


def speakers_among(labels: Iterable[str], *, are_expected: bool = False) -> set[str]:
    """Which of the labels before colons name a speaker, unlike "Date" or "The thing is".

    Where labels `are_expected`, because every turn has one, even "sam's phone" is a speaker.
    """
    counts = Counter(labels)
    phrases = {label for label in counts if len(label.split()) <= 7 and not _CLAUSE.search(label)}
    if are_expected:
        return phrases
    possible = [
        label
        for label in phrases
        if not _FIELD.search(_before_brackets(label)) and not _REPLY.match(label)
    ]
    speakers = {
        label
        for label in possible
        if (is_name(label) and not (label.isdecimal() and 1 < len(label) < 7))
        or is_plainly_a_speaker(label)
        or re.fullmatch(rf"\S+@\S+|{DIAL_IN}", label)
        or (len(label.split()) <= 3 and counts[label] > 1)
    }
    if len(speakers) < 2:
        speakers |= {label for label in possible if len(label.split()) == 1}
    return speakers


def one_spelling(labels: Iterable[str]) -> dict[str, str]:
    """Labels that differ only in letter case or width are one voice, spelled as it first was."""
    first: dict[str, str] = {}
    return {
        label: first.setdefault(_folded(label), normalize("NFKC", label))
        for label in dict.fromkeys(labels)
    }


def _before_brackets(label: str) -> str:
    return re.split(r"[(\[]", label)[0]


def _folded(label: str) -> str:
    return normalize("NFKC", label).casefold()
