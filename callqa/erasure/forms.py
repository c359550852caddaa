from typing import Any

from django import forms
from django.db.models import BigIntegerField

from callqa.erasure.erasing import Subject
from callqa.erasure.models import Retention
from callqa.refusal import Refusal
from callqa.web.seen import SeenMixin


class RetentionForm(SeenMixin, forms.ModelForm[Retention]):
    class Meta:
        model = Retention
        fields = ["audio_days", "call_days"]


class SubjectForm(forms.Form):
    phone = forms.CharField(
        label="A customer's phone number",
        required=False,
        max_length=100,
        widget=forms.TelInput({"autocomplete": "off"}),
        help_text="The whole number, in any spelling. It finds every call that had it in its file"
        " name or call record.",
    )
    external_id = forms.CharField(
        label="Or a call id",
        required=False,
        max_length=255,
        widget=forms.TextInput({"autocomplete": "off"}),
        help_text="As the phone system gave it, or the file's name without its ending.",
    )
    call = forms.IntegerField(
        label="Or a call's number",
        required=False,
        min_value=1,
        max_value=BigIntegerField.MAX_BIGINT,
        help_text="As in the address of its page: 42 in /calls/42/.",
    )

    def clean(self) -> dict[str, Any]:
        if not self.errors:
            try:
                self.subject = Subject(**self.cleaned_data)
            except Refusal as refusal:
                self.add_error(None, str(refusal))
        return self.cleaned_data


class ConfirmationForm(forms.Form):
    calls = forms.IntegerField(min_value=0)
