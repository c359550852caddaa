import pytest
from django.urls import reverse

from callqa.accounts.models import AuditEntry, Centre
from callqa.calls.models import Call, Source, Utterance
from callqa.erasure.erasing import Subject, erase
from callqa.jobs.models import Lane
from callqa.jobs.queue import enqueue
from callqa.jobs.worker import run_pending
from callqa.reviews.transcript_edits import correct_text, mask_words
from callqa.scoring.transcription import recording_of, with_hints
from callqa.tuning.models import Mention, RemovedWord
from tests.factories import scored_call

HEARD = "Agent: Thank you for calling Firmway Energy.\nCustomer: Hello, I have lost my bill."
SAID = "Thank you for calling Fernway Energy."


@pytest.fixture
def correct(agent, supervisor):
    def in_calls(count, said=SAID, **fields):
        calls = [scored_call(agent, HEARD, **fields) for _ in range(count)]
        for call in calls:
            correct_text(call.utterances.first(), said, supervisor)
        return calls

    return in_calls


def vocabulary(source=None):
    call = Call(pk=0, source=source)
    [recording] = with_hints({call: recording_of(call, (), Centre.current())})
    return recording.vocabulary


def test_a_name_joins_after_the_admins_own_and_leaves_with_an_erased_call(correct, admin):
    Centre.objects.create(vocabulary="Acme")
    correct(2)
    assert vocabulary() == ("Acme",)
    [third] = correct(1)
    assert vocabulary() == ("Acme", "Fernway Energy")
    erase(Subject(call=third.pk), 1, admin)
    assert vocabulary() == ("Acme",)


def test_a_word_that_is_masked_in_one_call_is_not_learned_from_the_others(correct, supervisor):
    line = correct(4)[0].utterances.first()
    mask_words(line, start := SAID.index("Fernway"), start + len("Fernway"), supervisor)
    assert (vocabulary(), Mention.objects.count()) == ((), 3)


@pytest.mark.parametrize("secret", ["Fernway’s", "Energy", "nerg"])
def test_a_term_leaves_when_it_is_masked_in_an_uncorrected_call(secret, correct, agent, supervisor):
    correct(3)
    text = "I am Mr Fernway’s carer, at Energy House."
    line = scored_call(agent, f"Customer: {text}").utterances.get()
    mask_words(line, start := line.text.index("carer"), start + len("carer"), supervisor)
    assert (vocabulary(), RemovedWord.objects.count()) == (("Fernway Energy",), 0)
    line.refresh_from_db()
    mask_words(line, start := line.text.index(secret), start + len(secret), supervisor)
    assert vocabulary() == ()


def test_a_correction_that_is_taken_back_no_longer_counts(correct, supervisor):
    line = correct(3)[0].utterances.first()
    correct_text(line, "Thank you for calling Firmway Energy!", supervisor)
    assert vocabulary() == ()
    correct(1)
    assert vocabulary() == ("Fernway Energy",)


def test_an_admin_removes_a_term_for_good_and_can_put_it_back(correct, admin, client_of):
    correct(3)
    client, term = client_of(admin), {"term": "Fernway Energy"}
    assert "Remove Fernway Energy" in client.get(reverse("tuning:speech")).text
    page = client.post(reverse("tuning:remove_term"), term, follow=True).text
    assert "Put back Fernway Energy" in page
    correct(4, "Thank you for calling Fernway.")
    assert vocabulary() == ()
    assert "has changed" in client.post(reverse("tuning:restore_term"), term, follow=True).text
    client.post(reverse("tuning:restore_term"), {"term": "Fernway"})
    assert vocabulary() == ("Fernway",)
    assert not AuditEntry.objects.filter(subject__contains="Fernway").exists()


def test_a_term_stays_with_the_sources_in_which_it_was_corrected(correct):
    own, other = (Source.objects.create(name=name) for name in ("Energy", "Travel"))
    correct(3, source=own)
    assert (vocabulary(own), vocabulary(other)) == (("Fernway Energy",), ())


def test_a_word_that_would_accuse_an_agent_is_never_suggested_to_whisper(correct):
    correct(5, "Thank you for calling, fucking Energy.")
    assert (Mention.objects.count(), vocabulary()) == (5, ())


def test_corrections_of_an_older_release_are_found(agent):
    for _ in range(3):
        scored_call(agent, f"Agent: {SAID}")
    Utterance.objects.update(original_text="Thank you for calling Firmway Energy.")
    enqueue("tuning.find_mentions")
    run_pending([Lane.SLOW])
    assert vocabulary() == ("Fernway Energy",)
