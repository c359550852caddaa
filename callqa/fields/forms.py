from typing import Any

from django import forms

from callqa.accounts.models import User
from callqa.fields.choosing import filling
from callqa.fields.dimensions import Dimension, OwnField, all_dimensions
from callqa.fields.filters import FIELD_PREFIX, NO_SUCH_FIELD, CallFilter
from callqa.refusal import Refusal
from callqa.web.widgets import LongSelect


class DimensionField(forms.CharField):
    def __init__(self, dimension: Dimension, given: str) -> None:
        self.dimension, anything = dimension, f"Any {dimension.label.lower()}"
        widget: forms.Widget
        if isinstance(dimension, OwnField):
            widget = forms.TextInput({"placeholder": anything, "list": f"values-{dimension.name}"})
        else:
            widget = LongSelect()
            # Lazily, since most requests that carry filters show none.
            widget.choices = lambda: [("", anything), *self._choices(given).items()]  # type: ignore[assignment]
        super().__init__(label=dimension.label, required=False, widget=widget)

    def _choices(self, given: str) -> dict[str, str]:
        """The usual ones, and any other that the address holds."""
        choices = dict(self.dimension.choices)
        try:
            return choices | {given: self.dimension.label_of(self.dimension.clean(given))}
        except forms.ValidationError:
            return choices

    def clean(self, value: Any) -> str:
        text = super().clean(value)
        return text and self.dimension.clean(text)


class DimensionsForm(forms.Form):
    """A base for forms that filter calls. It adds a field for each dimension."""

    def offer_dimensions(self, user: User) -> None:
        self.dimensions = all_dimensions()
        # For an agent the filter by alert finds nothing.
        self.unoffered = () if user.is_supervisor or user.is_admin else ("alert",)
        for name, dimension in self.dimensions.items():
            self.fields[name] = DimensionField(dimension, self.data.get(name) or "")
        # Ignoring a filter that is gone would pass off other calls as the ones asked for.
        self.lost = [
            name
            for name in self.data
            if name.startswith(FIELD_PREFIX) and name not in self.fields and self.data[name]
        ]

    def clean(self) -> None:
        for name in self.lost:
            self.add_error(None, f"{name}: {NO_SUCH_FIELD}")

    def require_valid(self) -> None:
        """Raise `Refusal` for a wrong filter: ignoring it would give calls nobody asked for."""
        for name, errors in self.errors.items():
            raise Refusal(f"{self[name].label}: {errors[0]}" if name in self.fields else errors[0])

    def call_filter(self) -> CallFilter:
        """The valid ones of the chosen values. Call `is_valid` first."""
        chosen = ((each, self.cleaned_data.get(name)) for name, each in self.dimensions.items())
        return CallFilter(tuple((dimension, value) for dimension, value in chosen if value))

    def other_values(self) -> dict[str, Any]:
        """The cleaned values of the form's own fields."""
        return {k: value for k, value in self.cleaned_data.items() if k not in self.dimensions}

    def dimension_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.dimensions if name not in self.unoffered]

    def other_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name not in self.dimensions]

    def chosen_count(self) -> int:
        return sum(bool(self.data.get(name)) for name in self.dimensions)

    def has_own_fields(self) -> bool:
        return any(isinstance(each, OwnField) for each in self.dimensions.values())

    def is_filling(self) -> bool:
        return bool(self.chosen_count()) and filling().exists()
