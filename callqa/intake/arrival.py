"""Everything known about a call as it comes in: from its sender, its file's name and its source."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath
from typing import Self, cast

from callqa.calls.keys import keyed, name_key, phone_key, phone_keys
from callqa.intake.details import Details
from callqa.intake.facts.times import start_time
from callqa.intake.formats import without_suffixes
from callqa.intake.masking import (
    masked_fields,
    masked_file_name,
    masked_id,
    masked_label,
    numbers_in,
)
from callqa.intake.models import Import, Origin, Statement, TimeBasis
from ml.dialogue import Channel, Speaker
from ml.filenames import Half, NameFacts, read_name

OTHER_SIDE = {"left": "right", "right": "left"}

# A name that holds a hash, or a date and a time, is one call's. "call" and "0001" come round again.
_UNIQUE_NAME = re.compile(r"[\da-f]{12}|(?:\d\D*){12}", re.IGNORECASE)
# Folders that sort a call's files by kind, where others, such as a day's, tell calls apart.
_FOLDER_OF_A_KIND = re.compile(
    r"(?:audio|sound|recording|wav|mp3|text|txt|json|vtt|srt|caption|transcript(?:ion)?)s?"
)


def is_unique(name: str) -> bool:
    return bool(_UNIQUE_NAME.search(name))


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
    # What the file's content says.
    own_id: str = ""
    own_start: datetime | None = None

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
        return self.details.external_id or self.own_id or self.facts.call_id

    @cached_property
    def started_at(self) -> datetime | None:
        return self.details.started_at or self.own_start or self.facts.started_at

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
        return not self.shares_file and is_unique(self.path.name)

    @cached_property
    def shows_its_call(self) -> bool:
        """Whether its name or its id can only be one call's."""
        return self.has_unique_name or is_unique(self.call_id)

    @cached_property
    def name_keys(self) -> set[str]:
        """What a table, or a file in another folder, may know the call by."""
        return {name_key(self.call_id), *self._keys_of_name} - {""}

    @cached_property
    def _keys_of_name(self) -> set[str]:
        names = [self.path.name, PurePosixPath(without_suffixes(self.name)).name]
        return set() if self.shares_file else set(map(name_key, names))

    def statements(self) -> list[Statement]:
        """What the file's name, its content and its sender say about the call."""
        said = [self._by_name()]
        if self.own_id or self.own_start:
            said.append(self._statement(Origin.CONTENT, self.own_id, self.own_start))
        details = self.details
        if details != Details(details.agent, agent_channel=details.agent_channel):
            said.append(self._by_sender())
        return said

    def _by_name(self) -> Statement:
        facts, source = self.facts, self.batch.source
        said = self._statement(Origin.NAME, facts.call_id, facts.started_at, facts.phone)
        if facts.call_id in ("", self.path.name):
            said.external_id = masked_id(self.path.name, facts.phone, is_file_name=True)
            said.id_is_name = True
        if facts.is_withheld:
            said.knows_phone, said.phone_keys = True, []
        elif not facts.phone:
            said.phone_keys += _keys_of_numbers(self.name)
        said.labels = _labels(facts.agent, facts.agent_name)
        said.direction, said.site = facts.direction or "", source.site if source else ""
        said.keys += sorted({self.location_key, *self._keys_of_name} - {""})
        return said

    def _by_sender(self) -> Statement:
        details = self.details
        said = self._statement(Origin.SENDER, details.external_id, None, details.phone)
        if details.started_at:
            said.started_at, said.time_basis = details.started_at, TimeBasis.CHOSEN
        said.labels = _labels(details.agent_label)
        said.direction, said.site = details.direction, details.site
        said.fields = masked_fields(details.fields, names=self.batch.centre.masks_names)
        said.keys += filter(None, [self.stated_id_key])
        said.digest = keyed("sender", details)
        return said

    def _statement(
        self, origin: Origin, call_id: str, written: datetime | None, phone: str = ""
    ) -> Statement:
        batch = self.batch
        started_at, time_basis = start_time(written, call_id, batch)
        return Statement(
            origin=origin,
            digest=keyed("file", origin, batch.source_id, batch.started_by_id, self.name),
            source_id=batch.source_id,
            external_id=masked_id(call_id, self.details.phone or self.facts.phone),
            started_at=started_at,
            time_basis=time_basis,
            keys=[name_key(call_id), id_key(call_id)] if call_id.strip() else [],
            phone_keys=sorted(phone_keys(phone)) or _keys_of_numbers(call_id),
            knows_phone=bool(phone_key(phone)),
            phone_key=phone_key(phone),
        )


def _labels(*labels: str) -> list[str]:
    return list(filter(None, map(masked_label, labels)))


def _keys_of_numbers(text: str) -> list[str]:
    return sorted(key for number in numbers_in(text) for key in phone_keys(number))
