"""What a recording's name says about its call, and the name with its phone numbers masked.

A pattern is the name without its suffix, with placeholders: `{agent}_{date}-{time}_{phone}`. It is
run by RE2, whose time is linear in the name whatever the pattern.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import re2

from ml.dialogue import Channel, Speaker
from ml.redaction.kinds import Kind
from ml.tables.phones import DIRECTIONS, Direction, normalise_phone, tell_parties

_NUMBER = r"\+?\(?\d[\d ().-]*?|[A-Za-z]*"  # Or "anonymous", or nothing.
_PARTY = "agent|customer|caller|client|in|out|rx|tx|left|right"
PLACEHOLDERS = {
    "call_id": r"[^/]+?",
    "agent": r"[^/]*?",
    "agent_name": r"[^/]*?",
    "caller_name": r"[^/]*?",
    "phone": _NUMBER,
    "from": _NUMBER,
    "to": _NUMBER,
    "direction": "|".join(DIRECTIONS),
    "date": r"(?:19|20)\d\d[-_./]?\d\d[-_./]?\d\d",
    "year": r"(?:19|20)\d\d|\d\d",
    "month": r"\d\d?",
    "day": r"\d\d?",
    "time": r"\d\d[-_.: h]?\d\d(?:[-_.: m]?\d\d)?",
    "utc": "UTC|Z",
    "epoch": r"\d{10}",
    "party": _PARTY,
    "any": r"[^/]*?",
}
MAX_PATTERN_LENGTH = 500


@dataclass(frozen=True, slots=True)
class Preset:
    """Patterns to try in turn, each with the direction that it implies."""

    label: str
    patterns: Mapping[str, Direction | None]
    agent_channel_inbound: Channel | None = None
    agent_channel_outbound: Channel | None = None
    # What `{phone}` matches.
    phone: str = _NUMBER


_FREEPBX = "-{date}-{time}-{call_id}"
# Each campaign orders the parts as it likes, so the customer's number is known by its length.
_VICIDIAL = [
    f"{campaign}{{date}}-{{time}}_{parts}"
    for parts in (
        *("{phone}", "{phone}_{any}_{agent}", "{phone}_{agent}"),
        *("{any}_{agent}_{phone}", "{agent}_{phone}", "{agent}_{phone}_{any}", "{any}"),
    )
    for campaign in ("", "{any}_")
]
# The time in the name of an analysis is not the call's.
_CONNECT = ["{call_id}_{date}T{time}_{utc}", "{call_id}_analysis_*", "{call_id}_call_recording_*"]
_UUID = r"[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}"
# No other system names files like Amazon Connect or FreePBX, so their ids need no pattern.
_UNMISTAKABLE_ID = re.compile(
    rf"(?:^|/)({_UUID})_(?:\d{{8}}T[^/]{{4,5}}_UTC|analysis_[^/]*|call_recording_[^/]*)$"
    r"|-\d{8}-\d{6}-(1\d{9}\.\d+)$"
)
_COPY_MARK = re.compile(r"(?i)(?: (?:- )?copy(?: \d+)?)?(?: ?\(\d+\))?$")
PRESETS = {
    "freepbx": Preset(
        "FreePBX or Asterisk",
        {
            "out-{phone}-{agent}" + _FREEPBX: Direction.OUTBOUND,
            **{
                f"{way}-{{to}}-{{from}}{_FREEPBX}": None
                for way in ("exten", "external", "internal", "force", "always")
            },
            **{
                f"{way}-{{any}}-{{phone}}{_FREEPBX}": Direction.INBOUND for way in ("in", "q", "rg")
            },
            "{any}-{any}-{any}" + _FREEPBX: None,
        },
    ),
    "3cx": Preset("3CX", {"[{caller_name}]_{from}-{to}_{date}{time}({any})": None}),
    "vicidial": Preset("VICIdial", dict.fromkeys(_VICIDIAL), "left", "left", r"\+?\d{8,}"),
    "amazon-connect": Preset(
        "Amazon Connect",
        dict.fromkeys([*_CONNECT, "{call_id}"]),
        "right",
        "right",
    ),
    "aws-post-call-analytics": Preset(
        "AWS Post Call Analytics",
        {"{any}GUID_{call_id}_AGENT_{agent}_DT_{date}T{time}{any}": None},
        "right",
        "right",
    ),
    "freeswitch": Preset("FreeSWITCH", {"{call_id}": None}, "right", "left"),
    "genesys": Preset("Genesys Cloud", {"{call_id}": None}),
    "twilio": Preset("Twilio", {"{call_id}": None}),
}


class BadPattern(ValueError):
    """Why a pattern cannot be used, as a whole sentence."""


@dataclass(frozen=True, slots=True)
class Half:
    """One party's file. Its other half has the same `key` and the other `channel`."""

    key: str
    channel: Channel
    speaker: Speaker


