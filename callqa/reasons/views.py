from datetime import timedelta

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.reasons import changes
from callqa.reasons.following import FEWEST_CALLS
from callqa.reasons.forms import CorrectionForm, MergeForm, NameForm, SeenForm
from callqa.reasons.models import CallReason, Reason
from callqa.refusal import Refusal
from callqa.reports.forms import DEFAULT_DAYS
from callqa.reports.reasons import calls_by_reason
from callqa.reports.selection import Selection
from callqa.reports.tallies import Tally
from callqa.reviews.views.reviewing import reviewable
from callqa.summaries.corrections import is_hidden_from
from callqa.web.middleware import back


@for_roles("admin")
def reasons(request: Request, pk: int | None = None) -> HttpResponse:
    today = timezone.localdate()
    month = Selection(since=today - timedelta(days=DEFAULT_DAYS - 1), until=today)
    calls = calls_by_reason(Tally(request.user, month, is_totals=True))
    context = {
        "rows": [(each, calls[each.pk]) for each in Reason.objects.select_related("merged_into")],
        "chosen": None if pk is None else _live(pk),
        "days": DEFAULT_DAYS,
        "fewest_calls": FEWEST_CALLS,
    }
    return render(request, "reasons/reasons.html", context)


def _live(pk: int) -> Reason:
    return get_object_or_404(Reason.objects.live(), pk=pk)


@require_POST
@for_roles("admin")
def rename(request: Request, pk: int) -> HttpResponse:
    reason = _live(pk)
    changes.rename(reason, by=request.user, **NameForm(request.POST).values())
    messages.success(request, f'The reason is now called "{reason}".')
    return redirect("reasons:reasons")


@require_POST
@for_roles("admin")
def merge(request: Request, pk: int) -> HttpResponse:
    reason, into = _live(pk), MergeForm(request.POST).values()["into"]
    changes.merge(reason, into, request.user)
    messages.success(request, f'The calls of "{reason}" are being moved to "{into}".')
    return redirect("reasons:reasons")


@require_POST
@for_roles("admin")
def split(request: Request, pk: int) -> HttpResponse:
    reason = _live(pk)
    changes.request_split(reason, request.user, **SeenForm(request.POST).values())
    messages.success(request, f'"{reason}" is being split in two.')
    return redirect("reasons:reasons")


def correct(request: Request, pk: int) -> HttpResponse:
    """The dialog in which a supervisor corrects the reason for a call."""
    call = reviewable(request, pk)
    if is_hidden_from(request.user, call):
        raise Refusal("You see the reason once you have submitted your blind review.")
    if request.method == "POST":
        changes.correct_reason(call, by=request.user, **CorrectionForm(request.POST).values())
        return back(request)
    row = CallReason.objects.filter(call=call).first()
    shown = {"reason": row and row.reason_id, "seen": changes.correction_version(row)}
    return render(request, "reasons/correct.html", {"form": CorrectionForm(initial=shown)})
