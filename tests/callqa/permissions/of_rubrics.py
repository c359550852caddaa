from callqa.rubrics.models import Series
from tests.callqa.permissions.cases import Case

CASES = {
    "rubrics:rubric": Case({"admin"}),
    "rubrics:put_first": Case({"admin"}, lambda world: [Series.main().pk], "post"),
    "rubrics:make_main": Case({"admin"}, lambda world: [Series.main().pk], "post"),
    "rubrics:draft_starter": Case({"admin"}, method="post"),
    "rubrics:download": Case({"admin"}, lambda world: [1]),
}
