import re

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST
from werkzeug.exceptions import RequestedRangeNotSatisfiable
from werkzeug.wrappers import Response
from werkzeug.wsgi import FileWrapper

from callqa.accounts import audit
from callqa.accounts.access import Request, for_roles
from callqa.accounts.models import User
from callqa.calls.files import PLAYBACK_TYPE, originals_of, peaks_of, playback_of
from callqa.calls.models import Call
from callqa.storage.stored import Stored
from ml.tables.phones import normalise_phone

MOST_FOUND = 200
LONGEST_RANGE = 2 * 2**20
BLOCK_BYTES = 2**16


def audio(request: Request, pk: int) -> HttpResponseBase:
    return send_recording(request, request.user, _audible(request, pk))


def peaks(request: Request, pk: int) -> HttpResponseBase:
    return send_ranges(request, peaks_of(_audible(request, pk)), "application/json")


@require_POST
@for_roles("admin")
def original(request: Request, pk: int, part: int) -> HttpResponseBase:
    """A kept recording as it came in. `part` is 1, or 2 for the second party's file."""
    call = get_object_or_404(Call, pk=pk, keeps_original=True, has_audio=True)
    if not (kept := dict(enumerate(originals_of(call), 1)).get(part)):
        raise Http404
    call.history.create(actor=request.user, action="downloaded the unredacted recording")
    audit.record(request.user, audit.Action.EXPORTED, "The unredacted recording", call.pk)
    reply = send_ranges(request, kept, "application/octet-stream")
    name = f"call-{call.pk}-{kept.name}"
    reply["Content-Disposition"] = content_disposition_header(True, name) or ""
    return reply


@for_roles("supervisor", "admin")
def find_customer(request: Request) -> HttpResponse:
    """Find a customer's calls by phone number.

    The number is posted, so that it reaches no address bar, history or access log. An admin
    sees every call listed, as on the Erase page, and can open only those that they supervise.
    """
    context: dict[str, object] = {}
    if number := request.POST.get("number", "").strip():
        found = Call.objects.with_phone(number)
        reviewable = found.reviewable_by(request.user)
        calls = found if request.user.is_admin else reviewable
        context["count"], context["number"] = calls.count(), number
        context["reviewable"] = set(reviewable.values_list("pk", flat=True))
        context["calls"] = calls.select_related("agent").order_by("-pk")[:MOST_FOUND]
        context["is_whole_number"] = bool(normalise_phone(number))
    return render(request, "calls/find_customer.html", context | {"has_searched": bool(number)})


def _audible(request: Request, pk: int) -> Call:
    call = get_object_or_404(Call.objects.visible_to(request.user), pk=pk)
    if not call.is_playable:
        raise Http404
    return call


def send_recording(request: HttpRequest, listener: User, call: Call) -> HttpResponseBase:
    audit.record_listening(listener, call.pk)
    return send_ranges(request, playback_of(call), PLAYBACK_TYPE)


def send_ranges(request: HttpRequest, stored: Stored, media_type: str) -> HttpResponseBase:
    """Serve a stored file, or the part of it that the `Range` header asks for.

    Django's FileResponse ignores `Range`, without which a browser cannot seek.
    """
    asked = dict(request.META)
    # A player asks for all the rest on every seek, and the server would spool all of it.
    if span := re.fullmatch(r"bytes=(\d{1,18})-(\d{0,18})", asked.get("HTTP_RANGE", "")):
        last = int(span[1]) + LONGEST_RANGE - 1
        asked["HTTP_RANGE"] = f"bytes={span[1]}-{min(last, int(span[2] or last))}"
    try:
        opened = stored.open()
    except FileNotFoundError:
        raise Http404 from None
    blocks = FileWrapper(opened.file, BLOCK_BYTES)
    reply = Response(blocks, mimetype=media_type, direct_passthrough=True)
    reply.content_length = opened.size
    reply.set_etag(opened.version)
    try:
        reply.make_conditional(asked, accept_ranges=True, complete_length=opened.size)
    except RequestedRangeNotSatisfiable as error:
        reply.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{error.length}"})
    headers = dict(reply.headers) | {"Cache-Control": "private, no-cache"}
    body = reply.get_app_iter(request.META)
    return StreamingHttpResponse(body, status=reply.status_code, headers=headers)
