"""Sending a recording or transcript, and following what becomes of it."""

from datetime import datetime
from pathlib import Path
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from callqa.accounts.models import User
from callqa.api.conventions import person
from callqa.calls.models import Call
from callqa.intake.agents import agent_known_as
from callqa.intake.details import Details
from callqa.intake.models import Import, ImportedFile, Outcome
from callqa.intake.uploads import Upload, was_sent_before
from ml.tables.dates import YEARS

STATUS = {Outcome.IMPORTED: 201, Outcome.DUPLICATE: 200, Outcome.FAILED: 422}


class NewSubmissionSerializer(serializers.Serializer[Details]):
    file = serializers.FileField(allow_empty_file=True, help_text="Its suffix says its format.")
    external_id = serializers.CharField(
        max_length=255, default="", help_text="Your id for the call. Sending it again is safe."
    )
    agent = serializers.CharField(
        max_length=254, default="", help_text="A phone-system id, sign-in name or name."
    )
    agent_channel = serializers.ChoiceField(["left", "right", "auto"], default="left")
    site = serializers.CharField(max_length=100, default="")
    started_at = serializers.DateTimeField(required=False)
    direction = serializers.ChoiceField(Call.Direction.choices, required=False)
    phone = serializers.CharField(
        max_length=50, default="", help_text="The customer's. Only a keyed hash is kept."
    )
    language = serializers.RegexField(r"^([a-z]{2,3}|auto)$", required=False)
    record = serializers.JSONField(
        binary=True, required=False, help_text="An object of strings that rules can read."
    )

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        user = person(self.context["request"])
        # An id may have been another team's agent's when the call began.
        agent = agent_known_as(values["agent"], values.get("started_at"))
        is_theirs = agent and User.objects.agents_of(user).filter(pk=agent.pk).exists()
        if not (user.is_admin or user.supervises_all or is_theirs):
            raise serializers.ValidationError({"agent": "Name an agent of one of your teams."})
        return values

    def validate_started_at(self, moment: datetime) -> datetime:
        if moment.year not in YEARS:
            raise serializers.ValidationError(f"Give a year from {YEARS[0]} to {YEARS[-1]}.")
        return moment

    def validate_record(self, record: Any) -> Any:
        if not isinstance(record, dict) or not all(isinstance(v, str) for v in record.values()):
            raise serializers.ValidationError('Give an object of strings: {"outcome": "sale"}.')
        return record

    def details(self) -> Details:
        values = dict(self.validated_data)
        del values["file"]
        channel = values.pop("agent_channel")
        return Details(
            agent_label=values.pop("agent"),
            agent_channel=None if channel == "auto" else channel,
            fields=values.pop("record", {}),
            **values,
        )


class SubmissionSerializer(serializers.ModelSerializer[ImportedFile]):
    state = serializers.ChoiceField(Outcome.choices, read_only=True)
    reason = serializers.SerializerMethodField()
    problems = serializers.ListField(child=serializers.CharField(), read_only=True)
    doubts = serializers.ListField(
        child=serializers.CharField(),
        read_only=True,
        help_text="What was unclear in a file that came in all the same, such as who speaks.",
    )

    class Meta:
        model = ImportedFile
        fields = ["id", "name", "state", "reason", "problems", "doubts", "call"]

    def get_reason(self, file: ImportedFile) -> str:
        return file.reason or (file.call.error if file.call else "")


class Submissions(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[ImportedFile]
):
    """Files that came in. One is `waiting` until its call is scored, and then `imported`."""

    roles = ("supervisor", "admin")
    queryset = ImportedFile.objects.none()
    serializer_class = SubmissionSerializer
    parser_classes = [MultiPartParser]

    def get_queryset(self) -> QuerySet[ImportedFile]:
        imports = Import.objects.visible_to(person(self.request))
        files = ImportedFile.objects.filter(Exists(imports.filter(pk=OuterRef("batch"))))
        return files.with_state().select_related("call")

    @extend_schema(
        request=NewSubmissionSerializer,
        responses=dict.fromkeys(STATUS.values(), SubmissionSerializer),
    )
    def create(self, request: Request) -> Response:
        """Send in a file.

        The status is 201 for a new call, 200 for one that was already here, and 422 for an unusable
        file. A long file is read after the reply: until then it is `waiting` and has no `call`,
        and it may still turn out `failed`.
        """
        sent = NewSubmissionSerializer(data=request.data, context={"request": request})
        sent.is_valid(raise_exception=True)
        upload = sent.validated_data["file"]
        path = Path(upload.temporary_file_path())
        taken = Upload(_todays_import(person(request)), sent.details()).take(path, upload.name)
        outcome = Outcome(taken.outcome)
        if outcome == Outcome.WAITING:
            outcome = Outcome.DUPLICATE if was_sent_before(taken) else Outcome.IMPORTED
        shown = SubmissionSerializer(self.get_queryset().get(pk=taken.pk))
        return Response(shown.data, STATUS[outcome])


def _todays_import(user: User) -> Import:
    """The import that holds what this user sends by API today, created if need be.

    There is one a day for each sender, or the import pages would have a row for every call.
    """
    today = {"title": f"Sent by API on {timezone.localdate():%d %b %Y}", "started_by": user}
    return Import.objects.filter(**today).first() or Import.objects.create(**today)
