import contextlib
from collections.abc import Callable
from urllib.parse import urlsplit
from zoneinfo import ZoneInfoNotFoundError

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, resolve_url
from django.utils import timezone
from django.utils.cache import patch_cache_control
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from callqa.per_page import showing_a_page
from callqa.refusal import Refusal
from callqa.web.api_replies import API_PREFIX, api_reply

# Tells the page's script that nothing was saved, so that it keeps what was typed.
REFUSED = "Refused"


class PageMiddleware:
    """Shows times in the browser's zone, and keeps redirects and refusals out of fragments."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        timezone.deactivate()
        with contextlib.suppress(KeyError, ValueError, OSError, ZoneInfoNotFoundError):
            timezone.activate(request.COOKIES["time_zone"])
        is_api = request.path_info.startswith(API_PREFIX)
        with showing_a_page() if request.method == "GET" else contextlib.nullcontext():
            response = (
                api_reply(request, self.get_response) if is_api else self.get_response(request)
            )
        if response.status_code == 302 and _is_htmx(request):
            target = response["Location"]
            if urlsplit(target).path == resolve_url("accounts:sign_in"):
                sign_in = redirect_to_login(_previous_page(request)).url
                return HttpResponseClientRedirect(sign_in, headers={REFUSED: "true"})
            return HttpResponseClientRedirect(target)
        if "Cache-Control" not in response:
            # Call centres share desks: Back must not show a page after its reader signed out.
            patch_cache_control(response, no_store=True)
        return response

    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponse | None:
        if "%00" in request.get_full_path():
            # PostgreSQL cannot even compare such text.
            raise BadRequest("The address holds a NUL character.")
        # The API's views are exempt. They read their own bodies, and their serializers refuse it.
        if getattr(view, "csrf_exempt", False):
            return None
        if request.user.is_authenticated and request.user.is_supervisor:
            # Nearly every query for a supervisor's page asks for them.
            prefetch_related_objects([request.user], "supervised_teams")
        if not any("\0" in value for _, values in request.POST.lists() for value in values):
            return None
        refusal = Refusal("The text holds a NUL character, which cannot be stored.")
        return self.process_exception(request, refusal)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OverflowError) and "SQLite" in str(error):
            # Django checks the range of one id, but not of several.
            error = Refusal("That number is too large to be an id.")
        if not isinstance(error, Refusal):
            return None
        messages.error(request, str(error))
        response = back(request)
        response[REFUSED] = "true"
        return response


def back(request: HttpRequest) -> HttpResponse:
    """Show the page that the request came from, afresh. `refresh.js` does that in place."""
    if _is_htmx(request):
        return trigger_client_event(HttpResponse(status=204), "refresh")
    return redirect(_previous_page(request))


def _previous_page(request: HttpRequest) -> str:
    page = request.headers.get("Referer", "")
    return page if url_has_allowed_host_and_scheme(page, request.get_host()) else "/"


def _is_htmx(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers
