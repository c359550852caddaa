from typing import Any

from django import forms
from django.http import QueryDict

from callqa.accounts.models import Team
from callqa.calls.models import Call
from callqa.editor.samples import known_sites
from callqa.rubrics.models import Series
from callqa.rubrics.scopes import scope_state


def _ticks(label: str, **options: Any) -> forms.TypedMultipleChoiceField:
    return forms.TypedMultipleChoiceField(
        label=label, required=False, widget=forms.CheckboxSelectMultiple, **options
    )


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

    def __init__(self, series: Series, data: QueryDict | None) -> None:
        names = ("directions", "teams", "sites", "is_active", "is_for_bots")
        initial = {name: getattr(series, name) for name in names}
        super().__init__(data, initial=initial | {"seen": scope_state(series)})
        teams = dict.fromkeys(series.teams, "A deleted team")
        teams |= dict(Team.objects.values_list("pk", "name"))
        sites = sorted(known_sites() | set(series.sites))
        self.fields |= {
            "directions": _ticks("Directions", choices=Call.Direction.choices),
            "teams": _ticks("Teams", choices=list(teams.items()), coerce=int),
            "sites": _ticks("Sites", choices=[(site, site) for site in sites]),
        }
        self.order_fields(["directions", "teams", "sites"])
        if series.is_main:
            del self.fields["is_active"], self.fields["is_for_bots"]

    def scope(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        given["sites"] = sorted({*given["sites"], given.pop("other_site")} - {""})
        return given
