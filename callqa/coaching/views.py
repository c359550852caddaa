from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.accounts.models import Centre, User
from callqa.coaching import actions
from callqa.coaching.models import Action
from callqa.coaching.scores import DAYS, Scores, summaries
from callqa.reports.rates import before_and_after
from callqa.reports.weaknesses import split, weaknesses
from callqa.reviews.forms import ActionForm
from callqa.web.charts import Chart, unchecked_chart
from callqa.web.forms import shown_on
from callqa.web.middleware import back
from callqa.web.seen import version_of
from callqa.web.widgets import MASKED
from ml.sampling.estimates import MIN_FOR_AVERAGE

MOST_TICKS = 5
ACTIONS_A_PAGE = 10


class CoachingForm(ActionForm):
    criterion = forms.SlugField(max_length=100)
    title = forms.CharField(max_length=200)
    note = forms.CharField(label="Action", max_length=2000)


class NoteForm(forms.Form):
    note = forms.CharField(
        label="Action", max_length=2000, widget=forms.Textarea({"rows": 3, **MASKED})
    )
    seen = forms.CharField(widget=forms.HiddenInput)


def _agent(request: Request, pk: int) -> User:
    return get_object_or_404(
        User.objects.agents_of(request.user).exclude(pk=request.user.pk), pk=pk
    )


@for_roles("supervisor")
def agents(request: Request) -> HttpResponse:
    theirs = User.objects.agents_of(request.user).filter(is_active=True).exclude(pk=request.user.pk)
    page = Paginator(theirs.select_related("team"), 50).get_page(request.GET.get("page"))
    rows = summaries(list(page), request.user)
    return render(request, "coaching/agents.html", {"page": page, "rows": rows, "days": DAYS})


@for_roles("agent")
def own_scores(request: Request) -> HttpResponse:
    return _scores_page(request, request.user)


@for_roles("supervisor")
def scores(request: Request, pk: int) -> HttpResponse:
    return _scores_page(request, _agent(request, pk))


def _scores_page(request: Request, agent: User) -> HttpResponse:
    found = Scores(agent, request.user)
    context = {
        "agent": agent,
        "scores": found,
        "days": DAYS,
        "needed": MIN_FOR_AVERAGE,
        "chart": _trend(found) if found.automatic["calls"] or found.reviews else None,
    }
    return render(request, "coaching/scores.html", context | _actions(request, agent))


def _trend(found: Scores) -> Chart:
    weeks = found.automatic_by_week()
    mondays = [week.date() for week, _ in weeks]
    review_days = [timezone.localdate(review.call.date) for review in found.reviews]
    automatic = {
        "type": "scatter",
        "x": mondays,
        "y": [mean for _, mean in weeks],
        "name": "Automatic, weekly",
        "meta": "muted",
        "line": {"dash": "dot"},
    }
    reviewed = {
        "type": "scatter",
        "x": review_days,
        "y": [review.score for review in found.reviews],
        "customdata": [review.call.get_absolute_url() for review in found.reviews],
        "name": "Reviewed calls",
        "mode": "markers",
        "marker": {"size": 9},
    }
    caption = "Most reviewed calls were picked for looking bad, so they lie below the average."
    axis = {"range": [-4, 104], "hoverformat": ".0f"}
    # Whole days apart, or a short history shows each date twice. Plotly counts in milliseconds.
    days = mondays + review_days
    step = 1 + (max(days) - min(days)).days // MOST_TICKS
    dates = {"tickformat": "%e %b", "dtick": step * 86_400_000}
    return unchecked_chart("Trend", caption, [automatic, reviewed], yaxis=axis, xaxis=dates)


def _actions(request: Request, agent: User) -> dict[str, object]:
    every = agent.coaching.select_related("coach")
    page = Paginator(every, ACTIONS_A_PAGE).get_page(request.GET.get("page"))
    rates = before_and_after(list(page), request.user)
    rows = [(action, *own) for action, own in zip(page, rates, strict=True)]
    return {"page": page, "actions": rows}


@for_roles("supervisor")
def one_to_one(request: Request, pk: int) -> HttpResponse:
    agent = _agent(request, pk)
    shown, others = split(weaknesses(agent, request.user))
    context = {"agent": agent, "weaknesses": shown, "others": others} | _actions(request, agent)
    return render(request, "coaching/one_to_one.html", context)


@require_POST
@for_roles("supervisor")
def record_action(request: Request, pk: int) -> HttpResponse:
    agent = _agent(request, pk)
    actions.record(agent, request.user, **CoachingForm(request.POST).values())
    return back(request)


@for_roles("supervisor")
def edit_action(request: Request, pk: int) -> HttpResponse:
    theirs = User.objects.agents_of(request.user)
    action = get_object_or_404(Action, pk=pk, coach=request.user, agent__in=theirs)
    if "delete" in request.POST:
        actions.delete(action, request.POST.get("seen"))
        return back(request)
    initial = {"note": action.note, "seen": version_of(action.note)}
    form = NoteForm(request.POST or None, initial=initial)
    if form.is_valid():
        with shown_on(form):
            actions.reword(action, **form.cleaned_data)
            return back(request)
    return render(request, "coaching/edit_action.html", {"action": action, "form": form})


def explanation(request: Request) -> HttpResponse:
    return render(request, "coaching/explanation.html", {"centre": Centre.current()})
