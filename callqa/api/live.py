"""A dialogue system posts each turn, and learns whether to hand the call to a person."""

import math
import os

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import UserRateThrottle

from callqa.accounts.models import Team, User
from callqa.api.conventions import person
from callqa.intake.agents import agent_known_as
from callqa.live.dialogues import close, dialogue_key, may_send_for_all, take_turn
from callqa.live.forecasts import Answer
from callqa.live.models import LiveDialogue
from ml.escalation import turns
from ml.escalation.turns import LONGEST_LABEL, LONGEST_TEXT, Outcome, Turn

YOUR_ID = OpenApiParameter("id", str, "path", description="Your own id for the dialogue.")


class LiveRate(UserRateThrottle):
    """The rate limit for live dialogues.

    It is counted separately, so that a backlog of uploads never holds up a caller.
    """

    scope = "live"
    rate = os.environ.get("CALLQA_LIVE_RATE", "500/second")


def _text(longest: int, help_text: str) -> serializers.CharField:
    return serializers.CharField(
        max_length=longest, required=False, allow_blank=True, allow_null=True, help_text=help_text
    )


def _finite(value: float) -> None:
    if math.isnan(value):
        raise serializers.ValidationError("Give a number.")


def _number(most: int, help_text: str) -> serializers.FloatField:
    return serializers.FloatField(
        min_value=0,
        max_value=most,
        required=False,
        allow_null=True,
        validators=[_finite],
        help_text=help_text,
    )


class TurnSerializer(serializers.Serializer[Turn]):
    turn = serializers.IntegerField(min_value=1, max_value=turns.MOST_TURNS, help_text="From 1.")
    prompt = _text(LONGEST_TEXT, "What the system or agent said.")
    text = _text(LONGEST_TEXT, "The caller's reply.")
    confidence = _number(1, "The recogniser's.")
    status = serializers.ChoiceField(turns.STATUSES, required=False, allow_null=True)
    barge_in = serializers.BooleanField(required=False, allow_null=True)
    input_mode = serializers.ChoiceField(turns.INPUT_MODES, required=False, allow_null=True)
    reprompts = serializers.IntegerField(
        min_value=0, max_value=turns.MOST_TURNS, required=False, allow_null=True
    )
    interpretation = _text(LONGEST_LABEL, "What the reply was taken to mean.")
    grammar = _text(LONGEST_LABEL, "The grammar that matched.")
    activity = _text(LONGEST_LABEL, "The step of the dialogue, or its type.")
    duration = _number(turns.LONGEST_SECONDS, "Seconds, for prompt and reply together.")
    agent = serializers.CharField(
        max_length=254, required=False, help_text="If a person has the call. Read on turn 1."
    )
    team = serializers.CharField(
        max_length=100, required=False, help_text="Whose board shows a bot's call. Read on turn 1."
    )

    def validate_agent(self, label: str) -> User:
        user, agent = person(self.context["request"]), agent_known_as(label)
        if not agent or not (
            may_send_for_all(user) or User.objects.agents_of(user).filter(pk=agent.pk).exists()
        ):
            raise serializers.ValidationError("Name an agent of one of your teams.")
        return agent

    def validate_team(self, name: str) -> Team:
        user = person(self.context["request"])
        teams = Team.objects.all() if user.is_admin else user.visible_teams()
        if not (team := teams.filter(name__iexact=name).first()):
            raise serializers.ValidationError("Name one of your teams.")
        return team


class ForecastSerializer(serializers.Serializer[Answer]):
    turn = serializers.IntegerField()
    risk = serializers.FloatField(allow_null=True, help_text="Null while there is no model.")
    rules = serializers.ListField(
        child=serializers.CharField(), help_text="The most telling first."
    )
    decision = serializers.ChoiceField(["continue", "escalate"])
    detail = serializers.CharField(help_text="The policy that decided, or why none did.")
    model = serializers.IntegerField(allow_null=True, help_text="The model's version.")


class ClosingSerializer(serializers.Serializer[LiveDialogue]):
    outcome = serializers.ChoiceField(
        [outcome.value for outcome in Outcome], required=False, write_only=True
    )
    call = serializers.IntegerField(source="call_id", read_only=True, allow_null=True)


class Dialogues(viewsets.ViewSet):
    roles = ("supervisor", "admin")
    throttle_classes = [LiveRate]
    lookup_value_regex = "[^/]{1,255}"

    @extend_schema(request=TurnSerializer, responses=ForecastSerializer, parameters=[YOUR_ID])
    @action(["post"], detail=True)
    def turns(self, request: Request, pk: str) -> Response:
        """Add a turn to the dialogue, and get its forecast.

        Repeating a turn gives the same answer. Skipping or changing one gives 409.
        """
        sent = TurnSerializer(data=request.data, context={"request": request})
        sent.is_valid(raise_exception=True)
        values = {name: value for name, value in sent.validated_data.items() if value is not None}
        number, agent, team = (values.pop(name, None) for name in ("turn", "agent", "team"))
        answer = take_turn(person(request), pk, number or 0, Turn(**values), agent, team)
        return Response(ForecastSerializer(answer).data)

    @extend_schema(request=ClosingSerializer, responses=ClosingSerializer, parameters=[YOUR_ID])
    @action(["post"], detail=True)
    def close(self, request: Request, pk: str) -> Response:
        """Make it an ordinary call. With a bot's outcome, later models also learn from it."""
        dialogue = get_object_or_404(LiveDialogue, key=dialogue_key(person(request), pk))
        sent = ClosingSerializer(data=request.data)
        sent.is_valid(raise_exception=True)
        outcome = sent.validated_data.get("outcome")
        close(dialogue, Outcome(outcome) if outcome else None)
        return Response(ClosingSerializer(dialogue).data)
