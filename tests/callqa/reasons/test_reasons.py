from types import SimpleNamespace

import pytest
from django.urls import reverse
from rest_framework.test import APIClient

from callqa.accounts.models import AuditEntry
from callqa.erasure.erasing import erase_calls
from callqa.jobs.models import Job
from callqa.reasons import changes, tasks
from callqa.reasons.discovering import outgrown_reasons
from callqa.reasons.models import CallReason, Reason
from callqa.refusal import Refusal
from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from callqa.reviews.transcript_edits import mask_words
from callqa.rubrics.models import Series
from tests.callqa.reasons.factories import calling, calls_to, discovered, finish_jobs, reason_of

REQUESTS = {
    "meters": "give a meter reading",
    "gas": "report a gas leak",
    "debits": "set up a direct debit",
}


@pytest.fixture
def centre(agent):
    calls = {name: calls_to(agent, request) for name, request in REQUESTS.items()}
    assert Job.objects.filter(name="reasons.discover", state="waiting").count() == 1
    discovered()
    return SimpleNamespace(**calls)


def api_of(user):
    client = APIClient()
    client.force_authenticate(user)
    return client


def test_reasons_are_found_and_stay_while_new_ones_appear(centre, agent):
    meters, before = reason_of(*centre.meters), set(Reason.objects.values_list("pk", "name"))
    assert "meter reading" in meters.name.lower()
    assert len(before) == 3
    later = calling(agent, "I want to hand in the reading from my meter.")
    odd = calling(agent, "I want to know if the zoo is open on Sundays.")
    finish_jobs()
    assert (reason_of(later), reason_of(odd)) == (meters, None)

    passwords = calls_to(agent, "reset my password")
    discovered()
    assert "password" in reason_of(*passwords).name.lower()
    assert before < set(Reason.objects.values_list("pk", "name"))
    assert Reason.objects.count() == 4


def test_early_reasons_are_found_afresh_under_the_same_ids(centre, admin):
    meters, gas = reason_of(centre.meters[0]), reason_of(centre.gas[0])
    changes.rename(gas, "Leaks", admin)
    Reason.objects.update(found_among=9)
    discovered()
    assert (reason_of(*centre.meters), reason_of(*centre.gas).name) == (meters, "Leaks")
    assert sorted(Reason.objects.values_list("found_among", flat=True)) == [9, 18, 18]


def test_a_reason_that_chooses_a_rubric_is_not_redrawn(centre):
    gas = reason_of(centre.gas[0])
    Reason.objects.update(found_among=1)
    Series.objects.update(conditions={"reason": [str(gas.pk), "none"]})
    assert set(outgrown_reasons()) == set(Reason.objects.exclude(pk=gas.pk))


def test_earlier_calls_get_reasons_newest_first(centre, monkeypatch):
    expected, first = reason_of(centre.gas[0]), [call.pk for call in centre.gas[:3]]
    CallReason.objects.filter(pk__in=first).delete()
    monkeypatch.setattr(tasks, "CALLS_AT_ONCE", 10)
    tasks.reassign(Job(name="reasons.reassign"))
    assert list(CallReason.objects.filter(pk__in=first).values_list("pk", flat=True)) == first[2:]
    finish_jobs()
    assert reason_of(*centre.gas) == expected


def test_a_bookmark_follows_its_reason_through_two_merges(call, supervisor, admin, client_of):
    first, second, last = (Reason.objects.create(name=name) for name in ("Gas", "Leaks", "Faults"))
    changes.correct_reason(call, first, supervisor)
    for reason, into in ((first, second), (second, last)):
        changes.merge(reason, into, admin)
        while changes.merge_some(reason.pk):
            pass
    assert list(Reason.objects.all()) == [last]
    client, search = client_of(supervisor), reverse("reports:search")
    for old in (first.pk, second.pk, "gas"):
        for path in (search, reverse("reviews:queue")):
            page = client.get(path, {"reason": old, "show": "all"}).text
            assert call.get_absolute_url() in page
            assert "selected>Faults" in page
        listed = api_of(supervisor).get(reverse("api:call-list"), {"reason": old}).json()
        assert [each["id"] for each in listed["results"]] == [call.pk]
    for unknown in ("Water", "9" * 30, "9" * 5000):
        assert "There is no such reason" in client.get(search, {"reason": unknown}).text


