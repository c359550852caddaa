from callqa.trained.models import ModelKind, ModelVersion
from tests.callqa.permissions.cases import Case


def a_version(world):
    return [ModelVersion.objects.get_or_create(kind=ModelKind.RANKER, number=1)[0].pk]


CASES = {
    "learning:proof": Case({"supervisor", "outsider", "admin"}),
    "learning:transcription": Case({"admin"}),
    "learning:models": Case({"admin"}),
    "learning:train": Case({"admin"}, method="post"),
    "learning:use": Case({"admin"}, a_version, "post"),
    "learning:use_no_ranker": Case({"admin"}, method="post"),
    "learning:use_shipped_mood": Case({"admin"}, method="post"),
    "learning:use_shipped_heads": Case({"admin"}, method="post"),
}
