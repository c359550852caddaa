"""Replies under the API's address that come from Django, and not from one of its views."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, JsonResponse

API_PREFIX = "/api/v1/"


def api_reply(request: HttpRequest, respond: Callable[[HttpRequest], HttpResponse]) -> HttpResponse:
    if not request.path_info.endswith("/"):
        # After Django's 301 a client turns a POST into a GET, and takes its 200 for success.
        whole = request.get_full_path(force_append_slash=True)
        return HttpResponsePermanentRedirect(whole, preserve_request=True)
    response = respond(request)
    if response.status_code == 404 and "html" in response["Content-Type"]:
        return JsonResponse({"detail": response.reason_phrase}, status=response.status_code)
    return response
