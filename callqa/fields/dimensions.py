"""The things by which calls are filtered, reports are grouped and rubrics are chosen."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.apps import apps
from django.core.exceptions import ValidationError
from django.db.models import Case, Expression, F, Q, Value, When

from callqa.calls.models import Call
from callqa.fields.details import CallDetails, pack_alerts, unpack_alerts
from callqa.fields.models import NO_VALUE, CallField, tidy
from callqa.fields.outcomes import REPETITIONS, SURVEY_RESULTS, Repetition, SurveyResult
from callqa.rubrics.scopes import versions_in_use
from ml.patterns.heads import ALERTS, HEADS

NONE, ANY = "none", "any"
_RANGE = re.compile(r"([0-9]{0,6})-([0-9]{0,6})")


@dataclass
class Dimension:
    """One of a few fixed values in a column of `Details`. A value is a string, as in a URL."""

    name: str
    label: str
    # The machine finds it, or the customer reveals it later. A blind reviewer must not learn it.
    is_finding: bool = True
    titles: Mapping[str, str] = field(default_factory=dict)

    @property
    def choices(self) -> Mapping[str, str]:
        """The values to offer, with their labels."""
        return {**self.titles, NONE: f"{self.label} not known"}

    def clean(self, value: str) -> str:
        if value not in self.choices:
            raise ValidationError(f"Choose one of: {', '.join(self.choices)}.")
        return value

    def label_of(self, value: str) -> str:
        return self.choices.get(value, value)

    def where(self, value: str) -> Q:
        return Q((self.name, "" if value == NONE else value))

    def holds(self, value: str, details: CallDetails) -> bool:
        """What `where` would say of a call that has no row yet."""
        return (details[self.name] or NONE) == value

    @property
    def key(self) -> Expression | F:
        """What to group rows by."""
        return F(self.name)

    def values_of(self, keys: Collection[Any]) -> dict[Any, list[str]]:
        """For each of these results of `key`, the values under which its calls count."""
        return {key: [str(key or NONE)] for key in keys}

    def is_group(self, value: str) -> bool:
        """Whether `key` tells the calls with this value from the others."""
        return True

    def keys_with(self, value: str, keys: Collection[Any]) -> set[Any]:
        """Those of these results of `key` whose calls have the value."""
        return {key for key, values in self.values_of(keys).items() if value in values}


@dataclass
class Conditions(Dimension):
    """Values that each stand for a condition. A call may meet several, or none."""

    conditions: Mapping[str, Q] = field(default_factory=dict)

    @property
    def choices(self) -> Mapping[str, str]:
        return self.titles

    def where(self, value: str) -> Q:
        return self.conditions[value]

    @property
    def key(self) -> Expression:
        # A bit for each condition.
        bits = (
            Case(When(condition, then=Value(1 << at)), default=Value(0))
            for at, condition in enumerate(self.conditions.values())
        )
        return sum(bits, Value(0))

    def values_of(self, keys: Collection[Any]) -> dict[Any, list[str]]:
        return {
            key: [value for at, value in enumerate(self.conditions) if key >> at & 1]
            for key in keys
        }


class Length(Dimension):
    """A range of seconds such as "60-180": from the first, and under the second."""

    def clean(self, value: str) -> str:
        if value != NONE and not (_RANGE.fullmatch(value) and value != "-"):
            raise ValidationError("Give a range of seconds, such as 60-180, -60 or 600-.")
        least, below = self._bounds(value)
        if below is not None and below <= least:
            raise ValidationError("The range must end after it begins.")
        return value

    def label_of(self, value: str) -> str:
        if value in self.choices:
            return self.choices[value]
        least, below = self._bounds(value)
        return f"{least} s or more" if below is None else f"{least} to {below} s"

    def where(self, value: str) -> Q:
        if value == NONE:
            return Q(duration=None)
        least, below = self._bounds(value)
        return Q(duration__gte=least) & (Q() if below is None else Q(duration__lt=below))

    def holds(self, value: str, details: CallDetails) -> bool:
        if value == NONE or details["duration"] is None:
            return value == NONE and details["duration"] is None
        least, below = self._bounds(value)
        return bool(least <= details["duration"] and (below is None or details["duration"] < below))

    @property
    def key(self) -> Expression:
        return Case(*(When(self.where(band), then=Value(band)) for band in self.titles))

    def is_group(self, value: str) -> bool:
        return value in self.choices

    @staticmethod
    def _bounds(value: str) -> tuple[int, int | None]:
        least, _, below = value.replace(NONE, "").partition("-")
        return int(least or 0), int(below) if below else None


class Reasons(Dimension):
    @cached_property
    def choices(self) -> Mapping[str, str]:
        # By name, since that app lies above this one.
        reasons = apps.get_model("reasons", "Reason").objects.values_list("pk", "name")
        return {**{str(pk): name for pk, name in reasons}, NONE: "No reason found"}

    def clean(self, value: str) -> str:
        """A reason's id, from its id or its name, or from those of one that was merged into it."""
        named = {name.casefold(): pk for pk, name in self.choices.items()}
        if found := value if value in self.choices else named.get(value.casefold()):
            return found
        if successor := apps.get_model("reasons", "FormerReason").objects.successor_of(value):
            return str(successor)
        raise ValidationError("There is no such reason. It may have been renamed or removed.")

    def label_of(self, value: str) -> str:
        return self.choices.get(value, "A removed reason")

    def where(self, value: str) -> Q:
        return Q(reason=None if value == NONE else int(value))

    def holds(self, value: str, details: CallDetails) -> bool:
        return str(details["reason_id"] or NONE) == value


