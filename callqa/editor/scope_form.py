from typing import Any

from django import forms
from django.http import QueryDict

from callqa.accounts.models import Team
from callqa.calls.models import Call
from callqa.editor.samples import known_sites
from callqa.fields.choosing import Column, columns_in_records
from callqa.fields.dimensions import Dimension, OwnField
from callqa.fields.models import header_key, tidy
from callqa.fields.scopes import scope_dimensions
from callqa.rubrics.models import Series
from callqa.rubrics.scopes import scope_state


def _ticks(label: str, **options: Any) -> forms.TypedMultipleChoiceField:
    return forms.TypedMultipleChoiceField(
        label=label, required=False, widget=forms.CheckboxSelectMultiple, **options
    )


class ValuesField(forms.CharField):
    """Values of one of the centre's fields, one a line. They need not have occurred yet."""

    def clean(self, value: Any) -> list[str]:
        return sorted({tidy(line) for line in super().clean(value).splitlines()} - {""})


def _condition(dimension: Dimension, chosen: list[str], columns: dict[str, Column]) -> forms.Field:
    if isinstance(dimension, OwnField):
        column = columns.get(header_key(dimension.source.header))
        examples = f", such as {' or '.join(column.examples)}" if column and column.examples else ""
        return ValuesField(
            label=dimension.label,
            initial="\n".join(chosen),
            required=False,
            max_length=10_000,
            widget=forms.Textarea({"rows": 2}),
            help_text=f"One value a line{examples}.",
        )
    choices = {**dimension.choices, **{value: dimension.label_of(value) for value in chosen}}
    return _ticks(dimension.label, choices=list(choices.items()), initial=chosen)


class ScopeForm(forms.Form):
    seen = forms.CharField(widget=forms.HiddenInput)
    other_site = forms.CharField(label="Another site", max_length=100, required=False)
    is_for_bots = forms.BooleanField(
        label="For bots' calls",
        required=False,
        help_text="It then scores only calls that a bot took. No other rubric scores those.",
    )
    is_active = forms.BooleanField(
        label="In use",
        required=False,
        help_text="Untick it to retire the rubric. Its reviews stay.",
    )
    tells_agents = forms.BooleanField(
        label="Agents may learn of the alert",
        required=False,
        help_text="Needed if an alert is ticked. Agents are not shown the alerts in their calls,"
        " but they do see which rubric scored a call.",
    )

    def __init__(self, series: Series, data: QueryDict | None) -> None:
        names = ("directions", "teams", "sites", "is_active", "is_for_bots")
        initial = {name: getattr(series, name) for name in names}
        initial |= {"seen": scope_state(series), "tells_agents": "alert" in series.conditions}
        super().__init__(data, initial=initial)
        teams = dict.fromkeys(series.teams, "A deleted team")
        teams |= dict(Team.objects.values_list("pk", "name"))
        sites = sorted(known_sites() | set(series.sites))
        self.fields |= {
            "directions": _ticks("Directions", choices=Call.Direction.choices),
            "teams": _ticks("Teams", choices=list(teams.items()), coerce=int),
            "sites": _ticks("Sites", choices=[(site, site) for site in sites]),
        }
        self.dimensions, columns = scope_dimensions(), columns_in_records()
        for name, dimension in self.dimensions.items():
            self.fields[name] = _condition(dimension, series.conditions.get(name, []), columns)
        self.order_fields(
            ["directions", "teams", "sites", "other_site", *self.dimensions, "tells_agents"]
        )
        if series.is_main:
            del self.fields["is_active"], self.fields["is_for_bots"]

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("alert") and not (given["tells_agents"] or given.get("is_for_bots")):
            problem = "This form would tell an agent of the alert. Tick this, or untick the alerts."
            self.add_error("tells_agents", problem)

    def scope(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if name != "tells_agents"}
        given["sites"] = sorted({*given["sites"], given.pop("other_site")} - {""})
        chosen = {name: given.pop(name) for name in self.dimensions}
        return given | {"conditions": {name: values for name, values in chosen.items() if values}}
