from tests.callqa.permissions.cases import Case

CALL_READERS = {"agent", "teammate", "supervisor", "outsider"}
REPORT_READERS = {"supervisor", "outsider", "admin"}


def a_filter(world):
    return [world.agent.saved_filters.get_or_create(name="Refunds", query="q=refund")[0].pk]


CASES = {
    "reports:search": Case(CALL_READERS),
    "reports:save_filter": Case(CALL_READERS, method="post"),
    "reports:saved_filter": Case({"agent"}, a_filter),
    "reports:delete_filter": Case({"agent"}, a_filter, "post"),
    "reports:export_search": Case(CALL_READERS, lambda world: ["csv"]),
    "reports:export_queue": Case({"supervisor", "outsider"}, lambda world: ["csv"]),
    "reports:reports": Case(REPORT_READERS),
    "reports:report": Case(REPORT_READERS, lambda world: ["disputes"]),
    "reports:export_report": Case(REPORT_READERS, lambda world: ["criteria", "csv"]),
}
