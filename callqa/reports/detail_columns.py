"""The columns of an export that hold what its calls can be filtered by."""

from collections.abc import Sequence
from typing import Any

from callqa.accounts.models import User
from callqa.fields.details import unpack_alerts
from callqa.fields.dimensions import all_dimensions
from callqa.fields.models import DETAIL_COLUMNS, CallField, FieldValue
from callqa.reports.models import Fact
from callqa.web.downloads import Cell

YES_OR_NO = {True: "yes", False: "no", None: None}


class DetailColumns:
    # The centre's fields follow these.
    HEADING = (
        *("Direction", "Reason", "Mood at the end", "Resolution", "Alerts"),
        *("CSAT (0-100)", "NPS (0-10)", "Called again"),
    )

    def __init__(self, viewer: User) -> None:
        self.viewer, self.fields = viewer, list(CallField.objects.all())
        self.dimensions = all_dimensions()

    def of(self, ids: Sequence[int]) -> dict[int, list[Cell]]:
        rows = list(Fact.objects.filter(pk__in=ids).values("pk", "agent", *DETAIL_COLUMNS))
        used = {row[field.column] for row in rows for field in self.fields} - {None}
        texts = {pk: value.text for pk, value in FieldValue.objects.in_bulk(used).items()}
        return {
            row["pk"]: [*self._built_in(row), *(texts.get(row[f.column]) for f in self.fields)]
            for row in rows
        }

    def _built_in(self, row: dict[str, Any]) -> list[Cell]:
        # Nobody is shown the alerts in their own calls.
        alerts = [] if row["agent"] == self.viewer.pk else unpack_alerts(row["alert_keys"])
        return [
            row["direction"],
            row["reason_id"] and self.dimensions["reason"].label_of(str(row["reason_id"])),
            row["mood"],
            row["resolution"],
            "; ".join(map(self.dimensions["alert"].label_of, alerts)),
            row["satisfaction"],
            row["recommendation"],
            YES_OR_NO[row["was_repeated"]],
        ]
