from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.template.defaultfilters import pluralize

from callqa.accounts.models import User
from callqa.calls.models import Call, Source
from callqa.intake.details import Details
from callqa.intake.formats import are_several_calls
from callqa.intake.models import Import, TableKind
from ml.speech.audio import MAX_GIGABYTES, MAX_HOURS
from ml.tables.text import MAX_MEGABYTES
from ml.transcripts.read import TRANSCRIPT_SUFFIXES


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.Field):
    """Takes every file, empty ones too: intake gives each its own verdict."""

    widget = ManyFilesInput(
        {
            "data-most-files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
            "data-gigabytes": MAX_GIGABYTES,
            "data-text-megabytes": MAX_MEGABYTES,
            "data-text-suffixes": " ".join(sorted(TRANSCRIPT_SUFFIXES)),
        }
    )

    def to_python(self, value: Any) -> list[TemporaryUploadedFile]:
        return list(value or ())


class UploadForm(forms.Form):
    files = ManyFilesField(  # type: ignore[assignment]
        label="Recordings, transcripts or tables",
        help_text=f"Up to {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files and {MAX_GIGABYTES} GB at"
        f" once. A recording may last {MAX_HOURS} hours, and a transcript or table have"
        f" {MAX_MEGABYTES} MB. A recording and a transcript of one name become one call.",
    )
    agent = forms.ModelChoiceField(User.objects.none(), empty_label="Not known")
    agent_channel = forms.ChoiceField(
        label="The agent's channel",
        choices=Source.CHANNELS,
        initial="left",
        required=False,
        help_text="For stereo recordings.",
    )
    site = forms.CharField(max_length=100, required=False)
    direction = forms.ChoiceField(
        choices=[("", "Not known"), *Call.Direction.choices], required=False
    )
    external_id = forms.CharField(
        label="Call id",
        max_length=255,
        required=False,
        help_text="For one call. Otherwise each file's name is its id.",
    )
    started_at = forms.DateTimeField(
        label="Time of the call",
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}),
        help_text="If empty, lists show when the call was received.",
    )
    source = forms.ModelChoiceField(
        Source.objects.all(),
        label="Read as the source",
        required=False,
        empty_label="None",
        help_text="Its pattern, columns, time zone and channels then apply.",
    )
    table_kind = forms.ChoiceField(
        label="Tables hold",
        choices=[("", "What their columns say"), *TableKind.choices],
        required=False,
    )
    date_order = forms.ChoiceField(
        label="Dates in tables", choices=Source.DATE_ORDERS, required=False
    )
    id_column = forms.CharField(
        max_length=200,
        required=False,
        help_text="In a table of chats, the name of the column that tells them apart.",
    )

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        self.user = user
        agents = User.objects.filter(is_agent=True, is_active=True)
        agent: Any = self.fields["agent"]
        agent.queryset = agents if user.is_admin else agents.agents_of(user)
        # Without an agent a call has no team, and a team's supervisor would lose sight of it.
        agent.required = not (user.is_admin or user.supervises_all)
        if not (user.is_admin and Source.objects.exists()):
            del self.fields["source"]

    def clean(self) -> None:
        names = [file.name for file in self.cleaned_data.get("files", ())]
        if self.cleaned_data.get("external_id") and are_several_calls(names):
            self.add_error("external_id", "One id cannot name several calls. Leave it empty.")

    def start_import(self) -> Import:
        values, count = self.cleaned_data, len(self.cleaned_data["files"])
        return Import.objects.create(
            title=f"Upload of {count} file{pluralize(count)}",
            started_by=self.user,
            source=values.get("source"),
            table_kind=values["table_kind"],
            date_order=values["date_order"],
            id_column=values["id_column"],
        )

    def details(self) -> Details:
        values = self.cleaned_data
        return Details(
            agent=values["agent"],
            agent_channel=None if values.get("source") else values["agent_channel"] or None,
            site=values["site"],
            direction=values["direction"],
            external_id=values["external_id"],
            started_at=values["started_at"],
        )


class AssignmentForm(forms.Form):
    NO_PERSON = "none"

    label = forms.CharField(max_length=100)
    agent = forms.ModelChoiceField(
        User.objects.filter(is_agent=True, is_active=True), required=False
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        agent = self.fields["agent"]
        agent.required = self.data.get("agent") != self.NO_PERSON
        agent.empty_values = [*agent.empty_values, self.NO_PERSON]
