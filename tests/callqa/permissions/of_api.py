from knox.models import AuthToken

from callqa.intake.models import Import
from tests.callqa.permissions.cases import SIGNED_IN, Case, the_call
from tests.callqa.permissions.of_calls import with_audio
from tests.callqa.permissions.of_reviews import a_dispute
from tests.factories import reviewed

CALL_READERS = {"agent", "teammate", "supervisor", "outsider"}


def a_submission(world):
    batch = Import.objects.create(title="Sent", started_by=world.supervisor)
    return [batch.files.create(name="a.wav", outcome="failed").pk]


def a_token(world):
    return [AuthToken.objects.create(world.admin)[0].token_key]


CASES = {
    "api:schema": Case(SIGNED_IN),
    "api:reference": Case(SIGNED_IN),
    "api:tokens": Case(SIGNED_IN - {"annotator"}),
    "api:revoke": Case({"admin"}, a_token, "post"),
    "api:submission-list": Case({"supervisor", "outsider", "admin"}),
    "api:submission-detail": Case({"supervisor", "admin"}, a_submission),
    "api:call-list": Case(CALL_READERS),
    "api:call-detail": Case({"agent", "supervisor"}, the_call),
    "api:call-transcript": Case({"agent", "supervisor"}, the_call),
    "api:call-evaluations": Case({"agent", "supervisor"}, the_call),
    "api:call-audio": Case({"agent", "supervisor"}, with_audio),
    "api:review-list": Case(CALL_READERS),
    "api:review-detail": Case(
        {"agent", "supervisor"}, lambda world: [reviewed(world.call, world.supervisor).pk]
    ),
    "api:dispute-list": Case(CALL_READERS),
    "api:dispute-detail": Case({"agent", "supervisor"}, a_dispute),
    "api:dispute-decision": Case({"supervisor"}, a_dispute, "post"),
    "api:score-list": Case(CALL_READERS),
    "api:survey-list": Case(CALL_READERS | {"admin"}),
    "api:rubric-list": Case(SIGNED_IN - {"annotator"}),
    "api:rubric-detail": Case(SIGNED_IN - {"annotator"}, lambda world: [1]),
    "api:label-list": Case({"admin"}),
}
