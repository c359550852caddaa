"""The review page, which is also where an agent reads the result."""

from collections import defaultdict
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.access import Request
from callqa.accounts.models import User
from callqa.calibration.models import Scorecard
from callqa.calls.models import Call, Utterance
from callqa.reviews.alerts import raises_alert
from callqa.reviews.as_seen import result_version, speakers_version
from callqa.reviews.disputes import last_day_to_dispute
from callqa.reviews.models import Dispute, Prefill, Review, ReviewQuerySet, blind_calls_of
from callqa.reviews.queue import waiting_for
from callqa.reviews.sheet import CallSheet
from callqa.web.middleware import back
from ml.dialogue import Dialogue, Speaker
from ml.dialogue import Utterance as Line
from ml.speech.notes import notes_on


def call(request: Request, pk: int) -> HttpResponse:
    user = request.user
    shown = get_object_or_404(Call.objects.visible_to(user).select_related("agent", "team"), pk=pk)
    # Whoever has yet to score this call in a calibration round must not see the machine's form.
    if pk in blind_calls_of(user) and (
        card := Scorecard.objects.to_do(user).filter(item__call=shown).first()
    ):
        return redirect(card)
    is_supervisor = Call.objects.reviewable_by(user).filter(pk=pk).exists()
    reviews = shown.reviews.visible_to(user).live()
    review = reviews.select_related("prefill__version", "reviewer").first()
    prefill = review.prefill if review else shown.prefills.filter(is_current=True).first()
    if prefill is None:
        return render(request, "reviews/not_ready.html", {"call": shown})

    prefill.call = shown
    utterances = list(shown.utterances.defer("words"))
    is_free = review.is_draft and not review.is_held if review else not prefill.awaits_bots_rubric
    is_mine = review is not None and review.is_draft and review.reviewer == user
    if review and review.is_draft and not is_mine:
        # The form as it would be if they took it over. This is never saved.
        review.is_blind = False
    disputes, is_against_user = _disputes(shown, user)
    is_impartial = is_supervisor and not is_against_user
    last_day = None if is_supervisor or shown.not_scorable else last_day_to_dispute(shown, review)
    can_edit = is_impartial and not shown.not_scorable and (is_free or is_mine)
    by_id = {utterance.pk: utterance for utterance in utterances}
    sheet = CallSheet(prefill, review, by_id, disputes, is_editable=can_edit)
    tags = {} if sheet.is_blind else _tags_by_utterance(prefill, with_alerts=is_supervisor)
    context: dict[str, Any] = {
        "call": shown,
        "review": review,
        "sheet": sheet,
        "lines": [(utterance, tags.get(utterance.pk, ())) for utterance in utterances],
        "speakers_unknown": any(u.speaker == Speaker.UNKNOWN for u in utterances),
        "hearing_notes": _hearing_notes(shown, utterances),
        "comments": review.comments.select_related("author") if review else (),
        "is_supervisor": is_supervisor,
        "is_impartial": is_impartial,
        "can_edit": can_edit,
        "seen": result_version(shown, review),
        "answers_seen": result_version(shown, review, prefill),
        "speakers_seen": speakers_version(utterances),
        "is_mine": is_mine,
        "can_dispute": last_day is not None and timezone.now() <= last_day,
        "last_day_to_dispute": last_day,
        "answer_url": reverse("reviews:answer", args=[pk]),
        "audio_url": reverse("calls:audio", args=[pk]),
        "peaks_url": reverse("calls:peaks", args=[pk]),
        "dealt_left": waiting_for(user).count() if is_mine else 0,
        "history": shown.history.select_related("actor") if is_supervisor else (),
        "earlier": _earlier_reviews(shown) if is_supervisor and not sheet.is_blind else (),
    }
    return render(request, "reviews/call.html", context)


def _disputes(call: Call, user: User) -> tuple[list[Dispute], bool]:
    """Those that the person may see, and whether any is against them. Few calls have any."""
    if not call.disputes.exists():
        return [], False
    seen = call.disputes.visible_to(user).select_related("agent", "review", "version", "decided_by")
    return list(seen), call.disputes.against(user).exists()


def _tags_by_utterance(prefill: Prefill, *, with_alerts: bool) -> dict[int, list[str]]:
    rubric = prefill.version.rubric
    parents = {tag.parent for tag in rubric.tags}
    shown = (tag for tag in rubric.tags if with_alerts or not raises_alert(tag))
    titles = {tag.key: tag.title for tag in shown if tag.key not in parents}
    found: dict[int, list[str]] = defaultdict(list)
    for key, _, stored_spans in prefill.hits:
        if key in titles and stored_spans and titles[key] not in found[stored_spans[0][0]]:
            found[stored_spans[0][0]].append(titles[key])
    return found


def _hearing_notes(call: Call, rows: list[Utterance]) -> list[str]:
    # Not `dialogue_of`, which would load every line's words.
    lines = (Line(Speaker(r.speaker), r.text, r.start, r.end, voice=r.voice) for r in rows)
    return notes_on(Dialogue(tuple(lines)), call.agent_channel)


def _earlier_reviews(call: Call) -> ReviewQuerySet:
    withdrawn = call.reviews.filter(state__in=[Review.State.REOPENED, Review.State.VOID])
    return withdrawn.select_related("reviewer").order_by("pk")


def refresh_when_ready(request: Request, pk: int) -> HttpResponse:
    """Polled while a call is being transcribed or assessed."""
    polled = get_object_or_404(Call.objects.visible_to(request.user), pk=pk)
    return HttpResponse(status=204) if polled.is_busy else back(request)
