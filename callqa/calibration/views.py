from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request, for_roles
from callqa.calibration import rounds
from callqa.calibration.forms import RoundForm
from callqa.calibration.models import Round, Scorecard
from callqa.calibration.results import Results
from callqa.calls.files import peaks_of
from callqa.calls.models import Call
from callqa.calls.views import send_ranges, send_recording
from callqa.reviews.forms import AnswerForm, ShownForm
from callqa.reviews.sheet import Sheet
from callqa.web.forms import shown_on


@for_roles("supervisor")
def listed(request: Request) -> HttpResponse:
    form = RoundForm(request.user, request.POST or None)
    if form.is_valid():
        title, scorers, reference, count, named = form.cleaned_data.values()
        calls = named or rounds.varied_calls(request.user, [*scorers, reference], count)
        with shown_on(form):
            return redirect(rounds.start_round(request.user, title, scorers, reference, calls))
    theirs = Round.objects.visible_to(request.user).select_related("owner")
    counted = theirs.with_left_for(request.user).annotate(size=Count("items")).order_by("-pk")
    page = Paginator(counted, 30).get_page(request.GET.get("page"))
    return render(request, "calibration/rounds.html", {"form": form, "page": page})


def round_page(request: Request, pk: int) -> HttpResponse:
    shown = get_object_or_404(Round.objects.visible_to(request.user), pk=pk)
    if shown.closed_at:
        theirs = Call.objects.reviewable_by(request.user).filter(pk__in=shown.items.values("call"))
        result = {"round": shown, "results": Results(shown), "theirs": set(theirs)}
        return render(request, "calibration/result.html", result)
    cards = shown.scorecards
    progress = cards.values("scorer", "scorer__name").annotate(
        done=Count("pk", filter=Q(is_submitted=True)), total=Count("pk")
    )
    context = {
        "round": shown,
        "progress": progress.order_by("scorer__name"),
        "next": cards.to_do(request.user).first(),
        "has_scored": cards.filter(scorer=request.user, is_submitted=True).exists(),
    }
    return render(request, "calibration/round.html", context)


@require_POST
def close(request: Request, pk: int) -> HttpResponse:
    owned = get_object_or_404(Round.objects.visible_to(request.user), pk=pk, owner=request.user)
    rounds.close(owned)
    if not owned.pk:
        messages.info(request, f'The round "{owned}" is called off, and its scorers are told.')
    return redirect(owned if owned.pk else "calibration:rounds")


def _card(request: Request, pk: int) -> Scorecard:
    cards = Scorecard.objects.to_do(request.user).select_related("item__call", "item__version")
    return get_object_or_404(cards, pk=pk)


def _form_context(card: Scorecard) -> dict[str, object]:
    sheet = Sheet(card.item.version.rubric, card.answers)
    return {"call": card.item.call, "sheet": sheet, "can_edit": True}


def scorecard(request: Request, pk: int) -> HttpResponse:
    # The browser's Back button leads here after a card is submitted.
    theirs = Round.objects.visible_to(request.user)
    scored = request.user.scorecards.filter(pk=pk, is_submitted=True).values("item__round")
    if its_round := theirs.filter(pk__in=scored).first():
        messages.info(request, "You have submitted that call, so its answers cannot change.")
        return redirect(its_round)
    card = _card(request, pk)
    context = _form_context(card) | {
        "card": card,
        "left": card.item.round.scorecards.to_do(request.user).count(),
        "lines": [(line, ()) for line in card.item.call.utterances.defer("words")],
        "answer_url": reverse("calibration:answer", args=[pk]),
        "audio_url": reverse("calibration:sound", args=[pk, "audio"]),
        "peaks_url": reverse("calibration:sound", args=[pk, "peaks"]),
    }
    return render(request, "calibration/scorecard.html", context)


def sound(request: Request, pk: int, part: str) -> HttpResponseBase:
    call = _card(request, pk).item.call
    if not call.is_playable:
        raise Http404
    if part == "peaks":
        return send_ranges(request, peaks_of(call), "application/json")
    return send_recording(request, request.user, call)


@require_POST
def answer(request: Request, pk: int) -> HttpResponse:
    card = _card(request, pk)
    rounds.save_answer(card, **AnswerForm(request.POST).values())
    return render(request, "reviews/form_changes.html", _form_context(card))


@require_POST
def submit(request: Request, pk: int) -> HttpResponse:
    card = _card(request, pk)
    rounds.submit(card, **ShownForm(request.POST).values())
    return redirect(card.item.round.scorecards.to_do(request.user).first() or card.item.round)