@dataclass(frozen=True, slots=True)
class NameFacts:
    matched: bool = False
    call_id: str = ""
    agent: str = ""
    agent_name: str = ""
    started_at: datetime | None = None
    direction: Direction | None = None
    phone: str = ""
    half: Half | None = None
    # The pattern has a place for the customer's number, and it holds none.
    is_withheld: bool = False


def check_pattern(pattern: str) -> None:
    if pattern not in PRESETS:
        _compile(pattern)


def read_name(name: str, pattern: str = "", *, zone: tzinfo = UTC) -> NameFacts:
    """Read a name or relative path with a key of `PRESETS` or a pattern of the admin's own."""
    # A download leaves escapes in a name, such as %2B for "+".
    stem = re.sub(_SUFFIX, "", _as_text(unquote(name)).replace("\\", "/"))
    # Only beside such an id does " (1)" surely mark a copy. "Call (1)" is not "Call (2)".
    if _UNMISTAKABLE_ID.search(original := _COPY_MARK.sub("", stem)):
        stem = original
    ending = re.search(rf"[-_. ](?:({_PARTY})|all|mix)$", stem, re.IGNORECASE)
    preset = PRESETS.get(pattern) or Preset("", {pattern: None} if pattern else {})
    for candidate, direction in preset.patterns.items():
        # An ending such as "-in" names a party, unless the pattern itself accounts for it.
        own_ending = re.search(rf"(?:direction\}}|party\}}|[-_. ](?:{_PARTY}|all|mix))$", candidate)
        for text in (stem[: ending.start()], stem) if ending and not own_ending else (stem,):
            if not (match := _compile(candidate, preset.phone).search(text)):
                continue
            found = {key: value or "" for key, value in match.groupdict().items()}
            try:
                started_at = _moment(found, zone)
            except ValueError:
                continue
            direction = DIRECTIONS.get(found.get("direction", "").lower(), direction)
            parties = tell_parties(found.get("from", ""), found.get("to", ""), direction)
            phone = found["phone"] if normalise_phone(found.get("phone", "")) else parties.phone
            has_place = bool(found.keys() & {"phone", "from", "to"})
            agent_calls = parties.direction in {Direction.OUTBOUND, Direction.INTERNAL}
            agent_name = found.get("agent_name") or (agent_calls and found.get("caller_name")) or ""
            if "party" in found:
                party = match.span(match.re.groupindex["party"])
            else:
                party = ending.span(1) if ending and ending[1] and text != stem else None
            return NameFacts(
                matched=True,
                call_id=found.get("call_id", ""),
                agent=found.get("agent", "").strip() or parties.extension,
                agent_name=agent_name.strip(),
                started_at=started_at,
                direction=parties.direction,
                phone=phone,
                half=_half(stem, party, parties.direction) if party else None,
                is_withheld=has_place and not phone and parties.direction != Direction.INTERNAL,
            )
    known = _UNMISTAKABLE_ID.search(stem[: ending.start()] if ending else stem)
    return NameFacts(
        call_id=known[1] or known[2] if known else "",
        half=_half(stem, ending.span(1), None) if ending and ending[1] else None,
    )


_SUFFIX = r"\.(?=\d?[A-Za-z])(?!(?:in|out|agent|left|right|rx|tx)$)[A-Za-z\d]{2,5}$"


def _as_text(name: str) -> str:
    """Replace the characters of a name that cannot be stored with "?".

    A name that is not UTF-8 comes with halves of characters, which nothing can store.
    """
    return re.sub("[\0\ud800-\udfff]", "?", name)


@lru_cache(maxsize=256)
def _compile(pattern: str, phone: str = _NUMBER) -> Any:
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise BadPattern(f"A pattern may have {MAX_PATTERN_LENGTH} characters at most.")
    stem = re.sub(_SUFFIX, "", _as_text(pattern).strip())
    parts = re.split(r"\{([^{}]*)\}", stem.replace("*", "{any}"))
    names = [name.strip().lower() for name in parts[1::2]]
    if any("{" in literal or "}" in literal for literal in parts[::2]):
        raise BadPattern("A brace has no partner. Write placeholders like {agent}.")
    expression = re2.escape(parts[0])
    for at, (name, literal) in enumerate(zip(names, parts[2::2], strict=True)):
        if name not in PLACEHOLDERS:
            known = ", ".join(f"{{{known}}}" for known in PLACEHOLDERS)
            raise BadPattern(f"{{{name}}} is not a placeholder. Use {known}.")
        group = "?:" if name == "any" or name in names[:at] else f"?P<{name}>"
        expression += (
            f"({group}{phone if name == 'phone' else PLACEHOLDERS[name]}){re2.escape(literal)}"
        )
    has_date = "date" in names or {"year", "month", "day"} <= set(names)
    if {"time", "year", "month", "day"} & set(names) and not has_date:
        raise BadPattern("A time needs a whole date: {date}, or {year}, {month} and {day}.")
    return re2.compile(f"(?i)(?:^|/){expression}$")


