"""The review page's dialogs. Each asks for a reason, which goes into the call's history."""

from collections.abc import Callable
from dataclasses import dataclass

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from callqa.accounts.access import Request
from callqa.calls.models import Call
from callqa.reviews import corrections, forms, holds, reviewing
from callqa.reviews.as_seen import result_as_seen
from callqa.reviews.views.reviewing import reviewable
from callqa.web.forms import shown_on
from callqa.web.middleware import back


@dataclass(frozen=True)
class Action:
    title: str
    effect: str
    do: Callable[..., object]
    form: type[forms.ActionForm] = forms.ReasonForm


ACTIONS = {
    "agent": Action(
        "Change the agent",
        "The call and its score move to that agent and their team.",
        corrections.change_agent,
        forms.ChangeAgentForm,
    ),
    "hand-over": Action(
        "Hand over",
        "The call waits for them for three days, with the answers given so far.",
        holds.hand_over,
        forms.HandOverForm,
    ),
    "not-scorable": Action(
        "Mark as not scorable",
        "For a wrong number, a test call or unusable audio. It leaves the lists and the averages.",
        corrections.mark_not_scorable,
    ),
    "scorable": Action(
        "Score this call again", "It returns to the lists.", corrections.mark_scorable
    ),
    "reopen": Action(
        "Reopen the review",
        "You continue from its answers. The submitted score stays in the history.",
        reviewing.reopen_review,
    ),
    "void": Action(
        "Void the review",
        "It stops counting for the agent and for training, and the call can be reviewed afresh.",
        reviewing.void_review,
    ),
}


def action(request: Request, pk: int, name: str) -> HttpResponse:
    call = reviewable(request, pk)
    if (chosen := ACTIONS.get(name)) is None:
        raise Http404
    form = chosen.form(request.POST if request.method == "POST" else None)
    # It passes from the page, through the dialog, to the change.
    seen = (request.POST or request.GET).get("seen")
    if isinstance(form, forms.HandOverForm):
        form.offer_reviewers_of(call)
    if form.is_valid():
        with result_as_seen(call, seen), shown_on(form):
            chosen.do(call, by=request.user, **form.cleaned_data)
            still_theirs = Call.objects.reviewable_by(request.user).filter(pk=pk).exists()
            return back(request) if still_theirs else redirect("reviews:queue")
    return render(request, "reviews/action.html", {"action": chosen, "form": form, "seen": seen})
