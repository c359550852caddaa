from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import date, pluralize
from django.urls import reverse
from django.utils.timezone import localtime
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.calls.models import Call
from callqa.refusal import Refusal
from callqa.reviews import reranking
from callqa.reviews.alerts import by_call
from callqa.reviews.dealing import deal_list, short_of_quota
from callqa.reviews.forms import DealForm, QueueForm, RerankForm
from callqa.reviews.models import Alert, QueueEntry, Reranking, Review
from callqa.reviews.queue import Show, take_next, waiting_for

PAGE_SIZE = 50
SHOWN_OF_A_ROW = (
    *("external_id", "site", "date", "date_is_known", "duration", "state", "held_until", "score"),
    *("is_passed", "has_auto_fail", "reasons", "reranked", "urgency"),
    *("call__is_bot", "agent__name", "team__name", "reviewer__name"),
)


@for_roles("supervisor")
def queue(request: Request) -> HttpResponse:
    form = QueueForm(request.user, request.GET)
    listed = form.queue()
    page = Paginator(range(listed.length), PAGE_SIZE).get_page(request.GET.get("page"))
    # Ids first: sorting whole rows, with their people, takes several times as long.
    ids = listed.ids(page[0], page[-1] + 1) if page else []
    related = QueueEntry.objects.select_related("call", "agent", "team", "reviewer")
    rows = related.only(*SHOWN_OF_A_ROW).in_bulk(ids)
    reviewable = Call.objects.reviewable_by(request.user)
    context = {
        "form": form,
        "queue": listed,
        "lists": Show.choices,
        "page": page,
        "rows": [rows[pk] for pk in ids if pk in rows],
        "alerts": by_call(Alert.objects.filter(call__in=ids)),
        "own": waiting_for(request.user).select_related("call__agent"),
        "short": short_of_quota(request.user),
        "can_undo": request.user.rerankings.exists(),
        "in_work": reviewable.filter(state=Call.State.TRANSCRIBING).count()
        + reviewable.filter(state=Call.State.ASSESSING, queue_entry=None).count(),
    }
    return render(request, "reviews/queue.html", context)


@require_POST
@for_roles("supervisor")
def next_call(request: Request, pk: int | None = None) -> HttpResponse:
    skipped = get_object_or_404(Call.objects.reviewable_by(request.user), pk=pk) if pk else None
    return go_to_next(request, skipped)


def go_to_next(request: Request, skipped: Call | None = None) -> HttpResponse:
    """Redirect to the next call to review by the filters in the URL, keeping those filters."""
    if call := take_next(QueueForm(request.user, request.GET).queue(), skipped):
        return redirect(call.get_absolute_url() + _filters(request))
    return back_to_queue(request, "No call is left to review in this list.")


def back_to_queue(request: Request, why: str) -> HttpResponse:
    messages.info(request, why)
    return redirect(reverse("reviews:queue") + _filters(request))


def _filters(request: Request) -> str:
    return f"?{request.GET.urlencode()}" if request.GET else ""


@require_POST
@for_roles("supervisor")
def deal(request: Request) -> HttpResponse:
    minutes = DealForm(request.POST).values()["minutes"]
    dealt = deal_list(QueueForm(request.user, request.GET).queue(), minutes)
    if not dealt:
        raise Refusal(f"No open call fits into {minutes} minutes.")
    messages.success(request, f"Dealt {len(dealt)} call{pluralize(dealt)} for {minutes} minutes.")
    return go_to_next(request)


@require_POST
def rerank(request: Request, pk: int) -> HttpResponse:
    row = _row(request, pk)
    values = RerankForm(request.POST).values()
    if values["mark"]:
        reranking.mark(row.call, Reranking.Kind(values["mark"]), request.user)
    else:
        reranking.move(row, _row(request, values["past"]), request.user)
    return queue(request)


def _row(request: Request, pk: int) -> QueueEntry:
    # By way of the call, since a huge number overflows a foreign key's lookup on SQLite.
    rows = QueueEntry.objects.reviewable_by(request.user).scorable()
    return get_object_or_404(rows, call=get_object_or_404(Call, pk=pk))


@require_POST
@for_roles("supervisor")
def undo_reranking(request: Request) -> HttpResponse:
    undone = reranking.undo_last(request.user)
    kind, when = undone.get_kind_display().lower(), date(localtime(undone.at), "j M, H:i")
    messages.success(request, f"Undone: {undone.call} was {kind} on {when}.")
    return queue(request)


@for_roles("agent")
def mine(request: Request) -> HttpResponse:
    calls = QueueEntry.objects.visible_to(request.user).filter(agent=request.user).scorable()
    show = asked if (asked := request.GET.get("show")) in ("all", "unread") else "reviewed"
    calls = calls.annotate(is_unread=Exists(Review.objects.unread().filter(call=OuterRef("pk"))))
    if show != "all":
        calls = calls.filter(state=QueueEntry.State.REVIEWED)
    if show == "unread":
        calls = calls.filter(is_unread=True)
    rows = calls.select_related("reviewer").order_by("-date", "pk")
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "reviews/mine.html", {"page": page, "show": show})
