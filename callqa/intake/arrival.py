"""Everything known about a call as it comes in: from its sender, its file's name and its source."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Self, cast

from callqa.calls.keys import keyed, name_key, phone_key
from callqa.calls.models import Call
from callqa.intake.agents import agent_known_as
from callqa.intake.details import Details
from callqa.intake.formats import without_suffixes
from callqa.intake.masking import (
    masked_fields,
    masked_file_name,
    masked_id,
    masked_label,
    numbers_in,
)
from callqa.intake.models import Import
from ml.dialogue import Channel, Speaker
from ml.filenames import Half, NameFacts, read_name

OTHER_SIDE = {"left": "right", "right": "left"}

# A name that holds a hash, or a date and a time, is one call's. "call" and "0001" come round again.
_UNIQUE_NAME = re.compile(r"[\da-f]{12}|(?:\d\D*){12}", re.IGNORECASE)
# Folders that sort a call's files by kind, where others, such as a day's, tell calls apart.
_FOLDER_OF_A_KIND = re.compile(
    r"(?:audio|sound|recording|wav|mp3|text|txt|json|vtt|srt|caption|transcript(?:ion)?)s?"
)


def id_key(call_id: str) -> str:
    """The keyed hash of a call's id.

    It leads only to a call with this id, whereas `name_key` also matches a file's name.
    """
    return keyed("id", call_id.strip().casefold()) if call_id else ""


@dataclass(frozen=True)
class Arrival:
    """An incoming file, with what its sender, its name and its import say about the call.

    It holds unmasked values, so it is never stored or logged.
    """

    batch: Import
    # With its folders inside the source, if it has any.
    name: str
    details: Details
    facts: NameFacts
    priority: int = 0
    # One of several calls in its file, whose name therefore does not lead to it.
    shares_file: bool = False

    @classmethod
    def of(cls, batch: Import, name: str, details: Details, priority: int = 0) -> Self:
        pattern = batch.source.pattern if batch.source else ""
        return cls(batch, name, details, read_name(name, pattern, zone=batch.zone), priority)

    def with_facts(self, **facts: object) -> Self:
        return replace(self, facts=replace(self.facts, **facts))  # type: ignore[arg-type]

    @cached_property
    def half(self) -> Half | None:
        return self.facts.half

    @cached_property
    def masked_name(self) -> str:
        return masked_file_name(self.name, self.facts)

    @cached_property
    def path(self) -> PurePosixPath:
        """What the files of one call share: the path without its suffix or party."""
        return PurePosixPath(self.half.key if self.half else without_suffixes(self.name))

    @cached_property
    def call_id(self) -> str:
        return self.details.external_id or self.facts.call_id

    @cached_property
    def direction(self) -> str:
        return self.details.direction or self.facts.direction or ""

    @cached_property
    def language(self) -> str:
        """The call's language code, or empty if the language is to be detected."""
        source = self.batch.source
        code = self.details.language or (source and source.language) or self.batch.centre.language
        return "" if code == "auto" else code

    @cached_property
    def agent_channel(self) -> Channel | None:
        source = self.batch.source
        if self.half is None:
            side = self.details.agent_channel or (source and source.agent_channel(self.direction))
        elif self.half.speaker is Speaker.UNKNOWN:
            side = None
        else:
            is_agents = self.half.speaker is Speaker.AGENT
            side = self.half.channel if is_agents else OTHER_SIDE[self.half.channel]
        return cast(Channel | None, side or None)

    @cached_property
    def stated_id_key(self) -> str:
        return keyed("stated id", self.details.external_id) if self.details.external_id else ""

    @cached_property
    def senders_id_key(self) -> str:
        stated = self.stated_id_key
        return keyed("sent by", self.batch.started_by_id, stated) if stated else ""

    @cached_property
    def location_key(self) -> str:
        """A keyed hash shared by files that lie side by side, in one source or from one sender."""
        if self.shares_file:
            return ""
        *folders, name = str(self.path).casefold().split("/")
        folders = [folder for folder in folders if not _FOLDER_OF_A_KIND.fullmatch(folder)]
        source = self.batch.source_id
        return keyed("place", source, None if source else self.batch.started_by_id, *folders, name)

    @cached_property
    def has_unique_name(self) -> bool:
        return not self.shares_file and bool(_UNIQUE_NAME.search(self.path.name))

    @cached_property
    def name_keys(self) -> set[str]:
        """What a table, or a file in another folder, may know the call by."""
        own_name = PurePosixPath(without_suffixes(self.name)).name
        names = [] if self.shares_file else [self.path.name, own_name]
        return {name_key(name) for name in (self.call_id, *names)} - {""}

    def keys(self) -> set[str]:
        phone = self.details.phone or self.facts.phone
        phones = [phone] if phone else [*numbers_in(self.name), *numbers_in(self.call_id)]
        own = {self.location_key, self.stated_id_key, id_key(self.call_id)}
        return {*self.name_keys, *own, *map(phone_key, phones)} - {""}

    def describe(self, call: Call) -> None:
        """Fill in what the call does not say yet."""
        details, facts, source = self.details, self.facts, self.batch.source
        labels = [label for label in (details.agent_label, facts.agent, facts.agent_name) if label]
        if call.agent_id is None:
            known = ((agent_known_as(label), label) for label in labels)
            agent, label = next((pair for pair in known if pair[0]), (None, [*labels, ""][0]))
            call.agent = details.agent or agent
            call.team_id = call.agent.team_id if call.agent else call.team_id
            call.agent_label = "" if details.agent else masked_label(label) or call.agent_label
        call.file_name = call.file_name or self.masked_name
        call.external_id = call.external_id or masked_id(
            self.call_id or self.path.name,
            details.phone or facts.phone,
            is_file_name=self.call_id in ("", self.path.name) and not details.external_id,
        )
        call.source = call.source or source
        call.site = call.site or details.site or (source.site if source else "")
        call.started_at = call.started_at or details.started_at or facts.started_at
        call.direction = call.direction or self.direction
        call.language = call.language or self.language
        fields = masked_fields(details.fields, names=self.batch.centre.masks_names)
        call.fields = fields | call.fields
