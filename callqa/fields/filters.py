"""The one filter that the queue, search, reports, exports, the API and assignments share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from django.core.exceptions import ValidationError
from django.db.models import Q

from callqa.accounts.models import User
from callqa.fields.dimensions import Dimension, all_dimensions
from callqa.refusal import Refusal

FIELD_PREFIX = "field_"
NO_SUCH_FIELD = "The centre has no such field. An admin may have removed it."


@dataclass(frozen=True)
class CallFilter:
    """A value for each of some dimensions. Without any, it lets every call through."""

    chosen: tuple[tuple[Dimension, str], ...] = ()

    @classmethod
    def parse(cls, given: Mapping[str, str], known: Mapping[str, Dimension] | None = None) -> Self:
        """Read the filters among a URL's parameters. Raises `Refusal` if one is invalid."""
        dimensions, chosen = known or all_dimensions(), []
        for name, value in given.items():
            if not value:
                continue
            if dimension := dimensions.get(name):
                try:
                    chosen.append((dimension, dimension.clean(value)))
                except ValidationError as error:
                    raise Refusal(f"{dimension.label}: {error.message}") from None
            elif name.startswith(FIELD_PREFIX):
                raise Refusal(f"{name}: {NO_SUCH_FIELD}")
        return cls(tuple(chosen))

    def __bool__(self) -> bool:
        return bool(self.chosen)

    def __str__(self) -> str:
        return ", ".join(f"{each.label}: {each.label_of(value)}" for each, value in self.chosen)

    @property
    def parameters(self) -> dict[str, str]:
        """What `parse` reads: to store as JSON, or to put in a link."""
        return {dimension.name: value for dimension, value in self.chosen}

    def where(self, viewer: User) -> Q:
        """For queue entries or facts, from which the viewer's blind calls must be left out."""
        found = Q(*(dimension.where(value) for dimension, value in self.chosen))
        # Nobody is shown the alerts in their own calls.
        return found & ~Q(agent=viewer) if "alert" in self.parameters else found

    def without_findings(self) -> Self:
        """The part that a blind reviewer may know: what the call record says, and the length."""
        return type(self)(tuple(each for each in self.chosen if not each[0].is_finding))

    def findings(self) -> Self:
        return type(self)(tuple(each for each in self.chosen if each[0].is_finding))


EVERY_CALL = CallFilter()
