"""The filters of reports and of search, which live in the URL."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.http import QueryDict
from django.utils import timezone
from django.utils.http import urlencode

from callqa.accounts.models import Team, User
from callqa.calls.models import seen_by
from callqa.fields.choosing import filling
from callqa.fields.forms import DimensionsForm
from callqa.reports.groupings import all_groupings
from callqa.reports.models import LONGEST_FILTER_NAME, Fact, Trait, traits_shown_to
from callqa.reports.search.index import LETTERS
from callqa.reports.selection import NOBODY, Measure, Outcome, Scored, Selection
from callqa.reviews.forms import ActionForm
from callqa.web.widgets import LongSelect
from ml.ranking.wording import with_answer

DEFAULT_DAYS = 30
MOST_DAYS = 366
LONGEST_QUERY = 200


def _day(label: str) -> forms.DateField:
    def is_in_range(day: date) -> None:
        if not 1971 <= day.year < 9999:
            raise forms.ValidationError("That date is out of range.")

    widget = forms.DateInput({"type": "date"})
    return forms.DateField(label=label, required=False, widget=widget, validators=[is_in_range])


def _choice(label: str, anything: str, choices: Any = ()) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=label, choices=[("", anything), *choices], required=False, widget=LongSelect
    )


class FilterForm(DimensionsForm):
    team = _choice("Team", "All teams")
    agent = _choice("Agent", "All agents")
    site = forms.CharField(
        max_length=100, required=False, widget=forms.TextInput({"placeholder": "All sites"})
    )
    since = _day("From")
    until = _day("To")

    def offer(self, name: str, choices: list[tuple[Any, Any]]) -> None:
        field = self.fields[name]
        field.choices = [*field.choices, *choices]  # type: ignore[attr-defined]

    def offer_people_of(self, user: User) -> None:
        if not user.is_supervisor:
            del self.fields["team"], self.fields["agent"]
            return
        # By their calls too, so that someone who has changed team keeps their history.
        has_calls = Exists(Fact.objects.filter(seen_by(user), agent=OuterRef("pk")))
        agents = User.objects.filter(Q(pk__in=User.objects.agents_of(user)) | has_calls)
        self.offer("team", list(user.visible_teams().values_list("pk", "name")))
        self.offer("agent", [*agents.values_list("pk", "name"), (NOBODY, "Unknown agent")])

    def clean(self) -> None:
        super().clean()
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and until < since:
            self.add_error("until", "The last day is before the first.")

    def selection(self) -> Selection:
        """The filters as a `Selection`. Raises `Refusal` if any of them is invalid."""
        self.require_valid()
        given = {name: value for name, value in self.other_values().items() if name != "by"}
        return Selection(**given, details=self.call_filter())

    @property
    def query(self) -> str:
        given = {name: self.data.get(name) for name in self.fields}
        if self.is_valid():
            # A reason by its id, so that a saved filter outlasts a new name and follows a merge.
            given |= self.call_filter().parameters
        return urlencode({name: value for name, value in given.items() if value})


class ReportForm(FilterForm):
    by = _choice("Group by", "Group by…")

    def __init__(self, user: User, data: QueryDict) -> None:
        super().__init__(data.dict())
        self.offer_dimensions(user)
        # An admin may see every team's totals, but no agent's figures and no call.
        self.is_totals = user.is_admin and (not user.is_supervisor or "totals" in data)
        if self.is_totals:
            del self.fields["agent"]
            self.offer("team", list(Team.objects.values_list("pk", "name")))
        else:
            self.offer_people_of(user)
        groupings = all_groupings(self.dimensions, with_agents=not self.is_totals)
        self.offer("by", [(name, f"By {each.label.lower()}") for name, each in groupings.items()])

    def links(self) -> dict[str, object] | None:
        """The filters that every figure's link holds. None if the viewer may not open its calls."""
        given = {name: value for name, value in self.cleaned_data.items() if value and name != "by"}
        return None if self.is_totals else given

    def is_filling(self) -> bool:
        return bool(self.chosen_count() or self.data.get("by")) and filling().exists()

    def clean(self) -> None:
        given = self.cleaned_data
        if self.errors:
            return
        today = timezone.localdate()
        given["until"] = given["until"] or max(today, given["since"] or today)
        given["since"] = given["since"] or given["until"] - timedelta(days=DEFAULT_DAYS - 1)
        self.data = {**self.data, "since": given["since"], "until": given["until"]}
        if (given["until"] - given["since"]).days >= MOST_DAYS:
            self.add_error("since", "A report covers a year at most.")
        super().clean()


class SearchForm(FilterForm):
    q = forms.CharField(
        label="Words",
        max_length=LONGEST_QUERY,
        required=False,
        widget=forms.SearchInput({"placeholder": 'Words or "a phrase"', "data-key": "/"}),
    )
    speaker = _choice("Speaker", "Said by anyone", [(who, f"Said by the {who}") for who in LETTERS])
    scored = _choice("Kind of score", "Reviewed or not", Scored.choices)
    lowest = forms.IntegerField(label="Score from", min_value=0, max_value=100, required=False)
    highest = forms.IntegerField(label="Up to", min_value=0, max_value=100, required=False)
    tag = _choice("Tag", "Any tag")
    answer = _choice("Answer", "Any answer")
    dispute = _choice(
        "Dispute", "Disputed or not", [(o, f"Dispute {o.label.lower()}") for o in Outcome]
    )
    disputed = _choice("Disputed criterion", "Any disputed criterion")
    order = _choice("Order", "Newest first", Measure.choices)

    field_order = ["team", "agent", "site", "since", "until", "scored", "order"]

    def __init__(self, user: User, data: QueryDict) -> None:
        super().__init__(data)
        self.offer_dimensions(user)
        self.offer_people_of(user)
        traits = traits_shown_to(user)
        tags = {trait.key: trait.title for trait in traits if trait.kind == Trait.Kind.TAG}
        self.offer("tag", sorted(tags.items(), key=lambda tag: tag[1]))
        answers: dict[str, dict[str, str]] = {}
        for trait in traits:
            if trait.kind != Trait.Kind.TAG:
                options = answers.setdefault(trait.key, {})
                options[trait.key] = with_answer(trait.title, "failed")
                options[f"{trait.key}={trait.value}"] = str(trait)
        self.offer("answer", [each for options in answers.values() for each in options.items()])
        self.offer("disputed", list({t.key: t.title for t in traits if t.key in answers}.items()))

    def fields_shown(self) -> list[forms.BoundField]:
        """The filter fields to show below the search words.

        Below the words. The disputed criterion shows only once disputes are asked about.
        """
        is_about_disputes = self.data.get("dispute") or self.data.get("disputed")
        left_out = ("q", "speaker") if is_about_disputes else ("q", "speaker", "disputed")
        return [field for field in self.other_fields() if field.name not in left_out]


class SaveForm(ActionForm):
    name = forms.CharField(max_length=LONGEST_FILTER_NAME)
    is_shared = forms.BooleanField(required=False)
    notifies = forms.BooleanField(required=False)
