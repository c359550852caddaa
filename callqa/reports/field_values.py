"""The values of the centre's fields: those to suggest, and those that no call has any more."""

from collections import Counter

from callqa.accounts.models import User
from callqa.fields.details import details_to_store
from callqa.fields.models import CallField
from callqa.reports.models import Fact

SAMPLED_CALLS = 5000
MOST_SUGGESTED = 200
AT_ONCE = 500


def suggestions(viewer: User) -> dict[CallField, list[str]]:
    """Each field's commonest values in the newest calls that count in the viewer's reports."""
    fields = list(CallField.objects.all())
    facts = Fact.objects.all() if viewer.is_admin else Fact.objects.visible_to(viewer)
    rows = list(facts.order_by("-quarter").values(*(f.column for f in fields))[:SAMPLED_CALLS])
    found = {}
    for field in fields:
        common = Counter(row[field.column] for row in rows).most_common(MOST_SUGGESTED)
        values = field.values.filter(pk__in=[pk for pk, _ in common if pk])
        found[field] = sorted(values.values_list("text", flat=True), key=str.casefold)
    return found


def forget_unused_values() -> None:
    """Delete the values that went with their last call, or that a corrected record replaced."""
    for field in CallField.objects.all():
        known = set(field.values.values_list("pk", flat=True))
        used = set(Fact.objects.values_list(field.column, flat=True).distinct()) - {None}
        unused = list(known - used)
        for first in range(0, len(unused), AT_ONCE):
            some = unused[first : first + AT_ONCE]
            field.values.filter(pk__in=some).delete()
            # A call may have come in with one of them meanwhile, and counted on its being there.
            revived = Fact.objects.filter(**{f"{field.column}__in": some})
            details_to_store(list(revived.values_list("pk", flat=True)[:AT_ONCE]))
