from django import forms

from callqa.reasons.changes import GONE
from callqa.reasons.models import LONGEST_NAME, Reason
from callqa.reviews.forms import ActionForm


class SeenForm(ActionForm):
    seen = forms.CharField(required=False, empty_value=None, widget=forms.HiddenInput)


class NameForm(SeenForm):
    name = forms.CharField(max_length=LONGEST_NAME)


class MergeForm(ActionForm):
    into = forms.ModelChoiceField(Reason.objects.live(), error_messages={"invalid_choice": GONE})


class CorrectionForm(SeenForm):
    reason = forms.ModelChoiceField(
        Reason.objects.live(),
        required=False,
        empty_label="None of these",
        error_messages={"invalid_choice": GONE},
    )
