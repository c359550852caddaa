from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request
from callqa.free_text import masked, masking_warning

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
