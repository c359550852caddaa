from datetime import datetime, time
from typing import Any

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm
from django.utils import timezone

from callqa.accounts.models import Centre, Team, User
from callqa.web.seen import SeenMixin
from ml.tables.dates import YEARS


class FirstAdminForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["name", "username"]
        help_texts = {"username": "An e-mail address or any other name."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # The first person can do everything, so that a fresh installation is usable at once.
        founder = User(is_admin=True, is_supervisor=True, supervises_all=True)
        super().__init__(*args, instance=founder, **kwargs)
        self.fields["username"].required = True
        self.fields["username"].widget.attrs.pop("autofocus")


class PersonForm(SeenMixin, forms.ModelForm[User]):
    team = forms.ModelChoiceField(Team.objects, required=False, empty_label="No team")
    id_since = forms.DateField(
        label="Theirs since",
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="For an id that was someone else's. Calls from this day on go to this person."
        " If empty, it is theirs from when the other gave it up, or else from now.",
    )

    class Meta:
        model = User
        fields = [
            "name",
            "username",
            "phone_id",
            "id_since",
            "team",
            "is_agent",
            "is_annotator",
            "is_admin",
            "is_supervisor",
            "supervises_all",
            "supervised_teams",
            "is_active",
        ]
        widgets = {"supervised_teams": forms.CheckboxSelectMultiple}

    def clean(self) -> None:
        super().clean()
        values = self.cleaned_data
        phone_id, is_active = values.get("phone_id", ""), values["is_active"]
        as_saved = User(pk=self.instance.pk, phone_id=phone_id, is_active=is_active)
        if holder := as_saved.other_holder_of_id():
            self.add_error("phone_id", f"{holder} already has this id.")
        if day := values.get("id_since"):
            if day.year in YEARS:
                values["id_since"] = timezone.make_aware(datetime.combine(day, time()))
            else:
                self.add_error("id_since", f"Give a year from {YEARS[0]} to {YEARS[-1]}.")
        if values["is_supervisor"] and not (
            values["supervises_all"] or values.get("supervised_teams")
        ):
            self.add_error("supervises_all", "Choose the teams whose calls this person reviews.")
        if self._is_last_admin() and not (
            values["is_admin"] and values["is_active"] and values.get("username")
        ):
            raise forms.ValidationError(
                "This is the only admin who can sign in. Add another first."
            )

    def _is_last_admin(self) -> bool:
        admins = [admin for admin in User.objects.filter(is_admin=True) if admin.can_sign_in]
        return admins == [self.instance]


class TeamForm(SeenMixin, forms.ModelForm[Team]):
    class Meta:
        model = Team
        fields = ["name"]


class CentreForm(SeenMixin, forms.ModelForm[Centre]):
    class Meta:
        model = Centre
        fields = [
            *("language", "vocabulary", "masks_names", "monthly_quota", "dispute_days"),
            "requires_two_step",
        ]
        widgets = {"vocabulary": forms.Textarea({"rows": 4})}
