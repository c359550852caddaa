"""Reports and lists of calls as the rows of a file, a few at a time."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo
from itertools import chain

from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import User
from callqa.refusal import Refusal
from callqa.reports.detail_columns import DetailColumns
from callqa.reports.models import Fact, Trait, traits_shown_to
from callqa.reports.panels import Panel
from callqa.reports.traits import unpack
from callqa.web.downloads import Cell

Row = Sequence[Cell]

BATCH = 500
MOST_CALLS = 1_000_000


def report_rows(panels: Iterable[Panel]) -> Iterator[Row]:
    yield "Chart", "Row", "Column", "Value", "Unit", "Calls", "Out of", "From", "To", "Low", "High"
    for panel in panels:
        for row, column, figure in panel.cells():
            # A spreadsheet's cell that starts with "%" would be quoted against formulas.
            unit = (column.unit or panel.unit).replace("%", "percent")
            filters = {**row.filters, **column.filters}
            days = (str(filters.get(name, "")) for name in ("since", "until"))
            names = panel.title, row.label, column.label
            interval = figure.interval or (None, None)
            yield *names, figure.value, unit, figure.calls, figure.out_of, *days, *interval


def call_rows(ids: Iterable[int], viewer: User, site_url: str) -> Iterator[Row]:
    """The calls in the order given, but only those that the viewer may see."""
    # Eight bytes for each call, so that a slow download holds nothing open in the database.
    chosen = array("q", ids)
    if len(chosen) > MOST_CALLS:
        raise Refusal(f"An export holds {MOST_CALLS:,} calls at most. Choose fewer days.")
    details = DetailColumns(viewer)
    heading = (
        *("Call", f"Date ({timezone.get_current_timezone_name()})", "Agent", "Team", "Site"),
        *("Length (s)", "Automatic score", "Reviewed score", "Silence (s)", "Talk-over (s)"),
        *("Failed criteria", "Tags", "Link"),
        *DetailColumns.HEADING,
        *(field.title for field in details.fields),
    )
    zone = timezone.get_current_timezone()
    return chain([heading], _calls(chosen, viewer, site_url, zone, details))


def _calls(
    ids: Sequence[int], viewer: User, site_url: str, zone: tzinfo, details: DetailColumns
) -> Iterator[Row]:
    facts = Fact.objects.visible_to(viewer)
    names = "queue_entry__external_id", "date", "agent__name", "team__name", "site"
    figures = "queue_entry__duration", "automatic_score", "reviewed_score", "silence", "talk_over"
    for done in range(0, len(ids), BATCH):
        batch = list(ids[done : done + BATCH])
        found = facts.filter(pk__in=batch).values_list("pk", "traits", *names, *figures)
        rows = {row[0]: row for row in found}
        traits, more = traits_shown_to(viewer), details.of(batch)
        titles = [
            {trait.pk: trait.title for trait in traits if trait.kind == kind}
            for kind in (Trait.Kind.FAILURE, Trait.Kind.TAG)
        ]
        for pk, own, name, date, agent, team, site, *numbers in filter(None, map(rows.get, batch)):
            yield (
                *(
                    name,
                    date.astimezone(zone).replace(tzinfo=None, microsecond=0),
                    agent,
                    team,
                    site,
                ),
                *(None if number is None else round(number, 1) for number in numbers),
                *("; ".join(filter(None, map(known.get, unpack(own)))) for known in titles),
                site_url + reverse("reviews:call", args=[pk]),
                *more.get(pk, ()),
            )
