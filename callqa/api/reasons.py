"""The reasons for calling: listing and changing them, and correcting a call's."""

from datetime import date
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from callqa.api.conventions import person
from callqa.calls.models import Call
from callqa.reasons import changes
from callqa.reasons.models import Reason
from callqa.reports.reasons import Rise, rising_reasons

ADMINS = ("admin",)


class ReasonSerializer(serializers.ModelSerializer[Reason]):
    class Meta:
        model = Reason
        fields = ["id", "name"]


class RiseSerializer(serializers.Serializer[Rise]):
    reason = ReasonSerializer()
    calls = serializers.IntegerField(source="now.calls", help_text="In the week.")
    percent = serializers.FloatField(source="now.value", help_text="Of calls that have a reason.")
    calls_before = serializers.IntegerField(source="before.calls", help_text="In the four before.")
    percent_before = serializers.FloatField(source="before.value")


class WeekSerializer(serializers.Serializer[dict[str, Any]]):
    until = serializers.DateField(
        default=timezone.localdate,
        validators=[MinValueValidator(date(1971, 1, 1)), MaxValueValidator(date(9998, 12, 31))],
        help_text="The week's last day. Today, if left out.",
    )


class MergeSerializer(serializers.Serializer[dict[str, Any]]):
    into = serializers.IntegerField()


class ReasonCorrectionSerializer(serializers.Serializer[dict[str, Any]]):
    call = serializers.IntegerField()
    reason = serializers.IntegerField(allow_null=True, help_text="Null if none fits.")


def _valid(kind: type[serializers.Serializer[Any]], data: object) -> dict[str, Any]:
    sent = kind(data=data)
    sent.is_valid(raise_exception=True)
    return dict(sent.validated_data)


class Reasons(viewsets.ReadOnlyModelViewSet[Reason]):
    """Why customers call. A merge or a split is finished in the background."""

    roles: tuple[str, ...] = ("supervisor", "admin")
    queryset = Reason.objects.live()
    serializer_class = ReasonSerializer

    @extend_schema(parameters=[WeekSerializer], responses=RiseSerializer(many=True))
    @action(detail=False, pagination_class=None)
    def rising(self, request: Request) -> Response:
        """The reasons that rose beyond chance in a week, among your calls."""
        until = _valid(WeekSerializer, request.query_params)["until"]
        rises = rising_reasons(person(request), until)
        return Response([RiseSerializer(rise).data for rise in rises])

    @action(detail=True, methods=["post"], roles=ADMINS)
    def rename(self, request: Request, pk: str) -> Response:
        reason = self.get_object()
        changes.rename(reason, _valid(ReasonSerializer, request.data)["name"], person(request))
        return Response(ReasonSerializer(reason).data)

    @extend_schema(request=MergeSerializer, responses={202: None})
    @action(detail=True, methods=["post"], roles=ADMINS)
    def merge(self, request: Request, pk: str) -> Response:
        reason, into = self.get_object(), _valid(MergeSerializer, request.data)["into"]
        changes.merge(reason, get_object_or_404(self.get_queryset(), pk=into), person(request))
        return Response(status=202)

    @extend_schema(request=None, responses={202: None})
    @action(detail=True, methods=["post"], roles=ADMINS)
    def split(self, request: Request, pk: str) -> Response:
        changes.request_split(self.get_object(), person(request))
        return Response(status=202)

    @extend_schema(request=ReasonCorrectionSerializer, responses={204: None})
    @action(detail=False, methods=["post"], roles=("supervisor",))
    def corrections(self, request: Request) -> Response:
        """Say why a call that you supervise was made."""
        by, sent = person(request), _valid(ReasonCorrectionSerializer, request.data)
        call = get_object_or_404(Call.objects.reviewable_by(by), pk=sent["call"])
        pk = sent["reason"]
        reason = None if pk is None else get_object_or_404(self.get_queryset(), pk=pk)
        changes.correct_reason(call, reason, by)
        return Response(status=204)
