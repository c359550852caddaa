from callqa.reasons.models import Reason
from tests.callqa.permissions.cases import Case, the_call


def a_reason(world):
    return [Reason.objects.create(name="Pay bill").pk]


CASES = {
    "reasons:reasons": Case({"admin"}),
    "reasons:reason": Case({"admin"}, a_reason),
    "reasons:rename": Case({"admin"}, a_reason, "post"),
    "reasons:merge": Case({"admin"}, a_reason, "post"),
    "reasons:split": Case({"admin"}, a_reason, "post"),
    "reasons:correct": Case({"supervisor"}, the_call),
    "api:reason-list": Case({"supervisor", "outsider", "admin"}),
    "api:reason-detail": Case({"supervisor", "outsider", "admin"}, a_reason),
    "api:reason-rising": Case({"supervisor", "outsider", "admin"}),
    "api:reason-rename": Case({"admin"}, a_reason, "post"),
    "api:reason-merge": Case({"admin"}, a_reason, "post"),
    "api:reason-split": Case({"admin"}, a_reason, "post"),
    "api:reason-corrections": Case({"supervisor", "outsider"}, method="post"),
}
