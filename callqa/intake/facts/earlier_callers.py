"""Finding the callers of calls that were stored before CallQA looked for repeats."""

from django.db import transaction

from callqa.calls.models import Call
from callqa.intake.facts.callers import update_caller
from callqa.intake.facts.records import said_by_records
from callqa.intake.facts.updating import statements_of

AT_ONCE = 100


@transaction.atomic
def find_earlier_callers(below: int | None) -> int | None:
    """Note the callers of the newest calls below an id, and give the last id if there were any."""
    calls = Call.objects.filter(pk__lt=below) if below else Call.objects.all()
    ids = list(calls.order_by("-pk").values_list("pk", flat=True)[:AT_ONCE])
    dated = Call.objects.filter(pk__in=ids, started_at__isnull=False).select_for_update()
    for call in dated.order_by("pk"):
        said = {statement.digest: statement for statement in statements_of(call)}
        # Only the records themselves still have the key of their number.
        own = [statement for statement in said.values() if not statement.is_record]
        said |= {statement.digest: statement for statement in said_by_records(own)}
        update_caller(call, said.values())
    return ids[-1] if ids else None
