"""An alert goes out though the lanes that train and assess are busy."""

from datetime import timedelta

import pytest
from django.core import mail
from django.utils import timezone

from callqa.calls.models import Call
from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.models import Import
from callqa.jobs import leases
from callqa.jobs.models import Job, Lane
from callqa.jobs.worker import run_pending
from callqa.judge import backlog
from callqa.judge.models import StoredReading, Waiting
from callqa.notices.inbox import notify
from callqa.notices.models import Delivery, Webhook
from callqa.notices.webhooks import announce
from tests.factories import GOOD_CALL, POOR_CALL, scored_call
from tests.reader import HINT


def test_reading_and_sending_alone_get_an_alert_out(model, agent, supervisor, settings):
    settings.SENDS_MAIL, supervisor.username = True, "sam@example.com"
    supervisor.save()
    call = scored_call(agent, f"{GOOD_CALL}\nCustomer: {HINT}", is_read=False)
    run_pending([Lane.READING, Lane.SENDING])
    (sent,) = mail.outbox
    assert "at risk of self-harm" in sent.subject
    run_pending([Lane.QUICK, Lane.SENDING])
    assert (len(mail.outbox), call.alerts.get().key) == (1, "self_harm")


def test_a_new_call_is_read_before_a_riskier_one_of_last_week(model, agent):
    scored_call(agent, POOR_CALL, is_read=False, started_at=timezone.now() - timedelta(days=7))
    scored_call(agent, f"{GOOD_CALL}\nCustomer: New.", is_read=False)
    run_pending([Lane.READING])
    assert [each.utterances[-1].text == "New." for each in model.read] == [True, False]


def last_lines_read(model):
    run_pending([Lane.READING])
    return [each.utterances[-1].text for each in model.read]


def test_a_hint_of_harm_is_read_before_dealt_and_riskier_calls_unless_it_is_old(model, agent):
    old_hint, last_week = "I cannot cope any more.", timezone.now() - timedelta(days=7)
    scored_call(agent, f"{GOOD_CALL}\nCustomer: {HINT}", is_read=False)
    scored_call(agent, f"{GOOD_CALL}\nCustomer: {old_hint}", is_read=False, started_at=last_week)
    scored_call(agent, f"{POOR_CALL}\nCustomer: Risky.", is_read=False)
    dealt = scored_call(agent, f"{GOOD_CALL}\nCustomer: Dealt.", is_read=False)
    Waiting.objects.filter(call=dealt).update(priority=backlog.DEALT)
    assert last_lines_read(model) == [HINT, "Dealt.", "Risky.", old_hint]


def test_a_call_that_has_just_come_in_is_read_before_the_days_riskier_ones(model, agent):
    scored_call(agent, f"{POOR_CALL}\nCustomer: Earlier.", is_read=False)
    Call.objects.update(received_at=timezone.now() - timedelta(hours=1))
    scored_call(agent, f"{GOOD_CALL}\nCustomer: Now.", is_read=False)
    assert last_lines_read(model) == ["Now.", "Earlier."]


@pytest.mark.parametrize(("minutes", "order"), [(0, ["Good.", "Poor."]), (6, ["Poor.", "Good."])])
def test_the_latest_of_a_burst_is_read_first_and_later_the_riskiest(model, agent, minutes, order):
    scored_call(agent, f"{POOR_CALL}\nCustomer: Poor.", is_read=False)
    scored_call(agent, f"{GOOD_CALL}\nCustomer: Good.", is_read=False)
    Call.objects.update(received_at=timezone.now() - timedelta(minutes=minutes))
    assert last_lines_read(model) == order


def test_a_hint_of_harm_is_assessed_before_a_backlog_since_only_then_is_it_read(
    db, tmp_path, django_capture_on_commit_callbacks
):
    rows = [f"C{n},Customer,My parcel has not come." for n in range(3)] + [f"H,Customer,{HINT}"]
    (path := tmp_path / "chats.csv").write_text("\n".join(["Chat id,Speaker,Text", *rows]))
    with django_capture_on_commit_callbacks(execute=True):
        take_in(Import.objects.create(title="Chats"), path, Details())
    first = Job.objects.claimable(Lane.QUICK).filter(name="scoring.assess").first()
    assert Call.objects.get(pk=first.arguments["call"]).external_id == "H"


def test_a_call_on_which_the_reader_hung_holds_up_no_other(model, agent):
    hung, other = (scored_call(agent, text, is_read=False) for text in (POOR_CALL, GOOD_CALL))
    Waiting.objects.filter(call=hung).update(tries=1)
    Job.objects.filter(name="judge.answer").update(error=leases.OVERRAN, attempts=1)
    run_pending([Lane.READING])
    assert (StoredReading.objects.get().call, Waiting.objects.get().call) == (other, hung)


def test_alerts_are_sent_before_whatever_waits(supervisor, settings):
    settings.SENDS_MAIL, supervisor.username = True, "sam@example.com"
    Webhook.objects.create(url="https://hooks.invalid/", call_scored=True, alert_raised=True)
    announce("call.scored", [{}])
    notify([supervisor], "Urgent", "/", is_urgent=True)
    announce("alert.raised", [{}])
    scored, raised = Delivery.objects.order_by("pk")
    assert [job.arguments for job in Job.objects.claimable(Lane.SENDING)] == [
        {"delivery": raised.pk},
        {"person": supervisor.pk},
        {"delivery": scored.pk},
    ]


def test_a_webhook_that_hung_is_not_called_again_at_once(db):
    Webhook.objects.create(url="https://hooks.invalid/", call_scored=True)
    announce("call.scored", [{}])
    Job.objects.update(error=leases.OVERRAN, attempts=1)
    run_pending([Lane.SENDING])
    delivery = Delivery.objects.get()
    assert (delivery.attempts, delivery.outcome) == (1, "It did not finish answering in time.")
    assert Job.objects.unfinished().get(lane=Lane.SENDING).run_at > timezone.now()
