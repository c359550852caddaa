from typing import Any

from django import forms

from callqa.live.models import BusinessModel
from callqa.web.seen import SeenMixin
from ml.escalation.log_files import SUFFIXES
from ml.tables.text import MAX_MEGABYTES


class BusinessModelForm(SeenMixin, forms.ModelForm[BusinessModel]):
    class Meta:
        model = BusinessModel
        fields = ["per_minute", "automated", "partly_automated", "scheme"]


class LogForm(forms.Form):
    file = forms.FileField(
        label="Log file",
        help_text=f"JSON Lines, CSV or Excel, up to {MAX_MEGABYTES} MB.",
        widget=forms.FileInput({"accept": ",".join(sorted(SUFFIXES))}),
    )

    def clean_file(self) -> Any:
        if (file := self.cleaned_data["file"]).size > MAX_MEGABYTES * 2**20:
            raise forms.ValidationError(f"This is over {MAX_MEGABYTES} MB. Split it in several.")
        return file
