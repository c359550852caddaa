"""What every resource shares: roles, paging and errors."""

import re
from typing import TYPE_CHECKING, Any

from django import forms
from django_filters import NumberFilter
from rest_framework.exceptions import NotFound
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from callqa.accounts import audit
from callqa.accounts.models import User
from callqa.refusal import Refusal

if TYPE_CHECKING:
    from rest_framework.views import APIView


class HasRole(BasePermission):
    """Allows a user who has one of the roles that the view names in `roles`."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        user = request.user
        return isinstance(user, User) and not set(user.roles).isdisjoint(getattr(view, "roles", ()))


def person(request: Request) -> User:
    assert isinstance(request.user, User)
    return request.user


class NewestFirst(CursorPagination):
    """Pagination that lists the newest rows first.

    It uses a cursor, so that a page costs the same however deep it is and new rows shift nothing.
    """

    ordering = "-pk"
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 200

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        audit.record_reading(person(request), view.basename.title() + "s")
        # Ids first, or SQLite would join every matching row before it sorts them.
        page: Any = super().paginate_queryset(queryset.values("pk"), request, view)
        ids = [row["pk"] for row in page]
        rows = queryset.in_bulk(ids)
        return [rows[pk] for pk in ids if pk in rows]

    def decode_cursor(self, request: Request) -> Cursor | None:
        cursor = super().decode_cursor(request)
        position = cursor.position if cursor else None
        if position is not None and not re.fullmatch("[0-9]{1,18}", str(position)):
            raise NotFound(self.invalid_cursor_message)
        return cursor


class IdFilter(NumberFilter):
    """A filter by id that, unlike a choice of rows, does not reveal which ids exist."""

    field_class = forms.IntegerField


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    # Imported here, because that module reads the settings that name this one.
    from rest_framework.views import exception_handler

    if isinstance(error, Refusal):
        return Response({"detail": str(error)}, status=409)
    if isinstance(error, OverflowError):
        return Response({"detail": "An id or a date is out of range."}, status=400)
    if isinstance(error, RecursionError):
        return Response({"detail": "The JSON is nested too deeply."}, status=400)
    return exception_handler(error, context)
