"""The admin's pages for reading each tag's models and choosing among them."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from callqa.accounts import audit
from callqa.accounts.access import Request, for_roles
from callqa.learning.tag_figures import figures_in_calls, readers_tags
from callqa.rubrics.scopes import all_rubrics
from callqa.tags.detectors import TITLES, choose_detector, current_report, detection_by_tag
from callqa.tags.models import Sentence
from callqa.tags.palette import groups_of
from callqa.tags.progress import progress_by_tag
from ml.tagging.hybrid import Detector


@for_roles("admin")
def tags(request: Request) -> HttpResponse:
    every = all_rubrics().tags
    progress, detection = progress_by_tag(every), detection_by_tag(every)
    in_calls = figures_in_calls(every)
    context = {
        "groups": {
            title: [(progress[tag.key], detection[tag.key], in_calls.get(tag.key)) for tag in group]
            for title, group in groups_of(every, every).items()
        },
        "readers_tags": readers_tags(every),
        "labelled": Sentence.objects.count(),
        "needy": sum(bool(each.need) for each in progress.values()),
        "conflicts": Sentence.objects.decidable_by(request.user).count(),
        "report": current_report(),
    }
    return render(request, "tags/tags.html", context)


@for_roles("admin")
def tag(request: Request, key: str) -> HttpResponse:
    every = all_rubrics().tags
    if (detection := detection_by_tag(every).get(key)) is None:
        raise Http404
    if request.method == "POST":
        choose_detector(detection.tag, request.POST.get("detector", ""))
        audit.record(request.user, audit.Action.SETTINGS, f"Chose the detector of {key}")
        messages.success(request, "Saved. Open calls are being assessed again.")
        return redirect("tags:tag", key)
    context = {
        "tag": detection.tag,
        "detection": detection,
        "progress": progress_by_tag(every)[key],
    }
    if key in readers_tags(every):
        context |= {"uses_reader": True, "in_calls": figures_in_calls(every).get(key)}
    if report := detection.report:
        titles = {detector: detection.title_of(detector) for detector in detection.choices}
        titles[Detector.HYBRID] += f": {detection.wording} with {TITLES[report.partner]}"
        samples = {"": report.figures, **report.by_transcriber}
        context |= {
            "titles": titles,
            "is_measured": report.figures[Detector.PATTERN].sentences > 0,
            "samples": {
                transcriber: [
                    (each, title, None if detection.is_outdated(each) else figures[each])
                    for each, title in titles.items()
                ]
                for transcriber, figures in samples.items()
            },
        }
    return render(request, "tags/tag.html", context)
