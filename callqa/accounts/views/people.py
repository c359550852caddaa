from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, ProtectedError, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST

from callqa.accounts import audit, single_sign_on, two_step
from callqa.accounts.access import Request, for_roles
from callqa.accounts.forms import CentreForm, FirstAdminForm, PersonForm, TeamForm
from callqa.accounts.links import password_link, password_path
from callqa.accounts.models import Centre, Team, User
from callqa.accounts.setup import first_admin_token
from callqa.intake.agents import follow_person, labels_of
from callqa.jobs.queue import enqueue
from callqa.refusal import Refusal
from callqa.web.seen import locked_for_saving


@login_not_required
@transaction.atomic
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    expected = first_admin_token()
    if not (expected and constant_time_compare(token, expected)):
        raise Http404
    form = FirstAdminForm(request.POST or None)
    if form.is_valid():
        login(request, form.save())
        audit.record_access(form.instance, form.instance)
        return redirect("home")
    return render(request, "accounts/first_admin.html", {"form": form})


@for_roles("admin")
def people(request: Request) -> HttpResponse:
    found = User.objects.select_related("team").prefetch_related("supervised_teams")
    if words := request.GET.get("q", "").strip():
        found = found.filter(
            Q(name__icontains=words) | Q(username__icontains=words) | Q(phone_id=words)
        )
    page = Paginator(found, 100).get_page(request.GET.get("page"))
    return render(request, "accounts/people.html", {"page": page, "words": words})


@for_roles("admin")
def person(request: Request, pk: int | None = None) -> HttpResponse:
    # One lock for all people, so the last two admins cannot each take the role from the other.
    with locked_for_saving(request, User, pk):
        edited = get_object_or_404(User, pk=pk) if pk else User(is_agent=True)
        before, labels = audit.access_of(edited), labels_of(edited)
        form = PersonForm(request.POST or None, instance=edited)
        if form.is_valid():
            with transaction.atomic():
                audit.record_access(request.user, form.save(), before)
                follow_person(edited, labels, form.cleaned_data["id_since"])
                enqueue("reviews.tell_deciders")
            messages.success(request, f"Saved {edited}.")
            if edited.username and not edited.password:
                return redirect("accounts:person", edited.pk)
            return redirect("accounts:people")
    context: dict[str, object] = {"form": form, "person": edited}
    if pk:
        context["labels"] = edited.agent_labels.order_by("label", "pk")
        context["has_device"] = two_step.has_device(edited)
        context["is_linked"] = single_sign_on.is_linked(edited)
    if pk and edited.username and edited.is_active and not form.is_bound:
        # With no public address set, the one in this admin's own browser is the best there is.
        context["invitation"] = (
            password_link(edited)
            if settings.HAS_PUBLIC_URL
            else request.build_absolute_uri(password_path(edited))
        )
    return render(request, "accounts/person.html", context)


@require_POST
@for_roles("admin")
def reset_device(request: Request, pk: int) -> HttpResponse:
    owner = get_object_or_404(User, pk=pk)
    two_step.reset_device(owner, request.user)
    messages.success(request, f"Reset two-step sign-in for {owner}.")
    return redirect("accounts:person", pk)


@require_POST
@for_roles("admin")
def unlink_sign_on(request: Request, pk: int) -> HttpResponse:
    owner = get_object_or_404(User, pk=pk)
    single_sign_on.unlink(owner)
    audit.record(request.user, audit.Action.ACCESS, f"{owner}: unlinked from single sign-on")
    messages.success(request, f"Unlinked {owner} from single sign-on.")
    return redirect("accounts:person", pk)


@for_roles("admin")
def teams(request: Request, pk: int | None = None) -> HttpResponse:
    with locked_for_saving(request, Team, pk):
        edited = get_object_or_404(Team, pk=pk) if pk else Team()
        form = TeamForm(request.POST or None, instance=edited)
        if form.is_valid():
            messages.success(request, f"Saved {form.save()}.")
            return redirect("accounts:teams")
    listed = Team.objects.annotate(size=Count("members")).prefetch_related("supervisors")
    return render(request, "accounts/teams.html", {"form": form, "teams": listed.order_by("name")})


@require_POST
@for_roles("admin")
@transaction.atomic
def delete_team(request: Request, pk: int) -> HttpResponse:
    team = get_object_or_404(Team, pk=pk)
    before = {supervisor: audit.access_of(supervisor) for supervisor in team.supervisors.all()}
    try:
        team.delete()
    except ProtectedError:
        raise Refusal(f"{team} still has people or calls, so it can only be renamed.") from None
    audit.record(request.user, audit.Action.ACCESS, f"Deleted the team {team}")
    for supervisor, access in before.items():
        audit.record_access(request.user, supervisor, access)
    messages.success(request, f"Deleted {team}.")
    return redirect("accounts:teams")


@for_roles("admin")
def centre(request: Request) -> HttpResponse:
    with locked_for_saving(request, Centre):
        form = CentreForm(request.POST or None, instance=Centre.current())
        if form.is_valid():
            with transaction.atomic():
                if form.save().requires_two_step and "requires_two_step" in form.changed_data:
                    two_step.sign_out_those_without_a_device()
                for name in form.changed_data:
                    change = f"{form[name].label}: {form.cleaned_data[name]}"
                    audit.record(request.user, audit.Action.SETTINGS, change)
            messages.success(request, "Saved the settings.")
            return redirect("accounts:centre")
    return render(request, "accounts/centre.html", {"form": form})
