from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.calibration.rounds import start_round
from callqa.erasure.removal import remove_calls
from callqa.jobs.models import Job, Lane
from callqa.jobs.worker import run_pending
from callqa.judge import backlog, check_jobs, checking, distilling
from callqa.judge.models import CheckedCall, Opinion, QuestionCheck
from callqa.judge.trust import check_trust
from callqa.refusal import Refusal
from callqa.reviews.transcript_edits import swap_speakers
from callqa.rubrics import drafts
from callqa.rubrics.models import Series
from callqa.rubrics.versions import publish
from callqa.scoring.assessment import assess_calls
from ml.reader.reading import ReaderUnavailable
from ml.rubric.editing import fingerprint
from ml.rubric.form import Criterion
from tests.callqa.judge.steps import (
    RUBRIC,
    blind_reviews,
    finished_check,
    judge_everything,
    machine_answer,
    past_calls,
    started_check,
    truth,
)
from tests.factories import POOR_CALL, person, reviewed, scored_call


def drafted(by, key="paid", **fields):
    criterion = Criterion(key=key, title="Was the money paid back?", method="judge", **fields)
    drafts.add_part(Series.main(), by, criterion)
    return criterion


def begin(by, key="refunded"):
    return checking.start(Series.main(), Series.main().working.criterion(key), by)


def test_a_check_corrects_a_leaning_model_without_reading_again_and_the_question_counts(
    model, agent, checker, client_of, monkeypatch
):
    monkeypatch.setattr(check_jobs, "ANSWERS_AT_ONCE", 10)
    model.lean, client = 6, client_of(checker)
    calls = past_calls(agent, 24, one_poor_in=4)
    judge_everything()
    assert set(Opinion.objects.values_list("value", flat=True)) == {"yes"}

    check = finished_check(checker)
    counts = {"answers": 20, "agreed": 20, "passes": 14, "failures": 6, "found": 6}
    assert (check.tally, check.counts) == (counts | {"false_alarms": 0}, True)
    assert [machine_answer(call)["value"] for call in calls] == [*map(truth, calls)]
    assert len(model.read) == 24
    shown = client.get(check.get_absolute_url()).text
    for part in ("20 of 20", "6 of 6", "counts from now on", "not a random sample"):
        assert part in shown
    assert "20 of 20 agreed" in client.get(reverse("judge:overview")).text

    later = scored_call(agent, POOR_CALL)
    judge_everything()
    assert machine_answer(later)["value"] == "no"


def test_a_draft_s_answers_outlast_reassessing_and_count_once_it_is_published(
    model, agent, checker
):
    calls = past_calls(agent, 18)
    judge_everything()
    drafted(checker)
    started_check(checker, "paid")
    assess_calls([call.pk for call in calls])
    assert finished_check(checker, key="paid").counts
    read = len(model.read)

    series = Series.main()
    drafts.publish_draft(series, checker, fingerprint(series.working, whole=True))
    run_pending()
    assert (machine_answer(calls[0], "paid")["value"], len(model.read)) == ("no", read)


def test_the_page_marks_the_evidence_and_is_the_same_whatever_the_judge_said(
    model, call, checker, client_of
):
    def page():
        text = client.get(check.get_absolute_url()).text
        return [line for line in text.splitlines() if "csrf" not in line.lower()]

    check, client = started_check(checker), client_of(checker)
    first = page()
    assert "<mark>I have refunded the second charge" in "".join(first)
    check.calls.update(machine="no", expected=0.01, scores=[-3, 3])
    Opinion.objects.update(value="no", confidence=0.6)
    assert page() == first


def test_only_calls_in_scope_that_the_admin_may_see_are_used(
    model, agent, checker, admin, outsider, client_of
):
    own, in_a_round = (scored_call(agent, site="Leeds") for _ in range(2))
    scored_call(agent, site="Manila")
    scored_call(agent, "Agent: Hello?", site="Leeds")
    scored_call(person("Una Falk", "agent", team=outsider.supervised_teams.get()), site="Leeds")
    start_round(admin, "May", [checker], admin, [in_a_round])
    Series.objects.update(sites=["Leeds"])
    with pytest.raises(Refusal, match="also a supervisor"):
        begin(admin)
    assert not QuestionCheck.objects.exists()

    check = started_check(checker)
    assert [row.call for row in check.calls.all()] == [own]
    shown = client_of(admin).get(check.get_absolute_url()).text
    assert ("you may not see" in shown, "charged twice" in shown) == (True, False)
    with pytest.raises(Refusal):
        checking.answer(check, own.pk, "no", admin)

    checking.answer(check, own.pk, "no", checker)
    run_pending()
    assert (
        "1 is on a call that you may not see" in client_of(admin).get(check.get_absolute_url()).text
    )
    shown = client_of(checker).get(check.get_absolute_url()).text
    assert "Checked as <strong>No</strong>, judged <strong>Yes</strong>" in shown


