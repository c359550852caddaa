"""Customers' answers to surveys."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from callqa.api.conventions import IdFilter, person
from callqa.outcomes.models import Survey
from callqa.outcomes.surveys import (
    IMPORTERS,
    SEVERAL_CALLS,
    Stored,
    may_import_surveys,
    store_surveys,
    survey_of,
)
from callqa.refusal import Refusal
from ml.outcomes.scales import TEN, Kind, Scale, answer_of
from ml.tables.columns import BadCell

REFUSALS = {
    Stored.AMBIGUOUS: SEVERAL_CALLS,
    Stored.OF_REMOVED_CALL: "That call was erased or is past the retention period.",
}


class NewSurveySerializer(serializers.Serializer[Survey]):
    external_id = serializers.CharField(max_length=255, help_text="Your id for the call.")
    kind = serializers.ChoiceField(Survey.Kind.choices)
    score = serializers.FloatField(help_text="The customer's answer. For NPS, from 0 to 10.")
    best = serializers.IntegerField(
        required=False, min_value=0, max_value=100, help_text="The best answer. CSAT needs it."
    )
    worst = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=100,
        help_text="The worst answer. Without it, 1 if `best` is from 2 to 9, and otherwise 0.",
    )
    answered_at = serializers.DateTimeField(required=False)

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        kind = Kind(values["kind"])
        if kind is Kind.CSAT and "best" not in values:
            raise serializers.ValidationError({"best": "Give the best answer, such as 5."})
        scale = Scale.up_to(values.get("best", TEN.best))
        try:
            answer = answer_of(
                kind, values["score"], Scale(values.get("worst", scale.worst), scale.best)
            )
        except BadCell as error:
            raise serializers.ValidationError({"score": str(error)}) from error
        return values | {"answer": answer}

    def survey(self) -> Survey:
        values = self.validated_data
        return survey_of(values["answer"], values.get("answered_at"), values["external_id"])


class ReceiptSerializer(serializers.Serializer[dict[str, Any]]):
    answer = serializers.CharField(help_text="How the score was read, such as `4 of 5`.")
    is_waiting = serializers.BooleanField(help_text="No call has this id yet.")


class SurveySerializer(serializers.ModelSerializer[Survey]):
    score = serializers.FloatField(help_text="From 0 to 100 for CSAT, and from 0 to 10 for NPS.")

    class Meta:
        model = Survey
        fields = ["id", "call", "kind", "score", "answer", "answered_at", "received_at"]


class SurveyFilter(filters.FilterSet):
    call = IdFilter()

    class Meta:
        model = Survey
        fields = ["kind"]


class Surveys(mixins.ListModelMixin, viewsets.GenericViewSet[Survey]):
    """The latest CSAT and NPS answers about the calls that you may see."""

    roles = ("supervisor", "agent", "admin")
    queryset = Survey.objects.none()
    serializer_class = SurveySerializer
    filterset_class = SurveyFilter

    def get_queryset(self) -> QuerySet[Survey]:
        return Survey.objects.visible_to(person(self.request))

    @extend_schema(
        request=NewSurveySerializer, responses=dict.fromkeys((200, 201), ReceiptSerializer)
    )
    def create(self, request: Request) -> Response:
        """Send in an answer, before or after its call. It replaces an earlier one of its kind.

        The status is 201 for a new answer, and 200 if it or a later one was already here.
        """
        if not may_import_surveys(person(request)):
            raise PermissionDenied(f"Only {IMPORTERS} may send in surveys.")
        sent = NewSurveySerializer(data=request.data)
        sent.is_valid(raise_exception=True)
        (stored,) = store_surveys([survey := sent.survey()])
        if stored in REFUSALS:
            raise Refusal(REFUSALS[stored])
        receipt = {"answer": survey.answer, "is_waiting": survey.call_id is None}
        return Response(receipt, 201 if stored is Stored.NEW else 200)
