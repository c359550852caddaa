from callqa.coaching.actions import record
from tests.callqa.permissions.cases import SIGNED_IN, Case


def the_agent(world):
    return [world.agent.pk]


def an_action(world):
    return [record(world.agent, world.supervisor, "greets", "Greeted", "Say hello.").pk]


CASES = {
    "coaching:edit_action": Case({"supervisor"}, an_action),
    "coaching:own_scores": Case({"agent", "teammate"}),
    "coaching:explanation": Case(SIGNED_IN),
    "coaching:agents": Case({"supervisor", "outsider"}),
    "coaching:scores": Case({"supervisor"}, the_agent),
    "coaching:one_to_one": Case({"supervisor"}, the_agent),
    "coaching:record_action": Case({"supervisor"}, the_agent, "post"),
}
