import json

import pytest
from django.urls import reverse
from django.utils import timezone

from callqa.jobs.models import Job, State
from callqa.judge import backlog
from callqa.judge.models import Opinion, StoredReading, Usage, Waiting
from tests.callqa.judge.steps import judge_everything, machine_answer, truthfully
from tests.factories import GOOD_CALL, scored_call
from tests.ml.judge.samples import completion, mark_as_scripted, rejection
from tests.reader import HINT


@pytest.fixture
def call(agent):
    return scored_call(agent, is_read=False)


def try_again_later():
    earlier = timezone.now() - backlog.REST_AFTER_A_PROBLEM
    Usage.objects.update(tried_at=earlier)
    Waiting.objects.update(due_at=earlier)
    judge_everything()


def test_an_outage_delays_only_the_readers_answers(server, call, admin, client_of):
    server.marking = lambda request: (401, {})
    judge_everything()
    judge_everything()
    assert (len(server.line_requests), Job.objects.exclude(state=State.DONE).count()) == (1, 0)
    assert machine_answer(call, "greets")["value"] == "yes"
    assert "answered 401" in client_of(admin).get(reverse("judge:overview")).text

    server.marking = mark_as_scripted
    try_again_later()
    usage = Usage.objects.get()
    assert (usage.calls, usage.requests, usage.tokens_read, usage.problem) == (1, 3, 200, "")
    assert (StoredReading.objects.get().doubt, Waiting.objects.count()) == ("", 0)


def test_a_filtered_call_is_left_unsure_and_holds_up_no_other(server, agent):
    def filtered(answer):
        refusal = rejection("The prompt was filtered.", code="content_filter")
        return lambda request: refusal if HINT in json.dumps(request) else answer(request)

    server.usually, server.marking = filtered(truthfully), filtered(mark_as_scripted)
    refused = scored_call(agent, f"{GOOD_CALL.strip()}\nCustomer: {HINT}", is_read=False)
    other = scored_call(agent, is_read=False)
    backlog.hurry(refused)
    judge_everything()
    assert [call.opinions.get().value for call in (refused, other)] == ["unsure", "yes"]
    doubts = dict(StoredReading.objects.values_list("call", "doubt"))
    assert doubts == {refused.pk: "the model server refused to read this call", other.pk: ""}
    assert (Waiting.objects.count(), Usage.objects.get().problem) == (0, "")


def test_a_cut_reply_is_not_stored_and_is_asked_for_again(server, call):
    server.usually = lambda request: completion("", "length", written=request["max_tokens"])
    judge_everything()
    assert (Opinion.objects.count(), Waiting.objects.count()) == (0, 1)
    server.usually = truthfully
    try_again_later()
    assert (Opinion.objects.get().value, len(server.line_requests)) == ("yes", 1)


@pytest.mark.parametrize(
    ("name", "value", "problem"),
    [
        ("TIMEOUT", "soon", "CALLQA_JUDGE_TIMEOUT must be a number above 0."),
        ("API_KEY", "“secret”", "CALLQA_JUDGE_API_KEY holds a character that no key has."),
        ("URL", "localhost/v1", "The model server's address must be an http:// or https:// URL."),
    ],
)
def test_a_mistyped_setting_is_named(server, call, monkeypatch, name, value, problem):
    monkeypatch.setenv(f"CALLQA_JUDGE_{name}", value)
    judge_everything()
    assert Usage.objects.get().problem == problem