@pytest.mark.parametrize(
    ("value", "na_when", "is_replaced"),
    [(CheckedCall.SKIPPED, "", True), ("na", "greeting", True), ("na", "", False)],
)
def test_a_call_that_tells_nothing_is_replaced_by_one_like_it(
    model, agent, checker, monkeypatch, value, na_when, is_replaced
):
    monkeypatch.setattr(checking, "ANSWERS_A_ROUND", 2)
    past_calls(agent, 6, one_poor_in=2)
    drafted(checker, na_when=na_when)
    check = started_check(checker, "paid")
    row = checking.pending(check).filter(machine="no").first()
    checking.answer(check, row.call_id, value, checker)
    assert checking.pending(check).count() == 1 + is_replaced
    assert not is_replaced or checking.pending(check).last().machine == "no"


def test_an_answer_can_be_undone_but_not_overwritten_or_made_up(model, agent, checker):
    past_calls(agent, 2)
    check = started_check(checker)
    row = checking.pending(check).first()
    with pytest.raises(Refusal, match="not one of"):
        checking.answer(check, row.call_id, "unsure", checker)
    checking.answer(check, row.call_id, "yes", checker)
    with pytest.raises(Refusal, match="answered already"):
        checking.answer(check, row.call_id, "no", checker)
    checking.undo(check, checker)
    assert checking.pending(check).first() == row


def test_too_few_failures_fit_no_offset_and_a_second_round_adds_to_the_first(
    model, agent, checker, client_of
):
    first = past_calls(agent, 16, one_poor_in=8)
    check, client = finished_check(checker), client_of(checker)
    assert (check.counts, check.offset, machine_answer(first[0])["value"]) == (
        False,
        None,
        "unsure",
    )
    shown = client.get(check.get_absolute_url()).text
    assert ("4 calls that fail" in shown, "Check 20 more" in shown) == (True, True)
    with pytest.raises(Refusal, match="left to check"):
        begin(checker)

    past_calls(agent, 3, one_poor_in=1)
    client.post(reverse("judge:go_on", args=[check.pk]))
    check = finished_check(checker)
    assert (check.tally["answers"], check.tally["failures"], check.counts) == (19, 5, True)


def test_a_server_is_checked_without_an_offset(server, agent, checker):
    calls = past_calls(agent, 16)
    check = finished_check(checker)
    assert (check.counts, check.offset, len(server.requests)) == (True, None, 16)
    assert machine_answer(calls[0])["value"] == "no"


def test_blind_reviews_withdraw_it_only_by_disagreeing(
    model, agent, checker, supervisor, client_of
):
    call = past_calls(agent, 16)[0]
    check = finished_check(checker)

    def after_blind_reviews(count, value):
        blind_reviews(agent, supervisor, count, value)
        judge_everything()
        check_trust()
        run_pending()
        return machine_answer(call)["value"]

    assert after_blind_reviews(2, "no") == "no"
    assert after_blind_reviews(9, "no") == "unsure"
    assert "have since withdrawn it" in client_of(checker).get(check.get_absolute_url()).text


@pytest.mark.parametrize("change", ["question", "model"])
def test_another_question_or_model_starts_afresh(
    model, agent, checker, client_of, monkeypatch, change
):
    model.lean = 6
    call = past_calls(agent, 16)[0]
    check = finished_check(checker)
    assert machine_answer(call)["value"] == "no"
    if change == "question":
        publish(RUBRIC.replace("the second charge", "the money"), checker)
    else:
        monkeypatch.setenv("CALLQA_JUDGE_MODEL", "another/model")
    check_trust()
    run_pending()
    assert (machine_answer(call)["value"], call.opinions.last().value) == ("unsure", "yes")
    assert "no longer holds" in client_of(checker).get(check.get_absolute_url()).text
    assert begin(checker) != check


