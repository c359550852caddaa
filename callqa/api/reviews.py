"""Evaluations: the machine's, and those that people submitted."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from rest_framework import serializers, viewsets

from callqa.api.conventions import IdFilter, person
from callqa.api.details import DetailsFilter
from callqa.reviews.models import (
    Answer,
    Comment,
    MachineAnswer,
    Prefill,
    QueueEntry,
    Review,
    blind_calls_of,
)


class MachineAnswerSerializer(serializers.Serializer[MachineAnswer]):
    value = serializers.CharField(help_text="An option's key, `na` or `unsure`.")
    method = serializers.CharField()
    confidence = serializers.FloatField(allow_null=True)
    evidence = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Each is an utterance's id, a first character, and the one after the last.",
    )
    stretch = serializers.ListField(child=serializers.FloatField(), allow_null=True)
    note = serializers.CharField(allow_blank=True)


class PrefillSerializer(serializers.ModelSerializer[Prefill]):
    rubric_version = serializers.IntegerField(source="version.number")
    model_versions = serializers.DictField(child=serializers.IntegerField())
    answers = serializers.DictField(child=MachineAnswerSerializer())
    metrics = serializers.DictField(child=serializers.FloatField())

    class Meta:
        model = Prefill
        fields = ["rubric_version", "model_versions", "score", "coverage", "answers", "metrics"]


class AnswerSerializer(serializers.ModelSerializer[Answer]):
    class Meta:
        model = Answer
        fields = ["criterion", "value", "is_touched"]


class CommentSerializer(serializers.ModelSerializer[Comment]):
    class Meta:
        model = Comment
        fields = ["author", "text", "moment"]


class ReviewSerializer(serializers.ModelSerializer[Review]):
    reviewer_name = serializers.CharField(source="reviewer.name")
    rubric_version = serializers.IntegerField(source="prefill.version.number")
    answers = AnswerSerializer(many=True)
    comments = CommentSerializer(many=True)

    class Meta:
        model = Review
        fields = [
            *("id", "call", "reviewer", "reviewer_name", "submitted_at", "rubric_version"),
            *("score", "pick", "is_blind", "answers", "comments"),
        ]


class EvaluationsSerializer(serializers.Serializer[dict[str, Any]]):
    automatic = PrefillSerializer(allow_null=True)
    review = ReviewSerializer(allow_null=True)


class ReviewFilter(filters.FilterSet):
    call = IdFilter()
    agent = IdFilter("call__agent")
    reviewer = IdFilter()
    since = filters.IsoDateTimeFilter("submitted_at", "gte")
    until = filters.IsoDateTimeFilter("submitted_at", "lt")


class Reviews(viewsets.ReadOnlyModelViewSet[Review]):
    """Submitted reviews that still stand."""

    roles = ("supervisor", "agent")
    queryset = Review.objects.none()
    serializer_class = ReviewSerializer
    filter_backends = [filters.DjangoFilterBackend, DetailsFilter]
    filterset_class = ReviewFilter
    call_lookup = "call"

    def get_queryset(self) -> QuerySet[Review]:
        user = person(self.request)
        reviews = Review.objects.visible_to(user).submitted().exclude(call__in=blind_calls_of(user))
        if not user.is_supervisor:
            # The same reviews, but found by way of the index of an agent's queue entries.
            heard = QueueEntry.objects.filter(agent=user).exclude(state=QueueEntry.State.OPEN)
            reviews = reviews.filter(call__in=heard.values("pk"))
        related = reviews.select_related("reviewer", "prefill").defer(
            "prefill__answers", "prefill__hits"
        )
        return related.prefetch_related("answers", "comments", "prefill__version")
