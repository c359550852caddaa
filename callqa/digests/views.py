from datetime import date, timedelta

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.digests import sending
from callqa.digests.watching import set_watch
from callqa.digests.week import WEEK, Week
from callqa.reports.views import usable_filter
from callqa.web.middleware import back

EARLIEST = date(1971, 1, 4)


@for_roles("supervisor")
def week(request: Request) -> HttpResponse:
    latest = sending.last_full_week()
    try:
        day = date.fromisoformat(request.GET.get("week") or str(latest))
    except ValueError:
        raise Http404 from None
    monday = min(max(day - timedelta(days=day.weekday()), EARLIEST), latest)
    # So that the page and the e-mail are about the same calls.
    with timezone.override(timezone.get_default_timezone()):
        context = {
            "week": Week(request.user, monday),
            "earlier": monday - WEEK,
            "later": monday + WEEK if monday < latest else None,
            "is_wanted": sending.wants_digest(request.user),
        }
        return render(request, "digests/week.html", context)


@require_POST
@for_roles("supervisor")
def choose(request: Request) -> HttpResponse:
    is_wanted = request.POST.get("wanted") == "yes"
    sending.choose_digest(request.user, is_wanted=is_wanted)
    outcome = "You get the digest every Monday." if is_wanted else "You no longer get the digest."
    messages.success(request, outcome)
    return back(request)


@require_POST
def watch(request: Request, pk: int) -> HttpResponse:
    saved, is_wanted = usable_filter(request, pk), request.POST.get("wanted") == "yes"
    set_watch(saved, request.user, is_wanted=is_wanted)
    told = "will be told of" if is_wanted else "will no longer be told of"
    messages.success(request, f'You {told} new calls that match "{saved}".')
    return back(request)
