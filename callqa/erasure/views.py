"""Both pages first show what would go, and act only on a second form that confirms it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from callqa.accounts.access import Request, for_roles
from callqa.erasure import erasing
from callqa.erasure.forms import ConfirmationForm, RetentionForm, SubjectForm
from callqa.erasure.losses import losses_with
from callqa.erasure.models import Retention
from callqa.erasure.retention import preview, set_retention
from callqa.web.forms import shown_on
from callqa.web.seen import locked_for_saving

MOST_LISTED = 20


@for_roles("admin")
def retention(request: Request) -> HttpResponse:
    with locked_for_saving(request, Retention):
        form = RetentionForm(request.POST or None, instance=Retention.current())
        if form.is_valid() and "confirmed" in request.POST:
            set_retention(form.instance, request.user)
            messages.success(request, f"From now on {form.instance}.")
            return redirect("erasure:retention")
    context: dict[str, object] = {"form": form, "in_force": Retention.current()}
    if form.is_valid():
        context["preview"] = preview(form.instance)
    return render(request, "erasure/retention.html", context)


@for_roles("admin")
def erase(request: Request) -> HttpResponse:
    """Find a subject's calls, show what would be lost, and erase them once that is confirmed.

    A phone number is posted, so that it reaches no address bar, history or access log.
    """
    form, confirmation = SubjectForm(request.POST or None), ConfirmationForm(request.POST)
    context: dict[str, object] = {"form": form}
    if form.is_valid():
        with shown_on(form):
            erasing.require_imports_ended()
    if form.is_valid():
        if confirmation.is_valid():
            with shown_on(form):
                count = confirmation.cleaned_data["calls"]
                erasing.erase(form.subject, count, request.user)
                what = f"{count:,} call{pluralize(count)}" if count else "the call records"
                messages.success(request, f"Erased {what}.")
                return redirect("erasure:erase")
        calls = form.subject.calls
        context |= {
            "losses": losses_with(calls),
            "records": form.subject.records.count(),
            "calls": calls.select_related("agent").order_by("-pk")[:MOST_LISTED],
        }
    return render(request, "erasure/erase.html", context)
