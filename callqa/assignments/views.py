from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, Prefetch, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.assignments.assigning import delete_assignment, save_assignment
from callqa.assignments.forms import AssignmentForm
from callqa.assignments.models import Assignment, Share
from callqa.assignments.shares import deal_share, describer
from callqa.refusal import Refusal
from callqa.reviews.forms import DealForm
from callqa.reviews.views.lists import go_to_next
from callqa.web.forms import shown_on
from callqa.web.seen import locked_for_saving

ASSIGNMENTS_A_PAGE = 10
SHARES_A_PAGE = 50


@for_roles("supervisor")
def listed(request: Request) -> HttpResponse:
    current = Share.objects.filter(Q(due=F("assignment__due")) | Q(state=Share.State.OPEN))
    theirs = Assignment.objects.visible_to(request.user).select_related("owner")
    theirs = theirs.prefetch_related("teams", Prefetch("shares", current.with_progress()))
    page = Paginator(theirs, ASSIGNMENTS_A_PAGE).get_page(request.GET.get("page"))
    describe = describer()
    context = {"page": page, "rows": [(each, describe(each)) for each in page]}
    return render(request, "assignments/list.html", context)


def assignment(request: Request, pk: int) -> HttpResponse:
    shown = get_object_or_404(Assignment.objects.visible_to(request.user), pk=pk)
    shares = shown.shares.with_progress().order_by("-due", "reviewer__name")
    context = {
        "assignment": shown,
        "calls": describer()(shown),
        "page": Paginator(shares, SHARES_A_PAGE).get_page(request.GET.get("page")),
        "can_change": Assignment.objects.managed_by(request.user).filter(pk=pk).exists(),
    }
    return render(request, "assignments/assignment.html", context)


@for_roles("supervisor")
def edit(request: Request, pk: int | None = None) -> HttpResponse:
    managed = Assignment.objects.managed_by(request.user)
    with locked_for_saving(request, Assignment, pk):
        edited = Assignment() if pk is None else get_object_or_404(managed, pk=pk)
        form = AssignmentForm(request.user, edited, request.POST or None)
        if form.is_valid():
            with shown_on(form):
                return redirect(save_assignment(edited, request.user, **form.terms()))
    return render(request, "assignments/form.html", {"form": form, "assignment": edited})


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    managed = Assignment.objects.managed_by(request.user)
    delete_assignment(get_object_or_404(managed, pk=pk), request.user)
    messages.success(request, "The assignment is deleted. Its reviews stay.")
    return redirect("assignments:list")


@require_POST
@for_roles("supervisor")
def deal(request: Request, pk: int) -> HttpResponse:
    share = get_object_or_404(request.user.shares, pk=pk)
    minutes = DealForm(request.POST).values()["minutes"]
    if not (dealt := deal_share(share, minutes)):
        raise Refusal(
            f"No open call of this assignment fits into {minutes} minutes."
            " Try more minutes, or come back when new calls are in."
        )
    messages.success(request, f"Dealt {len(dealt)} call{pluralize(dealt)} of your assignment.")
    return go_to_next(request)
