"""Agents' averages, as on their own pages."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from callqa.accounts.models import User
from callqa.api.conventions import person
from callqa.coaching.scores import summaries
from ml.sampling.estimates import Estimate


class EstimateSerializer(serializers.Serializer[Estimate]):
    value = serializers.FloatField()
    low = serializers.FloatField(help_text="Of the 90% interval.")
    high = serializers.FloatField()
    n = serializers.IntegerField(help_text="The random reviews behind it.")


class ScoreSerializer(serializers.Serializer[Any]):
    agent = serializers.IntegerField(source="agent.pk")
    name = serializers.CharField(source="agent.name")
    team = serializers.IntegerField(source="agent.team_id", allow_null=True)
    calls = serializers.IntegerField()
    reviewed = serializers.IntegerField()
    automatic_average = serializers.FloatField(allow_null=True)
    fair_average = EstimateSerializer(allow_null=True)


class Scores(mixins.ListModelMixin, viewsets.GenericViewSet[User]):
    """Scores over the last 90 days: your agents' as a supervisor, and your own as an agent."""

    roles = ("supervisor", "agent")
    queryset = User.objects.none()
    serializer_class = ScoreSerializer

    def get_queryset(self) -> QuerySet[User]:
        user = person(self.request)
        own = User.objects.filter(pk=user.pk, is_agent=True)
        return own | User.objects.agents_of(user) if user.is_supervisor else own

    def list(self, request: Request) -> Response:
        agents = self.paginate_queryset(self.get_queryset()) or []
        rows = ScoreSerializer(summaries(agents, person(request)), many=True)
        return self.get_paginated_response(rows.data)
