from django.db import transaction

from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.worker import run_pending
from callqa.judge import checking
from callqa.reviews.holds import hold
from callqa.reviews.models import Review
from callqa.rubrics.models import Series
from ml.sampling.draws import How
from tests.callqa.reviews.drawing import give_chance
from tests.factories import GOOD_CALL, POOR_CALL, reviewed, scored_call
from tests.ml.judge.samples import lines_in, reply

RUBRIC = """
key: refunds
title: Refunds
children:
  - {key: greets, title: Greeted, rule: greeting}
  - key: refunded
    title: Did the agent refund the charge?
    method: judge
    plan:
      - {title: Paid back, description: The agent refunded the second charge.}
tags:
  - {key: greeting, title: Greeting, phrases: [good morning]}
"""


def truthfully(request):
    lines = lines_in(request)
    refunds = [(number, text) for number, _, text in lines if "have refunded" in text]
    return reply("yes" if refunds else "no", refunds or [(lines[1][0], lines[1][2])])


def judge_everything():
    enqueue("judge.answer")
    run_pending()


def machine_answer(call, key="refunded"):
    return call.prefills.get(is_current=True).answers[key]


def past_calls(agent, count, one_poor_in=3):
    return [scored_call(agent, GOOD_CALL if n % one_poor_in else POOR_CALL) for n in range(count)]


def truth(call):
    return "yes" if call.utterances.filter(text__contains="have refunded").exists() else "no"


def started_check(by, key="refunded"):
    """A check of the main rubric's question, ready for its answers."""
    series = Series.main()
    check = checking.start(series, series.working.criterion(key), by)
    run_pending()
    check.refresh_from_db()
    return check


def finished_check(by, value_of=truth, key="refunded"):
    check = started_check(by, key)
    while row := checking.pending(check).first():
        checking.answer(check, row.call_id, value_of(row.call), by)
    run_pending()
    check.refresh_from_db()
    return check


def blind_reviews(agent, supervisor, count, value=None):
    """Every third call had no refund. The reviewer says so, unless a `value` is given."""
    for number in range(count):
        call = scored_call(agent, GOOD_CALL if number % 3 else POOR_CALL)
        with transaction.atomic():
            draft = Review.objects.filter(pk=hold(call, supervisor).pk)
        draft.update(is_blind=True, pick=How.RANDOM, chance=0.1)
        give_chance(0.1, call)
        reviewed(call, supervisor, refunded=value or truth(call))
    Job.objects.all().delete()
