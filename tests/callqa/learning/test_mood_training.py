from dataclasses import replace

import numpy as np
from django.urls import reverse

from callqa.calls.models import Call
from callqa.erasure.unlearning import unlearn
from callqa.judge.models import StoredReading
from callqa.learning import mood_training, runs, schedule
from callqa.learning.models import Run
from callqa.summaries.corrections import correct_mood
from callqa.summaries.models import Summary
from callqa.trained.models import ModelKind, current
from tests.factories import reviewed, scored_call, work

SHORT_CALL = """\
Agent: Good morning, how can I help you?
Customer: What time does the shop on the high street close?
Agent: It closes at six, and I will send you a text with the hours.
Customer: That is great, thank you."""


def read_call(agent, *, is_curt):
    """The same words each time. Only the reader's components tell that a customer is curt."""
    call = scored_call(agent, SHORT_CALL)
    components = np.full((4, 8), 1 if is_curt else -1, np.float16)
    data = replace(call.reading.value, components=components).to_bytes()
    StoredReading.objects.filter(call=call).update(data=data, basis="scripted")
    return call


def train():
    return runs.attempt(ModelKind.MOOD, mood_training.train, lambda *_: None)


def mood_of(call):
    work()
    return Summary.objects.get(call=call).mood_end


def test_too_few_corrections_train_nothing(call, supervisor):
    correct_mood(call, "neutral", "neutral", supervisor)
    assert schedule.news().moods == 1
    run = train()
    assert (run.outcome, current(ModelKind.MOOD)) == (Run.Outcome.TOO_LITTLE, None)
    assert "needs 10 read calls whose mood" in run.reason


def test_corrections_change_the_mood_of_like_calls_until_they_are_rolled_back(
    shop, agent, supervisor, admin, client_of
):
    for _ in range(18):
        correct_mood(read_call(agent, is_curt=True), "neutral", "neutral", supervisor)
    for _ in range(5):
        reviewed(read_call(agent, is_curt=False), supervisor)
    curt, warm = read_call(agent, is_curt=True), read_call(agent, is_curt=False)
    assert (mood_of(curt), mood_of(warm)) == ("positive", "positive")

    run = train()
    assert run.outcome == Run.Outcome.PROMOTED
    assert run.figures[0].current < 0.7 < 0.9 < run.figures[0].candidate
    assert (mood_of(curt), mood_of(warm)) == ("neutral", "positive")

    client_of(admin).post(reverse("learning:use_shipped_mood"))
    assert mood_of(curt) == "positive"

    taught = Call.objects.get(pk=run.version.lessons.first().call)
    unlearn([taught])
    assert not run.version.lessons.exists()
