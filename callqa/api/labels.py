"""Sentence labels: read by admins, and given by supervisors as on the review page."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from callqa.api.conventions import person
from callqa.calls.models import Call, Utterance
from callqa.rubrics.scopes import all_rubrics
from callqa.tags.labelling import label_utterance
from callqa.tags.models import Label, Sentence
from ml.dialogue import Speaker
from ml.patterns.limits import speaks
from ml.tagging.examples import BAD, GOOD


def tags_field() -> serializers.DictField:
    return serializers.DictField(
        child=serializers.ChoiceField([GOOD, BAD], allow_null=True),
        help_text="Each tag that the sentence has, with its quality or null.",
    )


class LabelledSentenceSerializer(serializers.ModelSerializer[Sentence]):
    text = serializers.SerializerMethodField()
    speaker = serializers.SerializerMethodField()
    tags = tags_field()
    known = serializers.ListField(child=serializers.CharField(), help_text="The tags considered.")

    class Meta:
        model = Sentence
        fields = [
            "key",
            "utterance",
            "speaker",
            "text",
            "tags",
            "known",
            "in_conflict",
            "settled_at",
        ]

    def get_text(self, sentence: Sentence) -> str:
        return (sentence.utterance or sentence).text

    def get_speaker(self, sentence: Sentence) -> str:
        return (sentence.utterance or sentence).speaker


class NewLabelSerializer(serializers.Serializer[Label]):
    utterance = serializers.IntegerField()
    tags = tags_field()
    known = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Tags that it was found not to have."
    )

    def validate_utterance(self, pk: int) -> Utterance:
        calls = Call.objects.reviewable_by(person(self.context["request"]))
        if line := Utterance.objects.filter(call__in=calls, pk=pk).first():
            return line
        raise serializers.ValidationError("None of your teams' calls has this utterance.")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        speaker = Speaker(values["utterance"].speaker)
        offered = {tag.key: tag for tag in all_rubrics().tags if speaks(speaker, tag)}
        named = {*values["tags"], *values["known"]}
        if not named:
            raise serializers.ValidationError(
                {"tags": "Name a tag that it has, or one it has not."}
            )
        for key in sorted(named - offered.keys()):
            raise serializers.ValidationError({"tags": f'The {speaker} has no tag "{key}".'})
        for key, quality in values["tags"].items():
            if quality and not offered[key].quality:
                raise serializers.ValidationError({"tags": f'"{key}" has no quality. Give null.'})
        return values


class LabelFilter(filters.FilterSet):
    since = filters.IsoDateTimeFilter("settled_at", "gte")
    in_conflict = filters.BooleanFilter()


class Labels(mixins.ListModelMixin, viewsets.GenericViewSet[Sentence]):
    """Labelled sentences, each with what its labels settle on."""

    queryset = Sentence.objects.none()
    serializer_class = LabelledSentenceSerializer
    filterset_class = LabelFilter

    @property
    def roles(self) -> tuple[str, ...]:
        return ("supervisor",) if self.action == "create" else ("admin",)

    def get_queryset(self) -> QuerySet[Sentence]:
        return Sentence.objects.select_related("utterance")

    @extend_schema(request=NewLabelSerializer, responses={201: LabelledSentenceSerializer})
    def create(self, request: Request) -> Response:
        """Label an utterance, in place of any label that you gave it before."""
        sent = NewLabelSerializer(data=request.data, context={"request": request})
        sent.is_valid(raise_exception=True)
        given = sent.validated_data
        sentence = label_utterance(**given, by=person(request), origin=Label.Origin.REVIEW)
        return Response(LabelledSentenceSerializer(sentence).data, status=201)
