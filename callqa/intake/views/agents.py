from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from callqa.accounts.access import Request
from callqa.calls.models import Call
from callqa.intake.agents import assign_label, unknown_labels
from callqa.intake.forms import AssignmentForm
from callqa.jobs.models import Job

UNLABELLED_SHOWN = 20


def unknown_agents(request: Request) -> HttpResponse:
    user = request.user
    # These calls have no team yet, so they are not for one team's supervisor to hand out.
    if not (user.is_admin or (user.is_supervisor and user.supervises_all)):
        raise PermissionDenied
    form = AssignmentForm(request.POST or None)
    if form.is_valid():
        label, agent = form.cleaned_data["label"], form.cleaned_data["agent"]
        assign_label(label, agent, user)
        messages.success(request, f"Calls labelled {label} go to {agent}, now and in future.")
        return redirect("intake:unknown_agents")
    page = Paginator(unknown_labels(), 25).get_page(request.GET.get("page"))
    assigning = Job.objects.unfinished().filter(name="intake.match_agents")
    unlabelled = Call.objects.visible_to(user).filter(agent=None, agent_label="")
    context = {
        "form": form,
        "page": page,
        "agents": list(form.fields["agent"].queryset),  # type: ignore[attr-defined]
        "assigning": {job.arguments.get("label") for job in assigning} - {None},
        "unlabelled": unlabelled.order_by("-pk")[:UNLABELLED_SHOWN],
    }
    return render(request, "intake/unknown_agents.html", context)
