"""What the copied calls are filtered by, with a large centre's many reasons and products."""

import json
import random
from collections.abc import Callable
from itertools import accumulate

from benchmarks.support.pages.copying import Originals, fill_table
from callqa.accounts.models import User
from callqa.calls.models import Call, Utterance
from callqa.fields.choosing import add_field, filling
from callqa.fields.models import CallField, FieldValue
from callqa.outcomes.models import Caller, CustomerOutcome, Survey
from callqa.reasons.models import CallReason, Reason
from callqa.summaries.models import Summary

REASONS, PRODUCTS = 30, 40
# Further columns of `copies`.
COLUMNS = {"reason": "bigint", "product": "bigint"}


def chooser(rng: random.Random) -> Callable[[], tuple[int, ...]]:
    """Adds the reasons and the products. What it returns gives one call's `COLUMNS`."""
    field = add_field("Product", User.objects.get(username="admin"))
    filling().delete()
    names = (f"Product {number + 1}" for number in range(PRODUCTS))
    products = [FieldValue(pk=field.value_id(name), field=field, text=name) for name in names]
    FieldValue.objects.bulk_create(products)
    for number in range(Reason.objects.count(), REASONS):
        Reason.objects.create(name=f"Reason {number + 1}")
    # So that every copy has a row to give its reason.
    CallReason.objects.bulk_create(
        CallReason(call=c) for c in Call.objects.filter(reason_found=None)
    )
    kinds = [list(Reason.objects.values_list("pk", flat=True)), [each.pk for each in products]]
    # By Zipf's law, so that there are common values and rare ones.
    weights = [list(accumulate(1 / (rank + 1) for rank in range(len(ids)))) for ids in kinds]
    pairs = list(zip(kinds, weights, strict=True))
    return lambda: tuple(rng.choices(ids, cum_weights=own)[0] for ids, own in pairs)


def changes() -> dict[str, str]:
    """To the columns of a copied queue entry or fact."""
    return {"reason_id": "c.reason", CallField.objects.get(key="product").column: "c.product"}


def copy_details() -> None:
    Originals(CallReason.objects.all(), "call").copy(call_id="c.id", reason_id="c.reason")
    Originals(CustomerOutcome.objects.all(), "call").copy(call_id="c.id")
    Originals(Survey.objects.exclude(call=None), "call").copy(
        "c.has_text", call_id="c.id", id_key="c.digest", file_key="c.digest"
    )
    Originals(Caller.objects.all(), "call").copy(
        call_id="c.id",
        phone_key="c.digest",
        started_at="c.date",
        earlier_call_id="NULL",
        later_call_id="NULL",
        is_waiting="c.age < 7",
    )
    _copy_summaries()


def _copy_summaries() -> None:
    """As with the forms, "@" stands for the call's part of each utterance's id."""
    lines = {pk: f"<@{at:03}>" for pk, at in Utterance.objects.values_list("pk", "position")}

    def row(summary: Summary) -> tuple[object, ...]:
        quotes = {
            part: [[lines[pk], *span] for pk, *span in own] for part, own in summary.quotes.items()
        }
        moods = [[lines[first], lines[last], mood] for first, last, mood in summary.moods]
        texts = (json.dumps(each).replace('"<', "").replace('>"', "") for each in (quotes, moods))
        return summary.pk, *texts

    rows = list(map(row, Summary.objects.all()))
    fill_table("told", {"id": "integer PRIMARY KEY", "quotes": "text", "moods": "text"}, rows)
    Originals(Summary.objects.all(), "call").copy(
        "c.has_text AND t.id = o.call_id",
        "CROSS JOIN told t",
        call_id="c.id",
        quotes="replace(t.quotes, '@', CAST(c.id AS text))",
        moods="replace(t.moods, '@', CAST(c.id AS text))",
    )
