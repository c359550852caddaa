from callqa.jobs.models import Job
from callqa.jobs.queue import enqueue
from callqa.jobs.worker import run_pending
from callqa.reviews.holds import hold
from callqa.reviews.models import QueueEntry, Review
from ml.sampling.draws import How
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


def blind_reviews(agent, supervisor, count):
    """Every third call had no refund."""
    for number in range(count):
        text, value = (GOOD_CALL, "yes") if number % 3 else (POOR_CALL, "no")
        call = scored_call(agent, text)
        draft = Review.objects.filter(pk=hold(call, supervisor).pk)
        draft.update(is_blind=True, pick=How.RANDOM, chance=0.1)
        QueueEntry.objects.filter(call=call).update(chance=0.1)
        reviewed(call, supervisor, refunded=value)
    Job.objects.all().delete()
