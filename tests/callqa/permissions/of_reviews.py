from callqa.reviews.disputes import contest
from callqa.reviews.reviewing import add_comment
from tests.callqa.permissions.cases import Case, the_call
from tests.factories import reviewed

SUPERVISORS = {"supervisor", "outsider"}
EDITS = (
    *("skip", "rerank", "hold", "discard", "answer", "evidence", "comment", "submit"),
    *("swap_speakers", "set_speaker", "correct_text", "correction_masking", "mask"),
)


def a_comment(world):
    return [world.call.pk, add_comment(world.call, world.supervisor, "Well put.")[0].pk]


def an_alert(world):
    lines = [world.call.utterances.first().pk]
    return [
        world.call.pk,
        world.call.alerts.create(key="complaint", title="Cross", lines=lines).key,
    ]


def a_dispute(world):
    reviewed(world.call, world.supervisor, empathy="no")
    return [contest(world.call, world.agent, "empathy", "yes", "I said sorry.").pk]


CASES = {
    "reviews:disputes": Case(SUPERVISORS),
    "reviews:acknowledge": Case({"agent"}, the_call, "post"),
    "reviews:acknowledge_alert": Case({"supervisor"}, an_alert, "post"),
    "reviews:contest": Case({"agent"}, the_call, "post"),
    "reviews:decide": Case({"supervisor"}, a_dispute, "post"),
    "reviews:queue": Case(SUPERVISORS),
    "reviews:next": Case(SUPERVISORS, method="post"),
    "reviews:deal": Case(SUPERVISORS, method="post"),
    "reviews:undo_reranking": Case(SUPERVISORS, method="post"),
    "reviews:mine": Case({"agent", "teammate"}),
    "reviews:call": Case({"agent", "supervisor"}, the_call),
    "reviews:ready": Case({"agent", "supervisor"}, the_call),
    "reviews:action": Case({"supervisor"}, lambda world: [world.call.pk, "void"]),
    "reviews:delete_comment": Case({"supervisor"}, a_comment, "post"),
} | {f"reviews:{name}": Case({"supervisor"}, the_call, "post") for name in EDITS}