class Alerts(Dimension):
    @cached_property
    def choices(self) -> Mapping[str, str]:
        tags = (tag for version in versions_in_use() for tag in version.rubric.tags)
        own = {tag.key: tag.title for tag in tags if tag.alert and tag.head not in ALERTS}
        built_in = {key: HEADS[key].title for key in ALERTS}
        return {ANY: "With any alert"} | built_in | own | {NONE: "Without an alert"}

    def clean(self, value: str) -> str:
        # Calls keep the alerts of tags that no rubric has any more.
        return value if re.fullmatch(r"[\w-]{1,64}", value) else super().clean(value)

    def where(self, value: str) -> Q:
        if value in (ANY, NONE):
            return Q(alert_keys="") if value == NONE else ~Q(alert_keys="")
        return Q(alert_keys__contains=pack_alerts([value]))

    def holds(self, value: str, details: CallDetails) -> bool:
        keys = unpack_alerts(details["alert_keys"])
        return value in ([ANY, *keys] if keys else [NONE])

    @property
    def key(self) -> F:
        return F("alert_keys")

    def values_of(self, keys: Collection[Any]) -> dict[Any, list[str]]:
        return {key: unpack_alerts(key) or [NONE] for key in keys}

    def keys_with(self, value: str, keys: Collection[Any]) -> set[Any]:
        return {key for key in keys if self.holds(value, {"alert_keys": key})}


class OwnField(Dimension):
    """One of the centre's fields. Its values are text, compared without regard to capitals."""

    def __init__(self, source: CallField) -> None:
        super().__init__(source.name, source.title, is_finding=False)
        self.source = source

    @property
    def choices(self) -> Mapping[str, str]:
        return {NO_VALUE: f"{self.label} not given"}

    def clean(self, value: str) -> str:
        return tidy(value)

    def where(self, value: str) -> Q:
        return Q((self.source.column, self.source.value_id(value)))

    def holds(self, value: str, details: CallDetails) -> bool:
        return bool(details[self.source.column] == self.source.value_id(value))

    @property
    def key(self) -> F:
        return F(self.source.column)

    def values_of(self, keys: Collection[Any]) -> dict[Any, list[str]]:
        known = self.source.values.in_bulk([key for key in keys if key])
        # A key that is not known is left from an earlier field, until this one has been filled in.
        return {key: [known[key].text if key in known else NO_VALUE] for key in keys}

    def keys_with(self, value: str, keys: Collection[Any]) -> set[Any]:
        return {self.source.value_id(value)}


LENGTHS = {
    "-60": "Under 1 min",
    "60-180": "1 to 3 min",
    "180-300": "3 to 5 min",
    "300-600": "5 to 10 min",
    "600-1200": "10 to 20 min",
    "1200-": "20 min or more",
}
MOODS = {mood: f"Ended {mood}" for mood in ("negative", "neutral", "positive")}
RESOLUTIONS = {"resolved": "Resolved", "unresolved": "Unresolved"}
# These are known only days after the call, too late to choose its rubric.
LATE = ("survey", "repeat")


def all_dimensions() -> dict[str, Dimension]:
    """By name, the centre's own fields first."""
    dimensions = [*map(OwnField, CallField.objects.all()), *built_in_dimensions()]
    return {dimension.name: dimension for dimension in dimensions}


def built_in_dimensions() -> list[Dimension]:
    return [
        Dimension("direction", "Direction", False, dict(Call.Direction.choices)),
        Length("length", "Length", False, LENGTHS),
        Reasons("reason", "Reason"),
        Dimension("mood", "Mood", titles=MOODS),
        Dimension("resolution", "Resolution", titles=RESOLUTIONS),
        Alerts("alert", "Alert"),
        Conditions("survey", "Survey", True, dict(SurveyResult.choices), SURVEY_RESULTS),
        Conditions("repeat", "Repeat", True, dict(Repetition.choices), REPETITIONS),
    ]
