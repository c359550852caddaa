"""What must hold when a reading comes after people or other workers have moved on."""

from django.utils import timezone

from callqa.jobs.models import Job, Worker
from callqa.judge import backlog
from callqa.judge.models import StoredReading
from callqa.notices.models import Notice
from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from callqa.reviews.transcript_edits import correct_text
from callqa.rubrics.versions import STARTER_RUBRIC, publish
from callqa.scoring.assessment import assess_calls
from tests.factories import SWEARING_CALL, scored_call, work


def test_a_blind_reviewer_is_not_told_of_an_auto_fail_and_others_only_once(
    agent, admin, supervisor, colleague
):
    publish(STARTER_RUBRIC.read_text(), admin)
    call = scored_call(agent, SWEARING_CALL, is_read=False)
    Review.objects.filter(pk=hold(call, supervisor).pk).update(is_blind=True)
    work()
    correct_text(call.utterances.last(), "Thanks for calling, bye.", supervisor)
    work()
    assert call.prefills.get(is_current=True).suspected_auto_fails == ["no_profanity"]
    told = [Notice.objects.filter(person=user).count() for user in (supervisor, colleague)]
    assert told == [0, 1]


def test_every_reading_worker_gets_a_job_of_its_own(agent):
    for name in "abc":
        Worker.objects.create(
            name=name, lane="reading", started_at=(now := timezone.now()), seen_at=now
        )
    for _ in range(3):
        scored_call(agent, is_read=False)
    backlog.work_for_a_turn()
    assert Job.objects.filter(name="judge.answer").values("key").distinct().count() == 3


def test_a_call_that_one_reader_refused_says_so_and_is_read_by_the_next(call):
    StoredReading.objects.update(doubt="the server refused this call", reader="an earlier one")
    assess_calls([call.pk])
    assert "the server refused this call" in call.prefills.get(is_current=True).reasons
    work()
    assert StoredReading.objects.get().doubt == ""
