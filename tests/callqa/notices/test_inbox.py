from datetime import timedelta
from smtplib import SMTPRecipientsRefused
from unittest.mock import Mock

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.jobs.models import Job
from callqa.jobs.worker import run_pending
from callqa.notices.inbox import mail_notices, notify
from callqa.scoring.assessment import assess_calls
from tests.factories import SWEARING_CALL, scored_call


def test_a_suspected_auto_fail_is_news_once_to_its_own_supervisors(agent, supervisor, outsider):
    call = scored_call(agent, SWEARING_CALL)
    assess_calls([call.pk])
    scored_call(agent, SWEARING_CALL, started_at=timezone.now() - timedelta(days=20))
    assert [notice.path for notice in supervisor.notices.all()] == [call.get_absolute_url()]
    assert not outsider.notices.exists()
    assert not agent.notices.exists()


def test_opening_the_inbox_reads_it(agent, client_of):
    notify([agent], "<b>Hello</b>", "/")
    first, second = (client_of(agent).get(reverse("notices:inbox")).text for _ in range(2))
    assert "&lt;b&gt;Hello" in first
    assert (">New<" in first, ">New<" in second) == (True, False)


def test_notices_are_gathered_into_one_mail_if_mail_is_set_up(
    agent, teammate, settings, mailoutbox
):
    agent.username = "dana@example.org"
    notify([agent], "Before mail was set up", "/")
    settings.SENDS_MAIL, settings.PUBLIC_URL = True, "https://qa.example.org"
    for path in ("/calls/1/", "/calls/2/"):
        notify([agent, teammate], "A review", path)
    assert Job.objects.get().arguments == {"person": agent.pk}
    mail_notices(agent)
    mail_notices(agent)
    (mail,) = mailoutbox
    assert (mail.to, mail.subject) == (["dana@example.org"], "CallQA: 2 notices")
    assert "https://qa.example.org/calls/2/" in mail.body


def test_a_line_break_in_a_name_starts_no_header(agent, settings, mailoutbox):
    agent.username, settings.SENDS_MAIL = "dana@example.org", True
    notify([agent], "Sam\r\nBcc: x@example.org reviewed", "/")
    mail_notices(agent)
    assert mailoutbox[0].subject == "CallQA: Sam Bcc: x@example.org reviewed"


@pytest.mark.parametrize(
    ("error", "tries", "sent"),
    [(TimeoutError(), 6, 2), (SMTPRecipientsRefused({}), 8, 0)],
    ids=["a silent server", "a refused address"],
)
def test_mail_outlasts_an_outage_which_is_met_once_for_everybody(
    agent, teammate, settings, mailoutbox, monkeypatch, error, tries, sent
):
    def run_jobs():
        Job.objects.update(run_at=timezone.now())
        run_pending()

    settings.SENDS_MAIL = True
    for person in (agent, teammate):
        person.username = f"{person.pk}@example.org"
        person.save()
    notify([agent, teammate], "An alert", "/", is_urgent=True)
    with monkeypatch.context() as broken:
        broken.setattr("callqa.notices.inbox.send_mail", send := Mock(side_effect=error))
        for _ in range(6):
            run_jobs()
    run_jobs()
    assert (send.call_count, len(mailoutbox)) == (tries, sent)
