from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import F
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request
from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.intake.agents import agents_without_team, assign_label, undo_label, unknown_labels
from callqa.intake.forms import AssignmentForm
from callqa.intake.models import AgentLabel
from callqa.jobs.models import Job

UNLABELLED_SHOWN = 20


def _require_every_team(user: User) -> None:
    # These calls have no team yet, so they are not for one team's supervisor to hand out.
    if not (user.is_admin or (user.is_supervisor and user.supervises_all)):
        raise PermissionDenied


def unknown_agents(request: Request) -> HttpResponse:
    _require_every_team(user := request.user)
    form = AssignmentForm(request.POST or None)
    if form.is_valid():
        label, agent = form.cleaned_data["label"], form.cleaned_data["agent"]
        assign_label(label, agent, user)
        outcome = f"go to {agent}" if agent else "no longer wait for a person of that name"
        messages.success(request, f"Calls labelled {label} {outcome}.")
        return redirect("intake:unknown_agents")
    page = Paginator(unknown_labels(), 25).get_page(request.GET.get("page"))
    assigning = Job.objects.unfinished().filter(name="intake.match_agents")
    unlabelled = Call.objects.visible_to(user).filter(agent=None, agent_label="", is_bot=False)
    context = {
        "form": form,
        "page": page,
        "agents": list(form.fields["agent"].queryset),  # type: ignore[attr-defined]
        "assigning": {job.arguments.get("label") for job in assigning} - {None},
        "unlabelled": unlabelled.order_by("-pk")[:UNLABELLED_SHOWN],
        "teamless": agents_without_team(),
    }
    return render(request, "intake/unknown_agents.html", context)


def labels(request: Request) -> HttpResponse:
    _require_every_team(request.user)
    periods = AgentLabel.objects.select_related("agent", "chosen_by")
    in_order = periods.order_by(Lower("label"), F("since").asc(nulls_first=True), "pk")
    page = Paginator(in_order, 100).get_page(request.GET.get("page"))
    return render(request, "intake/labels.html", {"page": page})


@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    _require_every_team(request.user)
    period = get_object_or_404(AgentLabel, pk=pk)
    undo_label(period, request.user)
    messages.success(request, f"Undid {period}.")
    return redirect("intake:labels")
