"""What the review page's form, comments and transcript send."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from callqa.accounts.access import Request
from callqa.calls.models import Call
from callqa.free_text import masking_warning
from callqa.reviews import alerts, forms, holds, reviewing, transcript_edits
from callqa.reviews.as_seen import lines_as_seen, speakers_as_seen
from callqa.reviews.models import Review
from callqa.reviews.queue import waiting_for
from callqa.reviews.sheet import CallSheet
from callqa.reviews.views.lists import back_to_queue, go_to_next
from callqa.web.middleware import back
from callqa.web.templatetags.display import whole


def reviewable(request: Request, pk: int) -> Call:
    return get_object_or_404(Call.objects.reviewable_by(request.user), pk=pk)


@require_POST
def hold(request: Request, pk: int) -> HttpResponse:
    holds.open_for_review(reviewable(request, pk), request.user)
    return HttpResponse(status=204)


@require_POST
def discard(request: Request, pk: int) -> HttpResponse:
    messages.success(request, reviewing.discard_draft(reviewable(request, pk), request.user))
    return redirect("reviews:queue")


@require_POST
def answer(request: Request, pk: int) -> HttpResponse:
    call = reviewable(request, pk)
    values = forms.AnswerForm(request.POST).values()
    review = reviewing.save_answer(call, request.user, **values)
    return _form_changes(request, review, values["key"])


@require_POST
def evidence(request: Request, pk: int) -> HttpResponse:
    values = forms.EvidenceForm(reviewable(request, pk), request.POST).values()
    review = reviewing.weigh_evidence(reviewer=request.user, **values)
    return _form_changes(request, review, values["key"])


def _form_changes(request: Request, review: Review, key: str) -> HttpResponse:
    utterances = review.call.utterances.only("call", "position", "text", "start").in_bulk()
    sheet = CallSheet(review.prefill, review, utterances)
    context = {"call": review.call, "sheet": sheet, "changed": key, "can_edit": True}
    return render(request, "reviews/form_changes.html", context)


@require_POST
def comment(request: Request, pk: int) -> HttpResponse:
    call = reviewable(request, pk)
    values = forms.CommentForm(request.POST).values()
    added, is_new = reviewing.add_comment(call, request.user, **values)
    if not is_new:
        messages.info(request, "You had already added that comment.")
        return back(request)
    context = {"call": call, "comment": added, "can_edit": True}
    return render(request, "reviews/comment.html", context)


@require_POST
def delete_comment(request: Request, pk: int, comment: int) -> HttpResponse:
    reviewing.delete_comment(reviewable(request, pk), request.user, comment)
    return HttpResponse()


@require_POST
def submit(request: Request, pk: int) -> HttpResponse:
    call = reviewable(request, pk)
    values = forms.SubmitForm(request.POST).values()
    with transaction.atomic():
        if values["text"]:
            reviewing.add_comment(call, request.user, values["text"], values["moment"])
        review = reviewing.submit_review(call, request.user, values["shown"])
    outcome = f"Submitted {call} with a score of {whole(review.score)}."
    if review.is_blind and review.prefill.score is not None:
        outcome += f" The automatic score was {whole(review.prefill.score)}."
    # A blind reviewer has not seen them, and others may have come since the page was opened.
    if cleared := alerts.by_call(review.cleared_alerts.all())[pk]:
        outcome += f" Alerts cleared: {'; '.join(map(str, cleared))}."
    messages.success(request, outcome)
    if review.is_dealt and not waiting_for(request.user).exists():
        return back_to_queue(request, "No call is left on your list.")
    return go_to_next(request)


@require_POST
def acknowledge_alert(request: Request, pk: int, key: str) -> HttpResponse:
    alerts.acknowledge_alert(reviewable(request, pk), key, request.user)
    return back(request)


@require_POST
def swap_speakers(request: Request, pk: int) -> HttpResponse:
    call = reviewable(request, pk)
    with speakers_as_seen(call, request.POST.get("speakers")):
        transcript_edits.swap_speakers(call, request.user)
    return back(request)


@require_POST
def set_speaker(request: Request, pk: int) -> HttpResponse:
    values = forms.SpeakerForm(reviewable(request, pk), request.POST).values()
    first, last = values["utterance"], values["last"] or values["utterance"]
    transcript_edits.set_speaker(first, last, values["speaker"], request.user)
    return back(request)


@require_POST
def correct_text(request: Request, pk: int) -> HttpResponse:
    values = forms.CorrectionForm(reviewable(request, pk), request.POST).values()
    with lines_as_seen(values["utterance"], None, request.POST.get("seen")):
        transcript_edits.correct_text(by=request.user, **values)
    return back(request)


@require_POST
def correction_masking(request: Request, pk: int) -> HttpResponse:
    """What would be masked in a correction that is being typed."""
    data = request.GET.dict() | request.POST.dict()
    form = forms.CorrectionForm(reviewable(request, pk), data)
    if not form.is_valid():
        return JsonResponse({"warning": ""})
    stored = transcript_edits.as_stored(**form.cleaned_data)
    return JsonResponse({"warning": masking_warning(form.cleaned_data["text"], stored)})


@require_POST
def mask(request: Request, pk: int) -> HttpResponse:
    values = forms.MaskForm(reviewable(request, pk), request.POST).values()
    with lines_as_seen(values["utterance"], values["last"], request.POST.get("seen")):
        transcript_edits.mask_words(by=request.user, **values)
    return back(request)
