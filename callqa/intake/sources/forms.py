from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.utils import timezone

from callqa.calls.models import Source
from callqa.intake.sources.locations import S3_SCHEME, Folder, Unreachable, where_sources_may_lie
from callqa.web.seen import SeenMixin
from ml.filenames import PLACEHOLDERS, PRESETS, BadPattern, check_pattern

OWN = "own"
AS_PRESET = "preset"
MAPPED_COLUMNS = {
    "call_id": "Call id",
    "file_name": "File name",
    "agent": "Agent",
    "started_at": "Start, or its date",
    "time": "Time of day",
    "direction": "Direction",
    "phone": "Customer's number",
    "caller": "Calling number",
    "called": "Called number",
    "site": "Site",
}


class SourceForm(SeenMixin, forms.ModelForm):  # type: ignore[type-arg]
    preset = forms.ChoiceField(
        label="Files are named by",
        choices=[
            ("", "Nothing that CallQA should read"),
            *((key, preset.label) for key, preset in PRESETS.items()),
            (OWN, "A pattern of my own"),
        ],
        required=False,
    )
    own_pattern = forms.CharField(
        label="Pattern",
        required=False,
        strip=True,
        widget=forms.TextInput({"placeholder": "{agent}_{date}-{time}_{phone}"}),
        help_text="The name without its suffix, with any of "
        + ", ".join(f"{{{name}}}" for name in PLACEHOLDERS),
    )
    time_zone = forms.ChoiceField(
        choices=lambda: [(zone, zone) for zone in sorted(available_timezones())],
        help_text="Of times in file names and tables.",
    )
    inbound_channel = forms.ChoiceField(label="Agent's channel, inbound", required=False)
    outbound_channel = forms.ChoiceField(label="Agent's channel, outbound", required=False)

    class Meta:
        model = Source
        fields = [
            *("name", "location", "minutes_between", "site", "time_zone", "date_order"),
            *("inbound_channel", "outbound_channel", "language", "vocabulary", "keeps_originals"),
        ]
        widgets = {"vocabulary": forms.Textarea({"rows": 3})}

    def __init__(self, data: Any = None, instance: Source | None = None) -> None:
        source = instance or Source()
        is_own = source.pattern and source.pattern not in PRESETS
        # Given now, so that the version which the page names covers them too.
        initial = {f"column_{field}": name for field, name in source.columns.items()}
        initial["preset"] = OWN if is_own else source.pattern
        initial["own_pattern"] = source.pattern if is_own else ""
        super().__init__(data, instance=source, initial=initial)
        advice = f"It is only read. For S3, write s3://bucket/calls/. {where_sources_may_lie()}"
        self.fields["location"].help_text = advice
        channels = list(Source.CHANNELS)
        if source.pk is None:
            channels.insert(0, (AS_PRESET, "Usual for this phone system"))
            self.initial["inbound_channel"] = self.initial["outbound_channel"] = AS_PRESET
            self.initial["time_zone"] = timezone.get_current_timezone_name()
        for name in ("inbound_channel", "outbound_channel"):
            self.fields[name].choices = channels  # type: ignore[attr-defined]
        for field, label in MAPPED_COLUMNS.items():
            self.fields[f"column_{field}"] = forms.CharField(
                label=label, max_length=100, required=False
            )

    def column_fields(self) -> list[forms.BoundField]:
        return [self[f"column_{field}"] for field in MAPPED_COLUMNS]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if Source.objects.filter(name__iexact=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("There is already a source with this name.")
        return name

    def clean_language(self) -> str:
        return str(self.cleaned_data["language"]).lower()

    def clean_location(self) -> str:
        location: str = self.cleaned_data["location"]
        if not location.startswith(S3_SCHEME):
            try:
                Folder(location)
            except Unreachable as error:
                raise forms.ValidationError(str(error)) from None
        return location

    def clean(self) -> None:
        super().clean()
        values, source = self.cleaned_data, self.instance
        key = values.get("preset", "")
        source.pattern = values.get("own_pattern", "") if key == OWN else key
        if key == OWN and not source.pattern:
            self.add_error("own_pattern", "Write a pattern, or choose a phone system.")
        try:
            check_pattern(source.pattern)
        except BadPattern as error:
            self.add_error("own_pattern", str(error))
        for way in ("inbound", "outbound"):
            if values.get(f"{way}_channel") == AS_PRESET:
                usual = getattr(PRESETS.get(key), f"agent_channel_{way}", None)
                values[f"{way}_channel"] = usual or ""
        mapped = {field: values.get(f"column_{field}") for field in MAPPED_COLUMNS}
        source.columns = {field: name for field, name in mapped.items() if name}
