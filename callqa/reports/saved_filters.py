"""Saved filters: keeping and sharing them, and keeping customers' details out of them.

Sharing passes on only the query. Whoever opens it searches their own calls.
"""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import Q
from django.http import QueryDict
from django.urls import reverse

from callqa.accounts.models import User
from callqa.calls.models import Call
from callqa.free_text import masked
from callqa.notices.inbox import notify
from callqa.notices.models import Notice
from callqa.refusal import Refusal
from callqa.reports.models import LONGEST_FILTER_NAME, Document, SavedFilter
from callqa.reports.search.index import calls_saying
from callqa.reports.search.words import phrases_of, terms_of
from callqa.reports.selection import NOBODY
from ml.redaction.redact import redact_text


@transaction.atomic
def save_filter(owner: User, name: str, query: str, *, is_shared: bool = False) -> SavedFilter:
    """It replaces the owner's filter of the same name."""
    if masked(words := QueryDict(query).get("q", "")) != words:
        raise Refusal(
            "These words hold personal details, such as a phone number, so they were not saved."
            " Such details are masked in calls, where a search cannot find them."
        )
    values = {"query": query, "is_shared": is_shared and owner.is_supervisor}
    name = masked(name)[:LONGEST_FILTER_NAME]
    return owner.saved_filters.update_or_create(name=name, defaults=values)[0]


def filters_for(user: User) -> list[SavedFilter]:
    """A person's own, then the shared ones that name no team or agent beyond their reach."""
    if not (user.is_supervisor or user.is_agent):
        return []
    shared = Q(is_shared=True, owner__is_active=True) if user.is_supervisor else Q(pk__in=[])
    found = SavedFilter.objects.filter(Q(owner=user) | shared).select_related("owner")
    own = [each for each in found if each.owner_id == user.pk]
    others = [each for each in found if each.owner_id != user.pk]
    if others and not user.supervises_all:
        agents = User.objects.agents_of(user).exclude(pk=user.pk)
        for name, rows in (("team", user.visible_teams()), ("agent", agents)):
            reach = {"", NOBODY, *map(str, rows.values_list("pk", flat=True))}
            others = [each for each in others if each.parameters.get(name, "") in reach]
    return own + others


@transaction.atomic
def delete_filter(saved: SavedFilter) -> None:
    _take_back_notices(saved)
    saved.delete()


def _take_back_notices(saved: SavedFilter) -> None:
    Notice.objects.filter(path=saved.get_absolute_url()).delete()


def follow_value(name: str, old: str, new: str, **_: object) -> None:
    """Keep a filter with its calls when their reason is merged into another."""
    for saved in SavedFilter.objects.filter(query__contains=f"{name}={old}"):
        if (parameters := saved.parameters.copy()).get(name) == old:
            parameters[name] = new
            SavedFilter.objects.filter(pk=saved.pk).update(query=parameters.urlencode())


def forget_erased_words(calls: Collection[int]) -> None:
    """Rid saved filters of what only these calls say. Call it before they are removed."""
    for saved in SavedFilter.objects.all():
        # An earlier release saved whatever was typed.
        if redact_text(words := saved.parameters.get("q", ""), tagger=False) != words:
            _delete_for_privacy(saved)
    _forget(calls, kept="")


def forget_masked_words(call: Call, removes_words: bool, **_: object) -> None:
    """The same for words that were taken out of a call. The index must still hold them."""
    if removes_words:
        lines = call.utterances.values_list("text", flat=True)
        _forget([call.pk], kept=_padded(term for line in lines for term in terms_of(line)))


def _forget(calls: Collection[int], kept: str) -> None:
    """A word that no other call holds may be a customer's name, so it goes with the calls."""
    documents = Document.objects.filter(call__in=calls).values_list("terms", flat=True)
    # Without the letter that tells who said it.
    said = _padded(term[1:] for terms in documents for term in terms.split())
    others = Document.objects.exclude(call__in=calls)

    def is_only_theirs(text: str) -> bool:
        phrases = phrases_of(text)
        lost = [each for each in phrases if _padded(each) in said and _padded(each) not in kept]
        # A first name and a surname can each be common, and still name one person.
        together = [phrases] if len(lost) == len(phrases) > 1 else []
        searches = (calls_saying(words) for words in [*([each] for each in lost), *together])
        return any(not others.filter(pk__in=hits).exists() for hits in searches)

    for saved in SavedFilter.objects.all():
        if is_only_theirs(saved.parameters.get("q", "")):
            _delete_for_privacy(saved)
        elif is_only_theirs(saved.name):
            _take_back_notices(saved)
            SavedFilter.objects.filter(pk=saved.pk).update(name=f"Saved filter no. {saved.pk}")


def _padded(terms: Iterable[str]) -> str:
    return f" {' '.join(terms)} "


def _delete_for_privacy(saved: SavedFilter) -> None:
    delete_filter(saved)
    text = "One of your saved filters was deleted, because its words were erased or masked"
    notify([saved.owner], text, reverse("reports:search"))
