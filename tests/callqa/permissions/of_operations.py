from tests.callqa.permissions.cases import ANYONE, Case, the_call

CASES = {
    "operations:health": Case(ANYONE),
    "operations:ready": Case(ANYONE),
    "operations:metrics": Case({"admin"}),
    "operations:system": Case({"admin"}),
    "operations:stop_job": Case({"admin"}, lambda world: [1], "post"),
    "operations:retry": Case({"admin"}, method="post"),
    "operations:retry_call": Case({"admin"}, the_call, "post"),
    "operations:retry_job": Case({"admin"}, lambda world: [1], "post"),
}
