"""The annotator's pages. They reach a call only through an offer that was dealt to them."""

from functools import lru_cache

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString
from django.views.decorators.http import require_POST

from callqa.accounts import audit
from callqa.accounts.access import Request, for_roles
from callqa.calls.models import Utterance
from callqa.jobs.models import Job
from callqa.rubrics.scopes import all_rubrics
from callqa.tags import dealing
from callqa.tags.excerpts import clip_of, excerpts_of
from callqa.tags.forms import posted_label
from callqa.tags.models import Offer
from callqa.tags.palette import groups_of, labellable, on_offer, palette_for
from callqa.tags.progress import progress_by_tag
from ml.patterns.tags import Tag


@for_roles("annotator")
def workbench(request: Request) -> HttpResponse:
    tags = all_rubrics().tags
    return render(request, "tags/workbench.html", {"groups": groups_of(tags, labellable(tags))})


@for_roles("annotator")
def progress(request: Request) -> HttpResponse:
    tags = all_rubrics().tags
    by_tag = progress_by_tag(tags)
    groups = groups_of(tags, labellable(tags)).items()
    context = {"groups": {title: [by_tag[tag.key] for tag in group] for title, group in groups}}
    return render(request, "tags/progress.html", context)


@require_POST
@for_roles("annotator")
def deal(request: Request) -> HttpResponse:
    return _hand(request)


@require_POST
@for_roles("annotator")
def answer(request: Request, pk: int) -> HttpResponse:
    offer, tags = _offer(request, pk), all_rubrics().tags
    offered = on_offer(tags, offer.utterance.speaker)
    dealing.answer(offer, request.user, *posted_label(request.POST, offered))
    return _hand(request, tags)


@require_POST
@for_roles("annotator")
def skip(request: Request, pk: int) -> HttpResponse:
    dealing.skip(_offer(request, pk), request.user)
    return _hand(request)


@require_POST
@for_roles("annotator")
def undo(request: Request, pk: int) -> HttpResponse:
    dealing.undo(_offer(request, pk), request.user)
    return _hand(request)


@for_roles("annotator")
def clip(request: Request, pk: int) -> HttpResponse:
    offer = _offer(request, pk)
    if offer.state != Offer.State.OPEN:
        raise Http404
    return send_clip(request, offer.utterance)


def send_clip(request: Request, utterance: Utterance) -> HttpResponse:
    if (sound := clip_of(utterance)) is None:
        raise Http404
    audit.record_listening(request.user, utterance.call_id, "A sentence to label")
    return HttpResponse(sound, "audio/wav")


def _offer(request: Request, pk: int) -> Offer:
    offers = Offer.objects.dealt_to(request.user).select_related("utterance__call__agent")
    return get_object_or_404(offers, pk=pk)


@lru_cache(maxsize=8)
def _palette(tags: tuple[Tag, ...], speaker: str) -> SafeString:
    """Most of a card, and the same on every card of a speaker."""
    return render_to_string("tags/palette.html", {"palette": palette_for(tags, speaker)})


def _hand(request: Request, tags: tuple[Tag, ...] = ()) -> HttpResponse:
    """The ids of the offers in the hand, and a card for each that the page does not have."""
    hand, tags = dealing.deal(request.user), tags or all_rubrics().tags
    new = [offer for offer in hand if str(offer.pk) not in request.POST.getlist("have")]
    cards = [
        (offer, excerpt, _palette(tags, excerpt.line.speaker))
        for offer, excerpt in zip(new, excerpts_of([o.utterance for o in new]), strict=True)
    ]
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    filling = None if hand else Job.objects.unfinished().filter(name="tags.fill_pool").first()
    reply = {
        "hand": [str(offer.pk) for offer in hand],
        "cards": render_to_string("tags/cards.html", {"cards": cards}),
        "today": request.user.labels.given_by(request.user).filter(at__gte=midnight).count(),
        "filling": filling and filling.progress,
    }
    return JsonResponse(reply)
