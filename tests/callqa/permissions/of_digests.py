from tests.callqa.permissions.cases import Case

SUPERVISORS = {"supervisor", "outsider"}


def a_shared_filter(world):
    return [
        world.supervisor.saved_filters.create(name="Cancel", query="q=cancel", is_shared=True).pk
    ]


CASES = {
    "digests:week": Case(SUPERVISORS),
    "digests:choose": Case(SUPERVISORS, method="post"),
    "digests:watch": Case(SUPERVISORS, a_shared_filter, "post"),
}
