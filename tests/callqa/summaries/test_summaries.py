import html
import re
from contextlib import suppress
from unittest.mock import Mock

import pytest
from django.urls import reverse

from callqa.calls.models import Call
from callqa.erasure.removal import remove_calls
from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.worker import run_pending
from callqa.judge.models import StoredReading, Usage, Waiting
from callqa.refusal import Refusal
from callqa.reviews.holds import hold
from callqa.reviews.models import Prefill, Review
from callqa.reviews.transcript_edits import mask_words, swap_speakers
from callqa.scoring.assessment import assess_calls
from callqa.summaries import earlier_calls
from callqa.summaries.corrections import correct_mood, correction_version
from callqa.summaries.earlier_calls import read_earlier_calls
from callqa.summaries.models import MoodCorrection, Summary
from callqa.summaries.signals import summarised
from callqa.summaries.storing import read_calls, store_summaries
from ml.reader.reading import ReaderUnavailable
from tests.factories import POOR_CALL, reviewed, scored_call, work
from tests.reader import ScriptedReader

REASON = "I was charged twice this month and I am upset about it."


def panel(client, call):
    """The words of the review page's summary, or None if it has none."""
    page = client.get(call.get_absolute_url()).text
    found = re.search(r'<section id="summary".*?</section>', page, re.DOTALL)
    return found and " ".join(html.unescape(re.sub("<.*?>", " ", found[0])).split())


@pytest.fixture
def batches():
    """The calls of each `summarised` signal."""
    sent = []

    def note(call_ids, **_):
        sent.append(sorted(call_ids))

    summarised.connect(note)
    yield sent
    summarised.disconnect(note)


def test_the_page_opens_with_the_reason_the_action_and_the_outcome(call, supervisor, client_of):
    shown = panel(client_of(supervisor), call)
    assert f"Reason 0:10 {REASON}" in re.sub("Reason .*?0:10", "Reason 0:10", shown)
    assert "What the agent did 0:35 I have refunded the second charge" in shown
    assert "Outcome Resolved 0:40 That is great, thank you." in shown
    assert "to Positive Change" in shown


def test_a_summary_stores_no_words(call):
    ids = list(call.utterances.values_list("pk", flat=True))
    assert call.summary.quotes["reason"] == [[ids[2], 0, len(REASON)]]


def test_masked_words_leave_the_summary_at_once_and_for_good(call, supervisor, client_of):
    start = REASON.index("charged")
    mask_words(call.utterances.get(position=2), start, start + len("charged"), supervisor)
    assert "charged" not in panel(client_of(supervisor), call)
    work()
    shown = panel(client_of(supervisor), call)
    assert "charged" not in shown
    assert "twice this month and I am upset about it." in shown


def test_a_quoted_line_stays_text(agent, supervisor, client_of):
    call = scored_call(agent, 'Customer: My <img src="x"> router is broken.\nAgent: Oh.')
    assert '<img src="x' not in client_of(supervisor).get(call.get_absolute_url()).text
    assert 'My <img src="x"> router is broken.' in panel(client_of(supervisor), call)


def test_an_unread_call_has_quotations_and_no_verdict(agent, supervisor, client_of):
    call = scored_call(agent, POOR_CALL, is_read=False)
    shown = panel(client_of(supervisor), call)
    assert "I was charged twice on my account" in shown
    assert "Outcome Not read" in shown
    assert "Mood Not known" in shown
    work()
    assert "Not known" not in panel(client_of(supervisor), call)


def test_a_blind_reviewer_sees_none_of_it_until_they_submit(call, supervisor, client_of):
    hold(call, supervisor)
    Review.objects.update(is_blind=True)
    client = client_of(supervisor)
    assert panel(client, call) is None
    assert 'class="moods"' not in client.get(call.get_absolute_url()).text
    assert "checked" not in client.get(reverse("summaries:mood", args=[call.pk])).text
    with pytest.raises(Refusal, match="blind review"):
        correct_mood(call, "neutral", "neutral", supervisor)
    reviewed(call, supervisor)
    assert REASON in panel(client, call)


