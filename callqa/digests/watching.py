"""Telling people of the calls that newly match a saved filter."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.http import QueryDict
from django.template.defaultfilters import pluralize
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.digests.models import Match, Watch
from callqa.jobs.queue import enqueue
from callqa.notices.inbox import notify
from callqa.reports.forms import SearchForm
from callqa.reports.models import SavedFilter, quarter_of
from callqa.reports.saved_filters import filters_for

# A call can begin to match days after it was made, by a review, a survey or a repeat call.
# Importing last year's calls is no news.
STILL_NEWS = timedelta(days=14)
# While a notice is unread, the next one waits for up to so long.
PATIENCE = timedelta(days=1)
AT_ONCE = 500


@transaction.atomic
def set_watch(saved: SavedFilter, person: User, *, is_wanted: bool) -> None:
    if is_wanted:
        watch, _ = Watch.objects.get_or_create(saved=saved, person=person)
        enqueue("digests.check_watch", watch=watch.pk)
    else:
        Watch.objects.filter(saved=saved, person=person).delete()


def check_watch(watch: Watch) -> None:
    """Search as the watcher would, so that the count holds only calls which they may see."""
    person, saved, now = watch.person, watch.saved, timezone.now()
    form = SearchForm(person, QueryDict(saved.query))
    if saved not in filters_for(person):
        watch.delete()
        return
    if not form.is_valid():
        _give_up(watch)
        return
    is_begun = watch.query == saved.query
    unread = person.notices.filter(path=watch.saved.get_absolute_url(), is_read=False)
    if is_begun and unread.filter(at__gt=now - PATIENCE).exists():
        return
    watch.matches.filter(found_on__lt=timezone.localdate() - 2 * STILL_NEWS).delete()
    recent = form.selection().calls_of(person).filter(quarter__gte=quarter_of(now - STILL_NEWS))
    known = set(watch.matches.values_list("call", flat=True))
    new = sorted(set(recent.order_by().values_list("pk", flat=True)) - known)
    if not is_begun:
        # Outside a transaction, since a broad filter begins with thousands of calls.
        _remember(watch, new)
        Watch.objects.filter(pk=watch.pk).update(query=saved.query)
    elif new:
        _tell(watch, new)


@transaction.atomic
def _tell(watch: Watch, new: Sequence[int]) -> None:
    # Read again, since an erasure may have deleted or renamed it meanwhile.
    if saved := SavedFilter.objects.select_for_update().filter(pk=watch.saved_id).first():
        _remember(watch, new)
        text = f'{len(new):,} new call{pluralize(new, " matches,s match")} "{saved}"'
        notify([watch.person], text, saved.get_absolute_url())


def _remember(watch: Watch, calls: Sequence[int]) -> None:
    for first in range(0, len(calls), AT_ONCE):
        stored = Call.objects.filter(pk__in=calls[first : first + AT_ONCE])
        found = (Match(watch=watch, call_id=pk) for pk in stored.values_list("pk", flat=True))
        Match.objects.bulk_create(found, ignore_conflicts=True)


@transaction.atomic
def _give_up(watch: Watch) -> None:
    text = f'"{watch.saved}" no longer notifies you, because one of its filters is gone'
    notify([watch.person], text, watch.saved.get_absolute_url())
    watch.delete()
