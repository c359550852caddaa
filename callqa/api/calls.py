"""Calls, with their transcripts, audio and evaluations."""

from functools import cached_property
from typing import Any

from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django.http import Http404
from django.http.response import HttpResponseBase
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from callqa.accounts import audit
from callqa.api.conventions import IdFilter, person
from callqa.api.details import DESCRIPTIONS, DetailsFilter
from callqa.api.reviews import EvaluationsSerializer
from callqa.api.summaries import SummaryFields
from callqa.calls.files import PLAYBACK_TYPE
from callqa.calls.models import Call, CallQuerySet, Utterance
from callqa.calls.views import send_recording
from callqa.fields.dimensions import ANY, NONE
from callqa.reviews.models import Alert, QueueEntry, blind_calls_of
from ml.outcomes.surveys import is_answer

# Risk orders the queue and never grades a person, so agents do not see their own calls'.
UNRANKED: dict[str, Any] = {"risk": None, "reasons": []}


class StandingSerializer(serializers.ModelSerializer[QueueEntry]):
    review_state = serializers.ChoiceField(QueueEntry.State.choices, source="state")
    reasons = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = QueueEntry
        fields = ["review_state", "score", "is_passed", "has_auto_fail", "risk", "reasons"]

    @cached_property
    def _blind_calls(self) -> frozenset[int]:
        return blind_calls_of(person(self.context["request"]))

    def to_representation(self, entry: QueueEntry) -> dict[str, Any]:
        shown, user = super().to_representation(entry), person(self.context["request"])
        if entry.pk in self._blind_calls:
            return shown | {"score": None, "is_passed": None, "has_auto_fail": False} | UNRANKED
        return shown | UNRANKED if entry.agent_id == user.pk else shown


class CallSerializer(SummaryFields, serializers.ModelSerializer[Call]):
    agent_name = serializers.CharField(source="agent.name", allow_null=True)
    team_name = serializers.CharField(source="team.name", allow_null=True)
    record = serializers.SerializerMethodField(
        help_text="Its call record's other columns, without survey answers if you score it blind."
    )
    standing = StandingSerializer(source="queue_entry", allow_null=True)
    alerts = serializers.SerializerMethodField(
        help_text="The keys of its alerts, open or not, from the gravest. Empty for its own agent."
    )

    class Meta:
        model = Call
        fields = [
            *("id", "external_id", "state", "error", "agent", "agent_name", "team", "team_name"),
            *("site", "direction", "started_at", "received_at", "duration", "language"),
            *("has_audio", "transcriber", "record", "standing", "alerts"),
            *("reason", "summary", "mood", "summarised_from"),
        ]

    def get_record(self, call: Call) -> dict[str, str]:
        is_blind = call.pk in self._blind
        return {name: v for name, v in call.fields.items() if not (is_blind and is_answer(name))}

    def get_alerts(self, call: Call) -> list[str]:
        # The view has fetched only those that this person may see.
        return [alert.key for alert in sorted(call.alerts.all(), key=lambda alert: alert.order)]


class UtteranceSerializer(serializers.ModelSerializer[Utterance]):
    class Meta:
        model = Utterance
        fields = ["id", "speaker", "voice", "start", "end", "text", "doubtful"]


class CallFilter(filters.FilterSet):
    external_id = filters.CharFilter(method="by_id")
    agent = IdFilter()
    team = IdFilter()
    since = filters.IsoDateTimeFilter("queue_entry__date", "gte")
    until = filters.IsoDateTimeFilter("queue_entry__date", "lt")
    review_state = filters.ChoiceFilter(method="by_review_state", choices=QueueEntry.State.choices)
    alert = filters.CharFilter(method="by_alert", help_text=DESCRIPTIONS["alert"])

    class Meta:
        model = Call
        fields = ["state", "site", "direction"]

    def by_id(self, calls: CallQuerySet, _: str, call_id: str) -> CallQuerySet:
        # Through its hash, since an id that looks like a phone number is stored masked.
        return calls.with_id(call_id)

    def by_alert(self, calls: CallQuerySet, _: str, key: str) -> CallQuerySet:
        # From the alerts themselves, which show a risk of self-harm even to a blind reviewer.
        user = person(self.request)
        alerts = Alert.objects.visible_to(user)
        if key == NONE:
            shown = calls.reviewable_by(user).exclude(pk__in=blind_calls_of(user))
            return shown.exclude(Exists(alerts.filter(call=OuterRef("pk"))))
        return calls.filter(
            pk__in=(alerts if key == ANY else alerts.filter(key=key)).values("call")
        )

    def by_review_state(self, calls: CallQuerySet, _: str, state: str) -> CallQuerySet:
        user, found = person(self.request), calls.filter(queue_entry__state=state)
        # The same calls, but named so that the index of an agent's queue entries can find them.
        return found if user.is_supervisor else found.filter(queue_entry__agent=user)


class Calls(viewsets.ReadOnlyModelViewSet[Call]):
    """The calls that you may see: your teams' as a supervisor, and your own as an agent."""

    roles = ("supervisor", "agent")
    queryset = Call.objects.none()
    serializer_class = CallSerializer
    filter_backends = [filters.DjangoFilterBackend, DetailsFilter]
    filterset_class = CallFilter
    call_lookup = "pk"

    def get_queryset(self) -> QuerySet[Call]:
        user = person(self.request)
        calls = Call.objects.visible_to(user).select_related("agent", "team", "queue_entry")
        calls = calls.select_related("summary", "reason_found__reason")
        return calls.prefetch_related(Prefetch("alerts", Alert.objects.visible_to(user)))

    @extend_schema(responses=UtteranceSerializer(many=True), filters=False)
    @action(detail=True, pagination_class=None)
    def transcript(self, request: Request, pk: str) -> Response:
        """The redacted transcript. Times are null for untimed text."""
        lines = self.get_object().utterances.defer("words")
        audit.record_reading(person(request), "Transcripts")
        return Response(UtteranceSerializer(lines, many=True).data)

    @extend_schema(responses=EvaluationsSerializer)
    @action(detail=True)
    def evaluations(self, request: Request, pk: str) -> Response:
        """The machine's form and the submitted review, side by side. Either may be null."""
        call = self.get_object()
        blind = blind_calls_of(person(request))
        forms = {
            "automatic": call.prefills.filter(is_current=True).exclude(call__in=blind).first(),
            "review": call.reviews.submitted().exclude(call__in=blind).first(),
        }
        return Response(EvaluationsSerializer(forms).data)

    @extend_schema(responses={(200, PLAYBACK_TYPE): OpenApiTypes.BINARY})
    @action(detail=True)
    def audio(self, request: Request, pk: str) -> HttpResponseBase:
        """The redacted recording. `Range` is honoured."""
        call = self.get_object()
        if not call.is_playable:
            raise Http404
        return send_recording(request, person(request), call)