def test_an_agent_reads_the_summary_and_cannot_correct_it(call, agent, client_of):
    shown = panel(client_of(agent), call)
    assert REASON in shown
    assert "Change" not in shown


def test_a_correction_reaches_the_filters_and_outlives_a_new_summary(call, supervisor, client_of):
    said = {"start": "positive", "end": "negative"}
    client_of(supervisor).post(reverse("summaries:mood", args=[call.pk]), said)
    assert Call.objects.get().queue_entry.mood == "negative"
    swap_speakers(call, supervisor)
    work()
    assert "Mood Positive to Negative Change as Sam Okafor" in panel(client_of(supervisor), call)


def test_an_old_dialog_does_not_undo_a_colleagues_correction(call, supervisor, colleague):
    seen = correction_version(None)
    correct_mood(call, "neutral", "negative", colleague, seen)
    with pytest.raises(Refusal, match="The mood has changed"):
        correct_mood(call, "neutral", "positive", supervisor, seen)
    assert Summary.objects.get().mood_end == "negative"


def test_a_summary_of_an_older_transcript_is_not_stored(call, supervisor):
    loaded = list(read_calls([Call.objects.get()]))
    Summary.objects.all().delete()
    swap_speakers(call, supervisor)
    store_summaries(loaded)
    assert not Summary.objects.exists()


def test_assessing_again_announces_no_unchanged_summary(call, batches):
    assess_calls([call.pk])
    assert batches == []


def test_earlier_calls_are_summarised_newest_first(
    agent, supervisor, client_of, monkeypatch, batches
):
    first, second, third = (scored_call(agent) for _ in range(3))
    work()
    Summary.objects.all().delete()
    assert REASON in panel(client_of(supervisor), first)

    batches.clear()
    monkeypatch.setattr(earlier_calls, "CALLS_AT_ONCE", 2)
    enqueue("summaries.catch_up")
    run_pending()
    assert batches == [[second.pk, third.pk], [first.pk]]
    assert Call.objects.get(pk=first.pk).queue_entry.mood == "positive"


@pytest.fixture
def never_read(agent):
    """Two calls as an earlier release left them, the older first."""
    calls = [scored_call(agent, is_read=False) for _ in range(2)]
    Waiting.objects.all().delete()
    Job.objects.all().delete()
    return calls


def test_old_calls_are_read_newest_first_and_keep_their_forms(never_read, batches):
    forms = set(Prefill.objects.all())
    read_earlier_calls()
    assert batches == [[call.pk] for call in never_read[::-1]]
    assert [summary.mood_end for summary in Summary.objects.all()] == ["positive"] * 2
    assert set(Prefill.objects.all()) == forms
    assert not Job.objects.filter(name="scoring.assess").exists()


def test_old_calls_wait_for_the_readers_backlog(never_read, agent):
    scored_call(agent, is_read=False)
    read_earlier_calls()
    assert not StoredReading.objects.exists()


def test_old_calls_are_never_sent_to_a_server(never_read, monkeypatch, offline):
    monkeypatch.setenv("CALLQA_JUDGE_URL", "http://127.0.0.1/v1")
    read_earlier_calls()
    assert (Usage.objects.count(), Summary.objects.filter(was_tried=True).count()) == (0, 0)


@pytest.mark.parametrize(("error", "read"), [(MemoryError, 1), (ReaderUnavailable, 2)])
def test_only_a_call_that_broke_the_reader_is_left_out(never_read, monkeypatch, error, read):
    with monkeypatch.context() as patched, suppress(MemoryError):
        patched.setattr(ScriptedReader, "read", Mock(side_effect=error))
        read_earlier_calls()
    read_earlier_calls()
    assert StoredReading.objects.count() == read


def test_erasing_a_call_takes_its_summary_and_correction(call, supervisor):
    correct_mood(call, "neutral", "neutral", supervisor)
    remove_calls([call])
    assert (Summary.objects.count(), MoodCorrection.objects.count()) == (0, 0)
