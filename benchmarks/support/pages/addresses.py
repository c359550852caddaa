"""The addresses to time. They come from the URL configuration, so none can be forgotten."""

import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import product
from typing import Any

from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone
from django.utils.http import urlencode

from callqa.accounts.models import User
from callqa.assignments.models import Assignment
from callqa.calibration.models import Scorecard
from callqa.calls.models import Utterance
from callqa.intake.models import Import
from callqa.live.models import LiveDialogue
from callqa.reports.catalogue import REPORTS
from callqa.reviews.models import Dispute, Review

# Their cost is that of the file, and they are measured for memory instead.
EXPORTS = {
    "a search as CSV": ("head", "/search/calls.csv?since={since}"),
    "a search as XLSX": ("head", "/search/calls.xlsx?since={since}"),
    "the queue as CSV": ("head", "/queue/calls.csv?show=all&since={since}"),
    "all labels as CSV": ("admin", "/labels/export.csv"),
}
NOT_TIMED = {"reports:export_search", "reports:export_queue", "tags:export"}
# A check reads a fixed number of calls, however many there are.
NOT_TIMED |= {"judge:check", "judge:question", "judge:question_trust"}
# One that most calls match, a rare value, a common one, and several at once.
DETAILS = [
    "direction=inbound",
    "reason=Reason+30",
    "field_product=Product+1",
    "field_queue=Priority&mood=negative&length=60-180&alert=none",
]
FILTERS = {
    "reviews:queue": ["show=best", "show=all&page=20", "severity=3&state=any", *DETAILS],
    "reviews:mine": ["show=all"],
    "reviews:disputes": ["show=decided"],
    "reports:search": [
        *(urlencode({"q": q}) for q in ("zeppelin", "refund", "you", '"thank you for calling"')),
        # Common words that are never said in this order.
        urlencode({"q": '"you the to"'}),
        "q=manager&speaker=customer&tag=empathy&highest=79",
        "since={month}&tag=empathy",
        "since={month}&order=silence",
        "order=talk_over",
        "dispute=open",
        *DETAILS,
    ],
    "reports:report": ["table=1", "by=reason", "by=alert&field_product=Product+1"],
    "api:call-list": ["review_state=reviewed", "since={month}T00:00:00Z", *DETAILS],
    "api:review-list": DETAILS[1:],
    "api:survey-list": ["kind=nps"],
    "api:dispute-list": ["is_open=true"],
}
# These cover all the calls that there are.
WHOLE_HISTORY = [
    *(f"/reports/{name}/?since={{year}}{by}" for name in REPORTS for by in ("", "&by=reason")),
    *(f"/reports/{name}/?since={{year}}&{f}" for name in ("scores", "criteria") for f in DETAILS),
    "/proof/?days=365",
]


def days_ago(days: int) -> str:
    return str(timezone.localdate() - timedelta(days=days))


def routes(resolver: URLResolver, name: str = "", *known: str) -> Iterator[tuple[str, list[str]]]:
    """Each URL's name and parameters."""
    for entry in resolver.url_patterns:
        parameters = [*known, *entry.pattern.regex.groupindex]
        if isinstance(entry, URLResolver):
            yield from routes(
                entry, name + f"{entry.namespace}:" * bool(entry.namespace), *parameters
            )
        elif entry.name:
            yield name + entry.name, parameters


def addresses(agent: User) -> dict[str, list[str]]:
    """By URL name. A URL whose parameters cannot be filled in has none."""
    samples, found = _samples(agent), {}
    for name, parameters in routes(get_resolver()):
        own = [given for start, given in samples.items() if name.startswith(start)]
        choices = [next((each[p] for each in own if p in each), []) for p in parameters]
        paths = [reverse(name, args=arguments) for arguments in product(*choices)]
        filters = [f"?{each}".format(month=days_ago(29)) for each in FILTERS.get(name, ())]
        if name not in NOT_TIMED:
            found[name] = [path + query for path in paths for query in ("", *filters)]
    return found


def _samples(agent: User) -> dict[str, dict[str, list[Any]]]:
    """Values for parameters, by how a URL's name starts. The first that fits is used."""
    review = Review.objects.submitted().filter(call__agent=agent).latest("call__started_at")
    line = Utterance.objects.filter(call=review.call).values_list("pk", flat=True)[1]
    FILTERS["tags:line"] = [f"utterance={line}"]
    call = {"pk": [review.call_id]}
    return {
        "reviews:action": call | {"name": ["agent", "hand-over"]},
        **dict.fromkeys(("reviews:", "calls:", "tags:line", "judge:awaited", "api:call"), call),
        **dict.fromkeys(("reasons:correct", "summaries:"), call),
        "assignments:": {"pk": [Assignment.objects.latest("pk").pk]},
        "api:review": {"pk": [review.pk]},
        "api:dispute": {"pk": [Dispute.objects.latest("pk").pk]},
        "coaching:edit_action": {"pk": [1]},
        "coaching:": {"pk": [agent.pk]},
        "calibration:scorecard": {
            "pk": [Scorecard.objects.filter(is_submitted=False).latest("pk").pk]
        },
        "live:dialogue": {"pk": [LiveDialogue.objects.latest("pk").pk]},
        "intake:import": {"pk": [Import.objects.latest("pk").pk - 1]},
        "reports:": {"name": list(REPORTS)},
        "reports:export_report": {"suffix": ["xlsx"]},
        "editor:": {"key": ["greets"], "shelf": ["children"], "kind": ["script"]},
        "live:": {"kind": ["bot_warning"]},
        "calibration:sound": {"part": ["audio"]},
        # The demo has made the first row of every table.
        "": {name: [1] for name in ("pk", "number", "comment", "part", "file", "call", "job")}
        | {"key": ["hold"]},
    }


def without_ids(path: str) -> str:
    """So that a page has one name on every installation."""
    return re.sub(r"(?<=/)\d{3,}(?=/)|(?<=utterance=)\d+", "N", path)
