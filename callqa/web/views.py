from django.conf import settings
from django.core.exceptions import (
    BadRequest,
    DisallowedHost,
    RequestDataTooBig,
    TooManyFieldsSent,
    TooManyFilesSent,
)
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.multipartparser import MultiPartParserError
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request
from callqa.free_text import masked, masking_warning
from callqa.web.api_replies import API_PREFIX

LONGEST_CHECKED = 20_000


def home(request: Request) -> HttpResponse:
    """Redirect to the main page of the user's role."""
    user = request.user
    if user.is_supervisor:
        return redirect("reviews:queue")
    if user.is_agent:
        return redirect("coaching:own_scores")
    if user.is_annotator:
        return redirect("tags:workbench")
    if user.is_admin:
        return redirect("accounts:people")
    return render(request, "accounts/no_role.html")


@require_POST
def masking(request: Request) -> HttpResponse:
    """What would be masked in a text that is being typed. With `lines`, each is a text itself."""
    typed = request.POST.get("text", "")[:LONGEST_CHECKED]
    texts = typed.splitlines() if "lines" in request.GET else [typed]
    return JsonResponse({"warning": masking_warning(typed, " ".join(map(masked, texts)))})


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Say why Django refused a request before any view could read it."""
    reason = _reason_for(exception)
    if request.path_info.startswith(API_PREFIX):
        return JsonResponse({"detail": reason}, status=400)
    # Without the request, whose host or body may be what cannot be read.
    page = render(None, "400.html", {"reason": reason}, status=400)
    # For `sending.js`, which shows a notice in place of the page.
    page["Reason"] = reason
    return page


def _reason_for(error: Exception) -> str:
    match error:
        case TooManyFilesSent():
            most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
            return f"More than {most:,} files were sent at once. Send them in smaller groups."
        case TooManyFieldsSent():
            most = settings.DATA_UPLOAD_MAX_NUMBER_FIELDS
            return f"More than {most:,} values were sent at once. Send fewer at a time."
        case RequestDataTooBig():
            return (
                f"The request holds more than {settings.DATA_UPLOAD_MAX_MEMORY_SIZE / 2**20:g} MB"
                " apart from its files. Send less at a time, and a transcript as a file."
            )
        case MultiPartParserError():
            return "The upload was cut off or is damaged. Send it again."
        case DisallowedHost():
            return "CallQA does not answer at this address. An admin can set it in CALLQA_URL."
        case BadRequest():
            return str(error)
    return "The request could not be read."
