import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.jobs.models import Job
from callqa.jobs.worker import run_pending
from callqa.judge import backlog
from callqa.judge.backends import Local, current_judge
from callqa.judge.models import Opinion, StoredReading, Usage, Waiting
from callqa.judge.opinions import NO_READING
from callqa.reviews.transcript_edits import correct_text
from callqa.rubrics.models import Series
from tests.callqa.judge.steps import judge_everything
from tests.factories import GOOD_CALL, POOR_CALL, reviewed, scored_call
from tests.reader import HINT, ScriptedReader


def test_every_call_is_read_even_if_it_is_not_scored(model, agent):
    Series.objects.update(sites=["Leeds"])
    calls = [
        scored_call(agent, is_read=False, site="Leeds"),
        scored_call(agent, "Agent: Hello?", is_read=False, site="Leeds"),
        scored_call(agent, is_read=False, site="Leeds", not_scorable="A test call"),
        uncovered := scored_call(agent, is_read=False, site="Manila"),
    ]
    judge_everything()
    assert {reading.call for reading in StoredReading.objects.all()} == set(calls)
    assert (len(model.read), Waiting.objects.count(), uncovered.opinions.count()) == (4, 0, 0)


def test_opened_calls_are_read_first_then_the_riskier_then_the_reviewed(
    model, agent, supervisor, rubric, client_of
):
    def unread(name, text):
        return scored_call(agent, f"{text}\nCustomer: {name}", is_read=False)

    heard = unread("Reviewed.", POOR_CALL)
    reviewed(heard, supervisor)
    Waiting.objects.all().delete()
    backlog.add_trials([heard.pk], rubric)
    unread("Fine.", GOOD_CALL)
    unread("Risky.", POOR_CALL)
    opened = unread("Opened.", GOOD_CALL)
    client, url = client_of(supervisor), reverse("judge:awaited_reading", args=[opened.pk])
    client.post(url)
    run_pending()
    order = [dialogue.utterances[-1].text for dialogue in model.read]
    assert order == ["Opened.", "Risky.", "Fine.", "Reviewed."]
    assert "has now been read" in client.post(url).text


@pytest.fixture
def no_purge(monkeypatch):
    """PostgreSQL cannot rewrite the search index inside a test's transaction."""
    monkeypatch.setattr("callqa.reports.tasks.purge", lambda: None)


@pytest.mark.usefixtures("no_purge")
def test_an_edited_transcript_loses_its_reading_and_is_read_again(model, call, supervisor):
    judge_everything()
    correct_text(call.utterances.get(position=2), HINT, supervisor)
    assert not StoredReading.objects.exists()
    run_pending()
    assert StoredReading.objects.get().value.highest("self_harm") > 0.9
    assert (len(model.read), Opinion.objects.get().revision) == (2, 2)


@pytest.mark.usefixtures("no_purge")
def test_a_reading_of_a_transcript_that_changed_meanwhile_is_not_kept(model, agent, supervisor):
    call = scored_call(agent, is_read=False)
    model.before = lambda _: correct_text(call.utterances.get(position=2), HINT, supervisor)
    judge_everything()
    assert StoredReading.objects.get().value.highest("self_harm") > 0.9
    assert len(model.read) == 2


class GivesNoReading(ScriptedReader):
    reads = 0

    def read(self, dialogue, criteria, *, with_turns=True, suspects=()):
        self.reads += 1
        if self.reads > 5:
            pytest.fail("The call goes back and forth between reading and assessing.")
        return None, super().read(dialogue, criteria, with_turns=False)[1]


def test_a_reader_that_gives_no_reading_is_not_asked_for_ever(agent, monkeypatch):
    reader = GivesNoReading()
    monkeypatch.setattr(Local, "load", lambda *_: reader)
    scored_call(agent, is_read=False)
    judge_everything()
    assert (reader.reads, StoredReading.objects.get().doubt) == (1, NO_READING)
    assert not Waiting.objects.exists()


def test_once_a_call_is_read_and_assessed_nothing_is_left_to_do(model, agent):
    scored_call(agent, is_read=False)
    judge_everything()
    assert Job.objects.filter(name="scoring.assess").count() == 1
    assert not Job.objects.unfinished().filter(name__startswith="judge.").exists()
    assert (len(model.read), Waiting.objects.count()) == (1, 0)


def test_a_call_that_crashes_the_reader_is_put_off_and_holds_up_no_other(model, agent):
    def crash(dialogue):
        if dialogue.utterances[0].text == "Yeah?":
            raise ValueError

    model.before = crash
    crashing, other = (scored_call(agent, text, is_read=False) for text in (POOR_CALL, GOOD_CALL))
    judge_everything()
    judge_everything()
    waiting = Waiting.objects.get()
    assert (waiting.call, waiting.tries, waiting.due_at > timezone.now()) == (crashing, 1, True)
    assert StoredReading.objects.get().call == other


def test_the_reader_page_says_how_long_the_waiting_calls_will_take(agent, admin, client_of):
    def page():
        return client_of(admin).get(reverse("judge:overview")).text

    for _ in range(3):
        scored_call(agent, is_read=False)
    assert "Not known yet" in page()
    Usage.objects.create(judge=current_judge().name, day=timezone.localdate(), calls=5, seconds=400)
    assert "About 4 minutes</strong>until they are read, at 80 seconds a call" in page()
