from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import Q
from django.http import QueryDict

from callqa.accounts.models import Team, User
from callqa.assignments.models import Assignment, centre_today
from callqa.fields.dimensions import OwnField
from callqa.fields.forms import DimensionsForm
from callqa.fields.models import CallField
from callqa.web.seen import SeenMixin

FRIDAY = 4
MOST_CALLS = 2000
FURTHEST = timedelta(days=366)


class AssignmentForm(SeenMixin, DimensionsForm):
    count = forms.IntegerField(label="Calls each", min_value=1, max_value=MOST_CALLS)
    due = forms.DateField(label="Due by the end of", widget=forms.DateInput({"type": "date"}))
    schedule = forms.ChoiceField(choices=Assignment.Schedule.choices)
    reviewers = forms.ModelMultipleChoiceField(
        User.objects.none(), widget=forms.CheckboxSelectMultiple
    )
    teams = forms.ModelMultipleChoiceField(
        Team.objects.none(), label="From these teams", widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, user: User, assignment: Assignment, data: QueryDict | None) -> None:
        super().__init__(data, initial=_initial(assignment, user))
        self.offer_dimensions(user)
        reviewers = User.objects.filter(is_supervisor=True, is_active=True)
        fields: dict[str, Any] = self.fields
        if user.supervises_all:
            fields["teams"].required = False
            fields["teams"].help_text = "With none, each reviewer gets calls of all their teams."
        else:
            in_common = Q(supervises_all=True) | Q(supervised_teams__in=user.visible_teams())
            reviewers = reviewers.filter(in_common).distinct()
        fields["reviewers"].queryset = reviewers.prefetch_related("supervised_teams")
        fields["reviewers"].label_from_instance = _with_teams
        fields["teams"].queryset = user.visible_teams()

    def clean(self) -> None:
        super().clean()
        if (due := self.cleaned_data.get("due")) and due > centre_today() + FURTHEST:
            self.add_error("due", "Choose a day within a year.")
        for dimension, value in self.call_filter().chosen:
            # A slip of the keyboard would leave every reviewer with nothing to deal.
            if isinstance(dimension, OwnField) and _is_unknown(value, dimension.source):
                self.add_error(dimension.name, "No call has this value.")

    def terms(self) -> dict[str, Any]:
        """The arguments of `save_assignment`."""
        values = {name: value for name, value in self.other_values().items() if name != "seen"}
        return values | {"details": self.call_filter()}


def _with_teams(reviewer: User) -> str:
    teams = ", ".join(map(str, reviewer.supervised_teams.all())) or "no team"
    return f"{reviewer} ({'all teams' if reviewer.supervises_all else teams})"


def _is_unknown(value: str, field: CallField) -> bool:
    pk = field.value_id(value)
    return pk is not None and not field.values.filter(pk=pk).exists()


def _initial(assignment: Assignment, user: User) -> dict[str, Any]:
    if not assignment.pk:
        tomorrow = centre_today() + timedelta(days=1)
        friday = tomorrow + timedelta(days=(FRIDAY - tomorrow.weekday()) % 7)
        teams = [] if user.supervises_all else list(user.visible_teams())
        return {"count": 20, "due": friday, "teams": teams}
    return assignment.filters | {  # type: ignore[no-any-return]
        "count": assignment.count,
        "due": assignment.due,
        "schedule": assignment.schedule,
        "reviewers": list(assignment.reviewers.all()),
        "teams": list(assignment.teams.all()),
    }
