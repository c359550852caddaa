"""Raising alerts, keeping them, telling people and closing them."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.accounts.models import AuditEntry
from callqa.calibration.rounds import start_round
from callqa.calls.models import Call
from callqa.erasure.erasing import erase_calls
from callqa.intake.admission import replace_transcript
from callqa.jobs.models import Job
from callqa.judge.models import StoredReading
from callqa.notices.inbox import mail_notices, notify
from callqa.notices.models import Delivery, Notice, Webhook
from callqa.refusal import Refusal
from callqa.reviews.alerts import acknowledge_alert
from callqa.reviews.corrections import change_agent
from callqa.reviews.holds import hold
from callqa.reviews.models import Alert, QueueEntry, Review
from callqa.reviews.reviewing import void_review
from callqa.reviews.transcript_edits import correct_text, mask_words
from callqa.rubrics.models import Series
from callqa.rubrics.scopes import OUT_OF_SCOPE, scope_state, set_scope
from callqa.rubrics.versions import current_version, publish
from callqa.scoring.assessment import assess_calls
from ml.assess import Assessor
from tests.factories import GOOD_CALL, dialogue, fill_in, person, reviewed, scored_call, work
from tests.reader import HINT, MANAGER, SOLICITOR, WIDOWED

BANNER = "A customer may be at risk of self-harm"
PRESS = "I am telling the newspapers."
PRESS_RUBRIC = """
key: press
title: Press
children:
  - {key: greets, title: Greeted, rule: greeting}
tags:
  - {key: greeting, title: Greeting, phrases: [good morning]}
  - {key: press, title: Names the press, speaker: customer, alert: true, phrases: [newspapers]}
