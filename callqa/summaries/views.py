from django.http import HttpResponse
from django.shortcuts import render

from callqa.accounts.access import Request
from callqa.refusal import Refusal
from callqa.reviews.views.reviewing import reviewable
from callqa.summaries.corrections import correct_mood, correction_version, is_hidden_from
from callqa.summaries.forms import MoodForm
from callqa.summaries.models import MoodCorrection
from callqa.summaries.panel import summary_to_show
from callqa.web.middleware import back


def mood(request: Request, pk: int) -> HttpResponse:
    """The dialog in which a supervisor corrects the customer's mood."""
    call = reviewable(request, pk)
    if is_hidden_from(request.user, call):
        raise Refusal("You see the mood once you have submitted your blind review.")
    summary = summary_to_show(call)
    seen = correction_version(MoodCorrection.objects.filter(call=call).first())
    shown = {"start": summary.mood_start, "end": summary.mood_end, "seen": seen}
    form = MoodForm(request.POST if request.method == "POST" else None, initial=shown)
    if form.is_valid():
        said = form.cleaned_data
        correct_mood(call, said["start"], said["end"], request.user, said["seen"] or None)
        return back(request)
    return render(request, "summaries/mood.html", {"form": form})
