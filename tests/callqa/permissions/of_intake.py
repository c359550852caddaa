from callqa.calls.models import Source
from callqa.intake.models import Import
from tests.callqa.permissions.cases import Case


def an_upload(world):
    return [Import.objects.create(title="Upload", started_by=world.supervisor).pk]


def an_uploaded_file(world):
    (batch,) = an_upload(world)
    return [batch, Import.objects.get(pk=batch).files.create(name="a.wav", outcome="failed").pk]


def a_source(world):
    return [Source.objects.create(name="Head office", location="/srv/calls").pk]


CASES = {
    "intake:upload": Case({"supervisor", "outsider", "admin"}),
    "intake:import": Case({"supervisor", "admin"}, an_upload),
    "intake:retry": Case({"supervisor", "admin"}, an_upload, "post"),
    "intake:retry_file": Case({"supervisor", "admin"}, an_uploaded_file, "post"),
    "intake:unknown_agents": Case({"admin"}),
    "intake:sources": Case({"admin"}),
    "intake:new_source": Case({"admin"}),
    "intake:source_preview": Case({"admin"}, method="post"),
    "intake:source": Case({"admin"}, a_source),
    "intake:source_edit": Case({"admin"}, a_source),
    "intake:source_collect": Case({"admin"}, a_source, "post"),
    "intake:source_delete": Case({"admin"}, a_source, "post"),
}
