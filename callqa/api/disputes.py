"""Disputes: raised by agents, and decided by supervisors."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from callqa.api.conventions import IdFilter, person
from callqa.calls.models import Call
from callqa.reviews import disputes
from callqa.reviews.models import Dispute


class DisputeSerializer(serializers.ModelSerializer[Dispute]):
    is_upheld = serializers.BooleanField()

    class Meta:
        model = Dispute
        fields = [
            *("id", "call", "review", "agent", "criterion", "contested", "wanted", "reason"),
            *("score_before", "raised_at", "decided_by", "decided_at", "final", "is_upheld"),
            *("decision", "score_after"),
        ]


class NewDisputeSerializer(serializers.Serializer[dict[str, Any]]):
    call = serializers.IntegerField()
    criterion = serializers.CharField(max_length=100)
    wanted = serializers.CharField(max_length=100)
    reason = serializers.CharField(max_length=2000)


class DecisionSerializer(serializers.Serializer[dict[str, Any]]):
    value = serializers.CharField(max_length=100, help_text="The answer that stands from now on.")
    decision = serializers.CharField(max_length=2000, help_text="Why, for the agent to read.")


class DisputeFilter(filters.FilterSet):
    call = IdFilter()
    agent = IdFilter()
    is_open = filters.BooleanFilter("decided_at", "isnull")


class Disputes(viewsets.ReadOnlyModelViewSet[Dispute]):
    """Agents' disputes of answers. What the pages would refuse gets 409, with the reason."""

    roles = ("supervisor", "agent")
    queryset = Dispute.objects.none()
    serializer_class = DisputeSerializer
    filterset_class = DisputeFilter

    def get_queryset(self) -> QuerySet[Dispute]:
        return Dispute.objects.visible_to(person(self.request))

    @extend_schema(request=NewDisputeSerializer, responses={201: DisputeSerializer})
    def create(self, request: Request) -> Response:
        agent, sent = person(request), NewDisputeSerializer(data=request.data)
        sent.is_valid(raise_exception=True)
        pk, key, wanted, reason = sent.validated_data.values()
        call = get_object_or_404(Call.objects.visible_to(agent), pk=pk, agent=agent)
        raised = disputes.contest(call, agent, key, wanted, reason)
        return Response(DisputeSerializer(raised).data, status=201)

    @extend_schema(request=DecisionSerializer)
    @action(detail=True, methods=["post"])
    def decision(self, request: Request, pk: str) -> Response:
        dispute, sent = self.get_object(), DecisionSerializer(data=request.data)
        get_object_or_404(Call.objects.reviewable_by(person(request)), pk=dispute.call_id)
        sent.is_valid(raise_exception=True)
        disputes.decide(dispute, person(request), **sent.validated_data)
        return Response(DisputeSerializer(dispute).data)
