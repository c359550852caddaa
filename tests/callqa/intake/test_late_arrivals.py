"""A record or a recording that comes after its call changes no word of the transcript."""

import pytest

from callqa.calls.models import Call
from callqa.judge.models import Opinion
from callqa.reviews.models import Prefill
from callqa.scoring import assessment
from tests.callqa.intake.samples import wav
from tests.factories import reviewed, work

CAPTIONS = """\
WEBVTT

00:00.000 --> 00:02.000
<v Agent>Good morning, how can I help you with your order today?

00:02.000 --> 00:04.000
<v Customer>I was charged twice this month and I would like a refund.
"""
RECORD = "Call id,Start,Queue\nR-1,2026-03-25 10:00:00,Billing\n"


@pytest.mark.parametrize("late", [("cdr.csv", RECORD), ("R-1.wav", wav(4))], ids=["csv", "wav"])
def test_the_judges_answers_outlive_it(late, take, agent, supervisor):
    call = take("R-1.vtt", CAPTIONS, agent=agent).call
    work()
    reviewed(call, supervisor)
    Opinion.objects.create(call=call, revision=call.revision, findings=[])
    take(*late)
    work()
    call.refresh_from_db()
    assert call.fields or call.has_audio
    assert (call.revision, call.state, call.opinions.count()) == (1, "ready", 1)


def test_an_assessment_that_a_record_overtook_is_made_again(call, monkeypatch):
    store, before = assessment.store_prefills, Prefill.objects.get()

    def overtaken(*arguments):
        Call.objects.update(fields={"Queue": "Billing"})
        store(*arguments)

    monkeypatch.setattr(assessment, "store_prefills", overtaken)
    assessment.assess_calls([call.pk])
    assert Prefill.objects.get() == before
    work()
    assert Prefill.objects.get() != before