def _moment(found: Mapping[str, str], zone: tzinfo) -> datetime | None:
    if "epoch" in found:
        return datetime.fromtimestamp(int(found["epoch"]), UTC)
    if "date" in found:
        day = re.sub(r"\D", "", found["date"])
    elif "year" in found:
        day = f"{('20' + found['year'])[-4:]}{found['month']:0>2}{found['day']:0>2}"
    else:
        return None
    clock = re.sub(r"\D", "", found.get("time", "")).ljust(6, "0")
    return datetime.fromisoformat(f"{day}T{clock}").replace(tzinfo=UTC if "utc" in found else zone)


def _half(stem: str, span: tuple[int, int], direction: Direction | None) -> Half:
    party = stem[slice(*span)].lower()
    key = stem[: span[0]].rstrip("-_. ") + stem[span[1] :]
    if party in {"agent", "customer", "caller", "client"}:
        is_agent = party == "agent"
        return Half(
            key, "left" if is_agent else "right", Speaker("agent" if is_agent else "customer")
        )
    channel: Channel = "left" if party in {"in", "rx", "left"} else "right"
    if party in {"left", "right"} or direction not in {Direction.INBOUND, Direction.OUTBOUND}:
        return Half(key, channel, Speaker.UNKNOWN)
    # Asterisk's "in" is what it received from whoever placed the call.
    is_agent = (channel == "left") == (direction == Direction.OUTBOUND)
    return Half(key, channel, Speaker.AGENT if is_agent else Speaker.CUSTOMER)


_DATE = r"20[0-4]\d(?P<s>[-_./]?)(?:0[1-9]|1[0-2])(?P=s)(?:0[1-9]|[12]\d|3[01])"
_CLOCK = r"(?:[01]\d|2[0-3])[-_.:]?[0-5]\d[-_.:]?[0-5]\d|(?<=\D)(?:[01]\d|2[0-3])[-.:]?[0-5]\d"
_READABLE = re.compile(
    rf"(?<![\d+])(?:{_DATE}(?:[-_T ]?(?:{_CLOCK}))?"
    rf"|(?<!\d[-. ])\d\d([-.])\d\d\2(?:20\d\d)(?:[-_T ](?:{_CLOCK}))?"
    r"|1[2-9]\d{8}\.\d{1,8})(?!\d)"  # Asterisk's unique id.
    rf"|(?<![a-z\d])(?:{_UUID}"
    r"|(?:CA|RE)?(?=(?:\d{0,20}[a-f]){2})[a-f\d]{16,64})(?![a-z\d])",
    re.IGNORECASE,
)
_PHONE = re.compile(
    r"(?:\+\d{1,3}[ -]?|\+)?\d{7,}|\+?\(?\d{1,6}(?:\)?[ ._-]?\(?(?<!\d)\d{1,6}(?!\d)){1,8}"
)
_EMAIL = re.compile(r"[^\W_][\w.+-]{0,63}@[A-Za-z\d-]{1,63}(?:\.(?:com?|org|ac))?\.[A-Za-z]{2,6}")


def mask_name(name: str, facts: NameFacts | None = None) -> str:
    """The name without its phone numbers. Dates, times and call ids stay readable."""
    plain = unquote(name)
    masked = _masked(plain, facts or NameFacts())
    return name if masked == plain else masked


def _masked(name: str, facts: NameFacts) -> str:
    if facts.phone:
        name = name.replace(facts.phone, Kind.PHONE.mask)
    name = _EMAIL.sub(Kind.EMAIL.mask, name)
    # A pattern that takes the whole name for the id says nothing of what the name holds.
    knows_id = facts.call_id and (facts.phone or facts.started_at or facts.agent)
    if knows_id and facts.call_id in name:
        before, _, after = name.rpartition(facts.call_id)
        return _mask_phones(before) + facts.call_id + _mask_phones(after)
    return _mask_phones(name)


def _mask_phones(text: str) -> str:
    def masked(number: re.Match[str]) -> str:
        return Kind.PHONE.mask if sum(map(str.isdecimal, number[0])) >= 7 else number[0]

    parts, position = [], 0
    for readable in _READABLE.finditer(text):
        parts += [_PHONE.sub(masked, text[position : readable.start()]), readable[0]]
        position = readable.end()
    return "".join(parts) + _PHONE.sub(masked, text[position:])
