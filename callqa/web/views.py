from django.http import HttpResponse
from django.shortcuts import redirect, render

from callqa.accounts.access import Request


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
