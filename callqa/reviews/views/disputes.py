from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.calls.models import Call, supervised_by
from callqa.reviews import disputes
from callqa.reviews.as_seen import result_as_seen
from callqa.reviews.forms import AcknowledgeForm, ContestForm, DecisionForm
from callqa.reviews.models import Dispute, blind_calls_of, of_call
from callqa.web.middleware import back


def _own(request: Request, pk: int) -> Call:
    return get_object_or_404(Call.objects.visible_to(request.user), pk=pk, agent=request.user)


@require_POST
def acknowledge(request: Request, pk: int) -> HttpResponse:
    call = _own(request, pk)
    with result_as_seen(call, request.POST.get("seen")):
        disputes.acknowledge(call, request.user, **AcknowledgeForm(request.POST).values())
    return back(request)


@require_POST
def contest(request: Request, pk: int) -> HttpResponse:
    call = _own(request, pk)
    with result_as_seen(call, request.POST.get("seen"), or_automatic=True):
        disputes.contest(call, request.user, **ContestForm(request.POST).values())
    return back(request)


@require_POST
def decide(request: Request, pk: int) -> HttpResponse:
    dispute = get_object_or_404(Dispute.objects.reviewable_by(request.user), pk=pk)
    with result_as_seen(dispute.call, request.POST.get("seen")):
        disputes.decide(dispute, request.user, **DecisionForm(request.POST).values())
    return back(request)


@for_roles("supervisor")
def listed(request: Request) -> HttpResponse:
    found = Dispute.objects.reviewable_by(request.user)
    is_decided = request.GET.get("show") == "decided"
    found = found.exclude(decided_at=None).order_by("-decided_at") if is_decided else found.open()
    rows = found.select_related("call", "agent", "review__reviewer", "decided_by")
    page = Paginator(rows.prefetch_related("version"), 50).get_page(request.GET.get("page"))
    theirs = Dispute.objects.open().filter(of_call(supervised_by(request.user)))
    waiting = theirs.filter(call__in=blind_calls_of(request.user)).count()
    context = {"page": page, "is_decided": is_decided, "waiting": waiting}
    return render(request, "reviews/disputes.html", context)
