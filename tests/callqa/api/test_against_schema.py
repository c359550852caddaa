"""Schemathesis's requests, valid and not, as every role. `CALLQA_FUZZ_EXAMPLES` makes more."""

import json
from io import BytesIO

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from knox.models import AuthToken
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from callqa.calls.files import playback_of
from callqa.calls.models import Call
from callqa.intake.models import Import
from callqa.live.dialogues import take_turn
from callqa.reasons.models import Reason
from callqa.reviews.disputes import contest
from callqa.reviews.reviewing import add_comment
from callqa.tags.labelling import label_utterance
from ml.escalation.turns import Turn
from tests.callqa.reasons.factories import reason_of_two_kinds
from tests.callqa.web.visiting import undone
from tests.factories import GOOD_CALL, reviewed, scored_call
from tests.ml.fuzzing import seeded

TRANSCRIPT = GOOD_CALL.encode()
CHECKS = [
    *(not_a_server_error, status_code_conformance),
    *(content_type_conformance, response_schema_conformance),
]
few = settings(
    seeded,
    max_examples=seeded.max_examples // 10,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


@pytest.fixture
def app(db, offline):
    # As Django's test client does, or the first request would end the test's transaction.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield WSGIHandler()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def real(call, agent, supervisor, colleague):
    """For each resource, the id of a row and a body that it accepts."""
    scored_call(), scored_call(agent)
    playback_of(call).write_bytes(b"sound")
    Call.objects.update(has_audio=True, recording_state="stored")
    add_comment(call, colleague, "Well put.")
    review = reviewed(call, colleague, empathy="no", agent_name="no")
    dispute = contest(call, agent, "empathy", "yes", "I said sorry.")
    line = call.utterances.first()
    label_utterance(line, supervisor, {"hold": None}, [], "review")
    take_turn(supervisor, "d1", 1, Turn("Hello.", "Hi."), agent)
    batch = Import.objects.create(title="Sent", started_by=supervisor)
    file = batch.files.create(name="a.wav", outcome="failed")
    contested = {"call": call.pk, "criterion": "agent_name", "wanted": "yes", "value": "yes"}
    other = Reason.objects.create(name="Other").pk
    return {
        "calls": (call.pk, {}),
        "reviews": (review.pk, {}),
        "disputes": (dispute.pk, contested | {"reason": "I did.", "decision": "So you did."}),
        "labels": (None, {"utterance": line.pk, "tags": {"hold": None}}),
        "dialogues": ("d1", {"turn": 2, "agent": agent.phone_id, "team": agent.team.name}),
        "submissions": (file.pk, {"file": TRANSCRIPT, "agent": agent.phone_id}),
        "erasures": (None, {"call": call.pk, "calls": 1}),
        "reasons": (
            reason_of_two_kinds().pk,
            {"name": "Bills", "into": other, "call": call.pk, "reason": other},
        ),
        "rubrics": (1, {}),
        "scores": (None, {}),
        "surveys": (None, {"kind": "csat", "score": 4, "best": 5, "worst": 1}),
    }


def generated(operation, mode):
    cases = []
    few(given(operation.as_strategy(mode))(lambda case: cases.append(case)))()
    return cases


def with_real_ids(case, pk, body):
    return case.operation.Case(
        path_parameters=dict.fromkeys(case.path_parameters or (), pk),
        query=case.query,
        body=case.body | body if isinstance(case.body, dict) else case.body,
        media_type=case.media_type,
    )


def named_upload(body):
    """Schemathesis gives a file no suffix, and so it would be turned away unread."""
    if not (isinstance(body, dict) and body.get("file") == TRANSCRIPT):
        return {}
    fields = {k: v if isinstance(v, str) else json.dumps(v, default=str) for k, v in body.items()}
    return {"data": fields | {"file": (BytesIO(TRANSCRIPT), "a.txt")}}


def test_every_reply_is_one_that_the_schema_describes(
    app, real, agent, supervisor, admin, annotator
):
    senders = [
        {"Authorization": f"Token {AuthToken.objects.create(person)[1]}"}
        for person in (supervisor, agent, admin, annotator)
    ]
    schema = schemathesis.openapi.from_wsgi("/api/schema/?format=json", app, headers=senders[0])
    operations, faults, succeeded = [each.ok() for each in schema.get_all_operations()], {}, set()

    def send(case, headers):
        with undone():
            reply = case.call(headers=headers, **named_upload(case.body))
        try:
            case.validate_response(reply, checks=CHECKS)
        except FailureGroup as group:
            for failure in group.exceptions:
                sent = f"{case.path_parameters} {case.query} {case.body!r:.300}"
                faults.setdefault((case.operation.label, failure.title), f"{failure!s:.400} {sent}")
        if reply.status_code < 300:
            succeeded.add(case.operation.label)
        return reply.status_code

    for operation in operations:
        pk, body = real[operation.path.split("/")[3]]
        valid = generated(operation, GenerationMode.POSITIVE)
        first = with_real_ids(valid[0], pk, body)
        let_in = [headers for headers in (*senders, {}) if send(first, headers) not in (401, 403)]
        for number, case in enumerate(valid + generated(operation, GenerationMode.NEGATIVE)):
            for each in (case, with_real_ids(case, pk, body)):
                send(each, let_in[number % len(let_in)])

    assert not faults, "\n".join(f"{where}: {what}" for where, what in faults.items())
    assert succeeded == {operation.label for operation in operations}