def test_a_submitted_review_keeps_the_answer_from_before_the_offset(
    model, agent, checker, supervisor, client_of
):
    model.lean = 6
    call = past_calls(agent, 16)[0]
    judge_everything()
    reviewed(call, supervisor, refunded="no")
    finished_check(checker)
    assert "Judge suggests Yes" in client_of(supervisor).get(call.get_absolute_url()).text
    assert call.opinions.order_by("pk").last().value == "no"


def test_an_offset_that_comes_while_a_call_is_read_reaches_that_call(model, agent, checker):
    model.lean = 6
    past_calls(agent, 16)
    check = started_check(checker)
    for row in checking.pending(check):
        checking.answer(check, row.call_id, truth(row.call), checker)
    late = scored_call(agent, POOR_CALL)
    model.before = lambda dialogue: run_pending([Lane.QUICK])
    backlog.work_for_a_turn()
    run_pending()
    assert machine_answer(late)["value"] == "no"


def test_it_gives_way_to_an_opened_call_and_goes_on_where_it_was(model, agent, checker, client_of):
    past_calls(agent, 3)
    judge_everything()
    drafted(checker)
    check = begin(checker, "paid")
    opened = scored_call(agent, f"{POOR_CALL}\nAgent: Opened.", is_read=False)
    Job.objects.filter(name="judge.answer").delete()
    model.read.clear()
    model.before = lambda dialogue: backlog.hurry(opened)
    assert "0 of 3 calls" in client_of(checker).get(check.get_absolute_url()).text
    run_pending()
    was_opened = [each.utterances[-1].text == "Opened." for each in model.read]
    assert (was_opened, checking.pending(check).count()) == ([False, True, False, False], 3)


def test_an_outage_delays_it_and_a_call_that_crashes_the_judge_is_left_out(
    model, agent, checker, client_of
):
    def fail(dialogue):
        if errors:
            raise errors.pop()

    past_calls(agent, 3)
    judge_everything()
    drafted(checker)
    errors, model.before = [ValueError(), ReaderUnavailable("The disk is away.")], fail
    check = started_check(checker, "paid")
    shown = client_of(checker).get(check.get_absolute_url()).text
    assert ("The disk is away." in shown, "Stopped" in shown) == (True, False)
    for _ in range(2):
        Job.objects.filter(name=checking.READ_JOB).update(run_at=timezone.now())
        run_pending()
    assert sorted(check.calls.values_list("machine", flat=True)) == ["no", "unsure", "yes"]
    assert checking.pending(check).count() == 2


def test_reading_stops_when_the_question_leaves_the_draft_and_its_check_goes_in_time(
    model, call, checker
):
    judge_everything()
    drafted(checker)
    check = begin(checker, "paid")
    Series.objects.update(draft=None)
    run_pending()
    assert len(model.read) == 1
    QuestionCheck.objects.update(started_at=timezone.now() - timedelta(days=31))
    begin(checker)
    assert not QuestionCheck.objects.filter(question=check.question).exists()


def test_a_call_whose_transcript_changes_is_not_shown(model, call, checker, client_of):
    check = started_check(checker)
    swap_speakers(call, checker)
    client = client_of(checker)
    assert "No call is left to answer" in client.get(check.get_absolute_url()).text
    client.post(reverse("judge:finish", args=[check.pk]))
    run_pending()
    assert "It takes 16 answers" in client.get(check.get_absolute_url()).text


def test_checked_answers_teach_distillation_until_their_call_is_erased(model, agent, checker):
    def taught():
        found = distilling.examples(timezone.now())
        return [(e.call, a.value, a.is_reviewers) for e in found for a in e.answers]

    kept, erased, skipped, not_applicable = past_calls(agent, 4)
    values = {kept: "no", erased: "yes", skipped: CheckedCall.SKIPPED, not_applicable: "na"}
    check = finished_check(checker, values.get)
    assert taught() == [(kept, "no", True), (erased, "yes", True)]
    remove_calls([erased])
    assert (taught(), check.calls.count()) == ([(kept, "no", True)], 3)
