"""A few saved searches. The reports need nothing of their own."""

from django.utils.http import urlencode

from callqa.demo.cast import Cast

FILTERS: dict[str, dict[str, str]] = {
    "Asked for a manager": {"q": "manager", "speaker": "customer"},
    "Refunds on poor calls": {"q": "refund", "highest": "79"},
    "Longest silences": {"order": "silence"},
}


def seed(cast: Cast) -> None:
    for name, filters in FILTERS.items():
        cast.supervisor.saved_filters.create(name=name, query=urlencode(filters))
    lead = next(iter(cast.team_leads.values()))
    lead.saved_filters.create(name="Ended badly", query="mood=negative", is_shared=True)
