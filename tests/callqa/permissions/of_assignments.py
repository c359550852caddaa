from callqa.assignments.assigning import save_assignment
from callqa.assignments.models import Assignment, centre_today
from tests.callqa.permissions.cases import Case

SUPERVISORS = {"supervisor", "outsider"}


def an_assignment(world):
    terms = {"reviewers": [world.supervisor], "count": 2, "due": centre_today()}
    return [save_assignment(Assignment(), world.supervisor, teams=[world.team], **terms).pk]


def a_share(world):
    return [world.supervisor.shares.get(assignment=an_assignment(world)[0]).pk]


CASES = {
    "assignments:list": Case(SUPERVISORS),
    "assignments:new": Case(SUPERVISORS),
    "assignments:assignment": Case({"supervisor"}, an_assignment),
    "assignments:edit": Case({"supervisor"}, an_assignment),
    "assignments:delete": Case({"supervisor"}, an_assignment, "post"),
    "assignments:deal": Case({"supervisor"}, a_share, "post"),
}