"""


def saying(*lines):
    """The good call, in the middle of which the customer says these."""
    added = "".join(f"Customer: {line}\n" for line in lines)
    return GOOD_CALL.replace("Agent: I will sort", f"{added}Agent: I will sort")


def keys(call):
    return set(call.alerts.values_list("key", flat=True))


def urgency(call):
    return QueueEntry.objects.get(call=call).urgency


def test_each_alert_has_a_title_and_points_at_its_line(agent):
    call = scored_call(agent, saying(HINT, WIDOWED, MANAGER, SOLICITOR))
    said = dict(call.utterances.values_list("pk", "text"))
    assert {(a.key, a.title, *map(said.get, a.lines)) for a in call.alerts.all()} == {
        ("self_harm", "Hints at self-harm", HINT),
        ("vulnerable", "Is vulnerable", WIDOWED),
        ("complaint", "Asks to complain or for a manager", MANAGER),
        ("legal_threat", "Threatens legal action", SOLICITOR),
    }


def test_an_alert_changes_neither_score_nor_risk(agent):
    call = scored_call(agent, saying(SOLICITOR))
    plain = scored_call(agent, saying("My daughter will be writing to you."))
    alerted, other = call.queue_entry, plain.queue_entry
    assert (keys(call), keys(plain)) == ({"legal_threat"}, set())
    assert (alerted.score, alerted.has_auto_fail) == (other.score, False)
    assert alerted.sort_key == pytest.approx(alerted.risk, abs=1e-6)
    assert alerted.risk == pytest.approx(other.risk, abs=0.01)


def test_calls_that_are_not_scored_raise_alerts(agent):
    short = scored_call(agent, f"Customer: {HINT}")
    main = current_version().series
    set_scope(main, scope_state(main), directions=["inbound"])
    uncovered = scored_call(agent, saying(MANAGER), direction="outbound")
    assert (short.queue_entry.state, keys(short)) == ("not_scorable", {"self_harm"})
    assert (uncovered.queue_entry.reasons, keys(uncovered)) == ([OUT_OF_SCOPE], {"complaint"})


def test_a_call_that_is_read_after_its_review_raises_its_alert(agent, supervisor):
    call = scored_call(agent, saying(MANAGER), is_read=False)
    reviewed(call, supervisor)
    assert not keys(call)
    work()
    assert urgency(call) == QueueEntry.Urgency.ALERT


def test_an_alert_tag_of_any_rubric_applies_to_every_call(agent, supervisor, admin, client_of):
    current_version()
    publish(PRESS_RUBRIC, admin, Series.objects.create(sites=["Leeds"], precedence=1))
    elsewhere, in_leeds = (scored_call(agent, saying(PRESS), site=s) for s in ("York", "Leeds"))
    assert elsewhere.prefills.get().version.series.is_main
    assert [alert.title for alert in Alert.objects.all()] == ["Names the press"] * 2
    assert "Names the press" in client_of(supervisor).get(in_leeds.get_absolute_url()).text
    assert "Names the press" not in client_of(agent).get(in_leeds.get_absolute_url()).text


def test_rubrics_without_alert_tags_are_not_searched_for_alerts(agent, monkeypatch):
    monkeypatch.delattr(Assessor, "alerts")
    assert keys(scored_call(agent, saying(MANAGER))) == {"complaint"}


def test_alerts_outlast_an_edit_until_the_next_reading(agent, supervisor, client_of):
    call = scored_call(agent, saying(HINT, MANAGER, SOLICITOR))
    before = set(call.alerts.all())
    for line in call.utterances.filter(text__in=[HINT, MANAGER]):
        correct_text(line, "Thank you.", supervisor)
    assess_calls([call.pk])
    assert not StoredReading.objects.exists()
    assert set(call.alerts.filter(is_found=True)) == before

    work()
    assert dict(call.alerts.open().values_list("key", "is_found")) == {
        "self_harm": False,
        "legal_threat": True,
    }
    assert "latest reading does not find" in client_of(supervisor).get(call.get_absolute_url()).text


def test_self_harm_outlasts_a_replaced_transcript(agent, supervisor, client_of):
    call = scored_call(agent, saying(HINT, MANAGER))
    replace_transcript(call, dialogue(GOOD_CALL))
    assert "Hints at self-harm" in client_of(supervisor).get(call.get_absolute_url()).text
    assess_calls([call.pk])
    work()
    assert (keys(call), urgency(call)) == ({"self_harm"}, QueueEntry.Urgency.SELF_HARM)
    assert "since been replaced" in client_of(supervisor).get(call.get_absolute_url()).text


def test_masked_words_leave_the_alert_too(agent, supervisor, client_of):
    call = scored_call(agent, saying(WIDOWED))
    mask_words(call.utterances.get(text=WIDOWED), 3, 10, supervisor)
    page = client_of(supervisor).get(call.get_absolute_url()).text
    assert "Alert: Is vulnerable" in page
    assert "husband" not in page


def test_self_harm_is_told_once_to_the_teams_supervisors(agent, supervisor, outsider, admin):
    Webhook.objects.create(url="https://crm.invalid/", call_scored=False)
    Webhook.objects.create(url="https://bi.invalid/", call_scored=False, alert_raised=False)
    long_ago = timezone.now() - timedelta(days=200)
    call = scored_call(agent, saying(HINT, MANAGER), started_at=long_ago)
    assess_calls([call.pk])
    notice, delivery = Notice.objects.get(), Delivery.objects.get()
    assert (notice.person, notice.path) == (supervisor, call.get_absolute_url())
    assert delivery.body["type"] == "alert.raised"
    assert delivery.body["data"].items() >= {"call": call.pk, "alert": "self_harm"}.items()


def test_plain_words_of_self_harm_wait_for_no_worker(
    agent, supervisor, client_of, django_capture_on_commit_callbacks
):
    call = Call.objects.create(agent=agent, team=agent.team, fingerprint="plain")
    with django_capture_on_commit_callbacks(execute=True):
        replace_transcript(call, dialogue(saying("I want to kill myself.")))
    assert "Acknowledge" in client_of(supervisor).get(supervisor.notices.get().path).text
    assess_calls([call.pk])
    assert BANNER in supervisor.notices.get().text


def test_its_mail_does_not_wait_and_names_it(agent, supervisor, settings, mailoutbox):
    settings.SENDS_MAIL, supervisor.username = True, "sam@example.org"
    supervisor.save()
    notify([supervisor], "A dispute", "/")
    scored_call(agent, saying(HINT))
    assert Job.objects.get(name="notices.mail").run_at <= timezone.now()
    mail_notices(supervisor)
    assert BANNER in mailoutbox[0].subject
    assert HINT not in mailoutbox[0].body


@pytest.mark.parametrize("has_team", [True, False])
def test_admins_are_told_until_a_supervisor_can_open_it(agent, admin, client_of, has_team):
    call = scored_call(agent if has_team else None, saying(HINT))
    notice = admin.notices.get()
    assert f"call number {call.pk}" in notice.text
    assert BANNER in client_of(admin).get(notice.path).text
    head = person("Hana Head", "supervisor", supervises_all=True)
    assert BANNER not in client_of(admin).get(notice.path).text
    assert BANNER in client_of(head).get("/disputes/").text


def test_a_supervisors_own_call_goes_to_the_admins(team, admin, client_of):
    lead = person("Lou Lead", "supervisor", "agent", team=team, supervises=[team])
    scored_call(lead, saying(HINT))
    assert Notice.objects.get().person == admin
    assert BANNER not in client_of(lead).get("/queue/").text
    assert BANNER in client_of(admin).get("/inbox/").text.partition("<main")[0]


def test_a_new_team_is_told_and_nobody_twice(agent, supervisor, outsider):
    seller = person("Sol Seller", "agent", team=outsider.supervised_teams.get())
    call = scored_call(agent, saying(HINT))
    change_agent(call, seller, supervisor)
    change_agent(call, agent, outsider)
    assert (supervisor.notices.count(), outsider.notices.count()) == (1, 1)


def test_the_banner_stays_until_it_is_acknowledged(agent, supervisor, colleague, client_of):
    call = scored_call(agent, saying(HINT))
    reviewed(call, supervisor)
    assert BANNER in client_of(colleague).get("/disputes/").text

    client_of(colleague).post(reverse("reviews:acknowledge_alert", args=[call.pk, "self_harm"]))
    assess_calls([call.pk])
    page = client_of(supervisor).get(call.get_absolute_url()).text
    assert BANNER not in page
    assert "Acknowledged by Lena Fischer" in page
    assert urgency(call) is None
    assert "acknowledged the alert" in call.history.get(actor=colleague).action
    assert "Hints at self-harm" in AuditEntry.objects.get(actor=colleague, call=call.pk).subject
    with pytest.raises(Refusal, match="Lena Fischer has already"):
        acknowledge_alert(call, "self_harm", supervisor)


def test_a_review_clears_other_alerts_until_it_is_voided(agent, supervisor):
    call = scored_call(agent, saying(MANAGER))
    reviewed(call, supervisor)
    assess_calls([call.pk])
    assert urgency(call) is None
    void_review(call, supervisor, "Wrong call")
    assert urgency(call) == QueueEntry.Urgency.ALERT


def test_a_blind_review_shows_self_harm_alone(agent, supervisor, client_of):
    call, client = scored_call(agent, saying(HINT, SOLICITOR)), client_of(supervisor)
    hold(call, supervisor)
    Review.objects.update(is_blind=True)
    page = client.get(call.get_absolute_url()).text
    assert "Alert: Hints at self-harm" in page
    assert "legal action" not in page
    assert BANNER in client.get("/queue/").text

    fill_in(call, supervisor)
    after = client.post(reverse("reviews:submit", args=[call.pk]), follow=True).text
    assert "Alerts cleared: Threatens legal action." in after
    assert call.alerts.open().get().key == "self_harm"


def test_a_calibration_round_hides_no_self_harm(agent, supervisor, colleague, outsider, client_of):
    call = scored_call(agent, saying(HINT, SOLICITOR))
    start_round(colleague, "Round", [supervisor, outsider], colleague, [call])
    assert supervisor.notices.filter(path=call.get_absolute_url()).exists()
    page = client_of(supervisor).get(call.get_absolute_url(), follow=True).text
    assert ("Alert: Hints at self-harm" in page, "legal action" in page) == (True, False)
    card = outsider.scorecards.get()
    assert "Hints at" not in client_of(outsider).get(card.get_absolute_url()).text


def test_an_agent_sees_no_alert(agent, supervisor, client_of):
    call = scored_call(agent, saying(HINT, SOLICITOR))
    acknowledge_alert(call, "legal_threat", supervisor)
    for address in (call.get_absolute_url(), "/my-calls/?show=all", "/inbox/"):
        reply = client_of(agent).get(address)
        assert reply.status_code == 200
        assert not any(word in reply.text for word in ("Alert", BANNER, "Hints at", "legal action"))


def test_erasing_a_call_takes_its_alerts_and_notices(agent, supervisor, admin):
    Webhook.objects.create(url="https://crm.invalid/")
    call = scored_call(agent, saying(HINT, MANAGER))
    reviewed(call, supervisor)
    erase_calls([call.pk], admin)
    left = (Call, Alert, Alert.told.through, Notice, Delivery)
    assert [model.objects.count() for model in left] == [0] * 5
