"""The filters that the pages have too, for lists of calls and of things that belong to a call."""

from typing import Any

from django.db.models import QuerySet
from rest_framework.exceptions import ValidationError
from rest_framework.filters import BaseFilterBackend
from rest_framework.request import Request

from callqa.api.conventions import person
from callqa.fields.dimensions import built_in_dimensions
from callqa.fields.forms import DimensionsForm
from callqa.reviews.models import QueueEntry, blind_calls_of

DESCRIPTIONS = {
    "length": "Seconds, from the first and under the second: `60-180`, `-60` or `600-`.",
    "reason": "A reason's id or name, or `none`.",
    "alert": "An alert's key, such as `complaint`, or `any` or `none`.",
}
OWN_FIELDS = {
    "name": "fields",
    "in": "query",
    "description": "The centre's own fields, as `field_queue=Billing`. `-` asks for no value.",
    "schema": {"type": "object", "additionalProperties": {"type": "string"}},
    "style": "form",
    "explode": True,
}


class DetailsFilter(BaseFilterBackend):
    """The view's `call_lookup` leads from its rows to their call. Its own filters come first."""

    def filter_queryset(self, request: Request, queryset: QuerySet[Any], view: Any) -> Any:
        user, own = person(request), view.filterset_class.base_filters
        if not (given := {k: v for k, v in request.query_params.items() if k not in own}):
            return queryset
        form = DimensionsForm(given)
        form.offer_dimensions(user)
        if not form.is_valid():
            raise ValidationError(dict(form.errors))
        if not (chosen := form.call_filter()):
            return queryset
        entries = QueueEntry.objects.filter(chosen.where(user))
        if chosen.findings():
            entries = entries.exclude(pk__in=blind_calls_of(user))
        return queryset.filter(**{f"{view.call_lookup}__in": entries.values("pk")})

    def get_schema_operation_parameters(self, view: Any) -> list[Any]:
        parameters = [
            {
                "name": each.name,
                "in": "query",
                "description": DESCRIPTIONS.get(each.name)
                or f"One of {', '.join(f'`{value}`' for value in each.choices)}.",
                "schema": {"type": "string"},
            }
            for each in built_in_dimensions()
            if each.name not in view.filterset_class.base_filters
        ]
        return [*parameters, OWN_FIELDS]
