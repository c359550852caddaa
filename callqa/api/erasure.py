"""Erasing a call, or all of a customer's."""

from dataclasses import asdict
from typing import Any

from django.db.models import BigIntegerField
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from callqa.api.conventions import person
from callqa.erasure.erasing import Subject, erase, require_imports_ended
from callqa.erasure.losses import losses_with


class SubjectSerializer(serializers.Serializer[dict[str, Any]]):
    """Give exactly one of `phone`, `external_id` and `call`."""

    phone = serializers.CharField(required=False, max_length=100)
    external_id = serializers.CharField(required=False, max_length=255)
    call = serializers.IntegerField(
        required=False, min_value=1, max_value=BigIntegerField.MAX_BIGINT
    )


class ErasureSerializer(SubjectSerializer):
    calls = serializers.IntegerField(
        min_value=0, help_text="How many the preview counted. With any other number nothing goes."
    )


class LossesSerializer(serializers.Serializer[dict[str, int]]):
    calls = serializers.IntegerField()
    recordings = serializers.IntegerField()
    reviews = serializers.IntegerField()
    comments = serializers.IntegerField()
    open_disputes = serializers.IntegerField()
    labelled_sentences = serializers.IntegerField()


class Erasures(viewsets.ViewSet):
    """Preview an erasure, or carry it out.

    Both requests are posted, so that a phone number is never part of a URL.
    """

    roles = ("admin",)

    @extend_schema(request=SubjectSerializer, responses=LossesSerializer)
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """What would go. Nothing is erased."""
        sent = SubjectSerializer(data=request.data)
        sent.is_valid(raise_exception=True)
        require_imports_ended()
        return Response(asdict(losses_with(Subject(**sent.validated_data).calls)))

    @extend_schema(request=ErasureSerializer, responses={200: LossesSerializer})
    def create(self, request: Request) -> Response:
        """Erase for good, and say what went."""
        sent = ErasureSerializer(data=request.data)
        sent.is_valid(raise_exception=True)
        confirmed = sent.validated_data.pop("calls")
        subject = Subject(**sent.validated_data)
        losses = losses_with(subject.calls)
        erase(subject, confirmed, person(request))
        return Response(asdict(losses))
