from tests.callqa.permissions.cases import Case

CASES = {
    "tuning:speech": Case({"admin"}),
    "tuning:tune": Case({"admin"}, method="post"),
    "tuning:use_untuned": Case({"admin"}, method="post"),
    "tuning:remove_term": Case({"admin"}, method="post"),
    "tuning:restore_term": Case({"admin"}, method="post"),
}