def test_an_admin_renames_merges_and_splits(centre, admin, agent, client_of):
    gas, debits = reason_of(centre.gas[0]), reason_of(centre.debits[0])
    client_of(agent).post(f"{reverse('reports:save_filter')}?reason={gas.name}", {"name": "Gas"})
    client = client_of(admin)
    client.post(reverse("reasons:merge", args=[gas.pk]), {"into": debits.pk})
    finish_jobs()
    assert agent.saved_filters.get().query == f"reason={debits.pk}"
    discovered()
    assert reason_of(*centre.gas, *centre.debits) == debits
    assert Reason.objects.count() == 2

    assert api_of(admin).post(reverse("api:reason-split", args=[debits.pk])).status_code == 202
    finish_jobs()
    gas, debits = reason_of(*centre.gas), reason_of(*centre.debits)
    assert ("gas" in gas.name.lower(), "debit" in debits.name.lower()) == (True, True)

    client.post(reverse("reasons:rename", args=[gas.pk]), {"name": "Leaks  <b>"})
    assert "Leaks &lt;b&gt;" in client.get(reverse("reasons:reasons")).text
    with pytest.raises(Refusal, match="already"):
        changes.rename(debits, "leaks <b>", admin)
    with pytest.raises(Refusal, match="cannot be split"):
        changes.request_split(debits, admin)
    with pytest.raises(Refusal, match="has changed"):
        changes.rename(gas, "Gas", admin, seen=gas.version)
    assert not AuditEntry.objects.filter(subject__icontains="gas").exists()


def test_a_correction_stays_and_teaches(centre, agent, supervisor, client_of):
    gas = reason_of(centre.gas[0])
    first = calling(agent, "My cellar stinks of rotten eggs.")
    like_it = calling(agent, "My cellar has a stink like rotten eggs.")
    finish_jobs()
    assert reason_of(first, like_it) is None
    client_of(supervisor).post(reverse("reasons:correct", args=[first.pk]), {"reason": gas.pk})
    wrong = {"call": centre.meters[0].pk, "reason": None}
    api_of(supervisor).post(reverse("api:reason-corrections"), wrong, format="json")
    discovered()
    assert (reason_of(first, like_it), reason_of(centre.meters[0])) == (gas, None)


def test_a_blind_reviewer_neither_sees_nor_corrects_the_reason(call, supervisor, client_of):
    client = client_of(supervisor)
    changes.correct_reason(call, Reason.objects.create(name="Charged twice"), supervisor)
    assert f">{reason_of(call)}</span>" in client.get(call.get_absolute_url()).text
    Review.objects.filter(pk=hold(call, supervisor).pk).update(is_blind=True)
    assert 'id="reason"' not in client.get(call.get_absolute_url()).text
    assert client.get(reverse("reasons:correct", args=[call.pk])).has_header("Refused")
    with pytest.raises(Refusal, match="blind"):
        changes.correct_reason(call, None, supervisor)


def test_masked_and_erased_words_leave_the_names(centre, supervisor, admin):
    gas, meters = reason_of(centre.gas[0]), reason_of(centre.meters[0])
    assert "gas" in gas.name.lower()
    for call in centre.gas:
        line = call.utterances.get(position=1)
        mask_words(line, at := line.text.index("gas"), at + 3, supervisor)
        assert CallReason.objects.get(call=call).vector is None
    erase_calls([call.pk for call in centre.meters], admin)
    finish_jobs()
    assert not Reason.objects.filter(name__icontains="gas").exists()
    assert not Reason.objects.filter(pk=meters.pk).exists()
