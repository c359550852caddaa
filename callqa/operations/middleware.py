"""The outermost layer of every request: probes, its log line, and outages told as such."""

import json
import logging
import secrets
import sys
import time
from collections.abc import Callable

from django.core.signals import got_request_exception
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from callqa.jobs.errors import log_failure, outage_of
from callqa.operations import views
from callqa.operations.logs import request_id

PROBES = {"/health": views.health, "/ready": views.ready}
RETRY_AFTER_SECONDS = 10
_OUTAGE = "callqa.outage"

logger = logging.getLogger(__name__)


class OperationsMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # A probe comes over plain HTTP and by the machine's address, which later layers refuse.
        if probe := PROBES.get(request.path_info):
            return probe(request)
        began, outside = time.monotonic(), request_id.set(secrets.token_hex(8))
        try:
            response = self.get_response(request)
            if outage := request.META.get(_OUTAGE):
                _make_unavailable(request, response, outage)
            response["X-Request-ID"] = request_id.get()
            # Else it is a static file.
            if request.resolver_match or response.status_code not in (200, 206, 304):
                _log(request, response.status_code, time.monotonic() - began)
            return response
        finally:
            request_id.reset(outside)


@receiver(got_request_exception)
def _note_failure(request: HttpRequest, **_: object) -> None:
    """Log a request's exception, and note on the request whether it was an outage.

    This receives a signal, since `process_exception` misses what other middleware raises.
    """
    if error := sys.exception():
        log_failure("A request", error)
        request.META[_OUTAGE] = outage_of(error)


def _make_unavailable(request: HttpRequest, response: HttpResponse, reason: str) -> None:
    """Turn a 500 response into a 503, which tells the sender to try again.

    The response is changed in place to keep its security headers.
    """
    if request.path_info.startswith("/api/"):
        response.content = json.dumps({"detail": reason})
        response["Content-Type"] = "application/json"
    else:
        response.content = render_to_string("operations/unavailable.html", {"reason": reason})
    response.status_code = 503
    response["Content-Length"] = len(response.content)
    response["Retry-After"] = RETRY_AFTER_SECONDS


def _log(request: HttpRequest, status: int, seconds: float) -> None:
    """Log a request by its view's name.

    The URL is left out: a path may hold a token, and a query or a sender's id a phone number.
    """
    match = request.resolver_match
    view = match.view_name if match else "(no page)"
    fields: dict[str, object] = {"method": request.method, "view": view, "status": status}
    # A row that was found has an id. What else was typed there could be anything.
    if match and status < 300 and isinstance(match.kwargs.get("pk"), int):
        fields["id"] = match.kwargs["pk"]
    # Only if the request has read it already, so that logging costs no query.
    user = vars(request).get("user")
    if pk := getattr(getattr(user, "_wrapped", user), "pk", None):
        fields["user"] = pk
    fields["seconds"] = round(seconds, 3)
    level = logging.ERROR if status >= 500 else logging.INFO
    logger.log(level, "%s %s answered %d.", request.method, view, status, extra=fields)
