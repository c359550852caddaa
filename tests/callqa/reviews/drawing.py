from callqa.reviews.chances import chances_of, set_chances
from callqa.reviews.models import QueueEntry


def give_chance(chance, *calls):
    """To these calls, or else to all."""
    set_chances([call.pk for call in calls or QueueEntry.objects.all()], chance)


def stored_chances():
    ids = list(QueueEntry.objects.order_by("pk").values_list("pk", flat=True))
    return dict(zip(ids, chances_of(ids).tolist(), strict=True))
