"""Made-up call records, three of whose columns are fields. One of them also chooses a rubric."""

import random

from callqa.calls.models import Call
from callqa.demo.cast import Cast
from callqa.fields.choosing import add_field, filling
from callqa.reviews.entry_details import refresh_details
from callqa.rubrics.models import Series
from ml.assessment import NO

CAMPAIGN = "Spring survey"
PRODUCTS = ("Broadband", "Mobile", "Television")


def seed(cast: Cast) -> None:
    rng, calls = random.Random(3), list(Call.objects.filter(source=None).select_related("team"))
    for call in calls:
        if composed := cast.truth.get(call.pk):
            is_open = composed.truth.get("resolved") == NO
            call.fields |= {
                "Queue": "Priority" if rng.random() < 0.15 else f"{call.team}",
                "Disposition": rng.choice(("Escalated", "Call back")) if is_open else "Completed",
                "Product": rng.choice(PRODUCTS),
            }
        elif call.direction == Call.Direction.OUTBOUND:
            call.fields |= {"Queue": "Dialler", "Campaign": CAMPAIGN}
    Call.objects.bulk_update(calls, ["fields"])
    *_, campaign = (add_field(name, cast.admin) for name in ("Queue", "Disposition", "Campaign"))
    # The survey's calls all meet it, so nothing has to be assessed again.
    survey = Series.objects.filter(is_main=False, is_for_bots=False)
    survey.update(conditions={campaign.name: [CAMPAIGN]})
    filling().delete()
    refresh_details(Call.objects.values_list("pk", flat=True))
