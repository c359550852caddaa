from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.digests.models import Watch
from callqa.digests.watching import check_watch, set_watch
from callqa.erasure.erasing import erase_calls
from callqa.fields.scopes import replace_value
from callqa.notices.models import Notice
from callqa.refusal import Refusal
from callqa.reports.models import SavedFilter
from callqa.reports.saved_filters import filters_for, save_filter
from callqa.reviews.holds import hold
from callqa.reviews.transcript_edits import mask_words
from tests.factories import GOOD_CALL, scored_call, work

NAMED = f"{GOOD_CALL}\nCustomer: Zeppelin is what they call me."


def check():
    for watch in Watch.objects.all():
        check_watch(watch)


def news(person):
    return [notice.text for notice in person.notices.filter(path__startswith="/search/")]


def test_a_shared_filter_finds_only_each_viewers_own_calls(
    client_of, supervisor, colleague, outsider, agent, call, team
):
    saving = f"{reverse('reports:save_filter')}?q=refunded"
    client_of(supervisor).post(saving, {"name": "Refunds", "is_shared": "on"})
    save_filter(supervisor, "Billing only", f"team={team.pk}", is_shared=True)
    save_filter(supervisor, "Private", "q=twice")
    save_filter(agent, "An agent's", "q=twice", is_shared=True)
    assert [*map(str, filters_for(colleague))] == ["Billing only", "Refunds"]
    assert [*map(str, filters_for(outsider))] == ["Refunds"]
    assert [*map(str, filters_for(agent))] == ["An agent's"]
    address = SavedFilter.objects.get(name="Refunds").get_absolute_url()
    assert "<strong>1 call</strong>" in client_of(colleague).get(address, follow=True).text
    assert "<strong>0 calls</strong>" in client_of(outsider).get(address, follow=True).text


def test_a_watcher_hears_once_of_new_calls_that_they_may_see(
    client_of, supervisor, colleague, outsider, agent, call
):
    saved = save_filter(supervisor, "Refunds", "q=refunded", is_shared=True)
    for person in (supervisor, colleague, outsider):
        client_of(person).post(reverse("digests:watch", args=[saved.pk]), {"wanted": "yes"})
    work()
    scored_call(agent, started_at=timezone.now() - timedelta(days=60))
    scored_call(agent)
    blind = scored_call(agent)
    hold(blind, colleague)
    blind.reviews.update(is_blind=True)
    check()
    check()
    assert news(supervisor) == ['2 new calls match "Refunds"']
    assert news(colleague) == ['1 new call matches "Refunds"']
    assert news(outsider) == []

    scored_call(agent)
    check()
    assert len(news(supervisor)) == 1
    Notice.objects.update(is_read=True)
    save_filter(supervisor, "Refunds", "q=refunded", is_shared=False)
    check()
    assert news(supervisor)[0] == '1 new call matches "Refunds"'
    assert [watch.person for watch in Watch.objects.all()] == [supervisor]


def test_a_filter_follows_a_merged_reason_and_says_when_one_is_gone(supervisor):
    set_watch(save_filter(supervisor, "Late", "reason=7"), supervisor, is_wanted=True)
    save_filter(supervisor, "Other", "reason=77")
    replace_value("reason", "7", ["9"])
    assert [each.query for each in filters_for(supervisor)] == ["reason=9", "reason=77"]
    check()
    assert news(supervisor) == ['"Late" no longer notifies you, because one of its filters is gone']


def test_personal_details_are_never_saved(supervisor):
    with pytest.raises(Refusal, match="personal details"):
        save_filter(supervisor, "Jo", "q=jo%40example.org")
    assert "example" not in save_filter(supervisor, "For jo@example.org", "q=refund").name


@pytest.mark.parametrize("how", ["erased", "masked"])
def test_a_word_that_only_one_call_held_goes_with_it(how, supervisor, agent, admin, call):
    set_watch(save_filter(supervisor, "Mr Zeppelin", "q=zeppelin"), supervisor, is_wanted=True)
    set_watch(save_filter(supervisor, "Zeppelin's", "q=refunded"), supervisor, is_wanted=True)
    save_filter(supervisor, "Never said", "q=ombudsman")
    check()
    named = scored_call(agent, NAMED)
    check()
    assert len(news(supervisor)) == 2
    if how == "erased":
        erase_calls([named.pk], admin)
    else:
        mask_words(named.utterances.last(), 0, len("Zeppelin"), supervisor)
    assert [each.query for each in filters_for(supervisor)] == ["q=ombudsman", "q=refunded"]
    assert "zeppelin" not in f"{[*SavedFilter.objects.values(), *Notice.objects.values()]}".lower()
    assert news(supervisor) == [
        "One of your saved filters was deleted, because its words were erased or masked"
    ]


def test_common_words_that_only_an_erased_call_held_together_go_too(supervisor, agent, admin):
    *_, both = (
        scored_call(agent, f"{GOOD_CALL}\nCustomer: Ask for {name}.")
        for name in ("John", "Smith", "John Smith")
    )
    for words in ("john", "john+smith"):
        save_filter(supervisor, str(len(words)), f"q={words}")
    erase_calls([both.pk], admin)
    assert [each.query for each in filters_for(supervisor)] == ["q=john"]
