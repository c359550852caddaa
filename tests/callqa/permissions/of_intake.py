from callqa.calls.models import Source
from callqa.intake.models import AgentLabel, Import
from tests.callqa.permissions.cases import Case


def an_upload(world):
    return [Import.objects.create(title="Upload", started_by=world.supervisor).pk]


def an_uploaded_file(world):
    (batch,) = an_upload(world)
    return [batch, Import.objects.get(pk=batch).files.create(name="a.wav", outcome="failed").pk]


def a_source(world):
    return [Source.objects.create(name="Head office", location="/srv/calls").pk]


def a_label(world):
    return [AgentLabel.objects.create(label="305").pk]


CASES = {
    "intake:upload": Case({"supervisor", "outsider", "admin"}),
    "intake:import": Case({"supervisor", "admin"}, an_upload),
    "intake:retry": Case({"supervisor", "admin"}, an_upload, "post"),
    "intake:retry_file": Case({"supervisor", "admin"}, an_uploaded_file, "post"),
    "intake:unknown_agents": Case({"admin"}),
    "intake:labels": Case({"admin"}),
    "intake:undo_label": Case({"admin"}, a_label, "post"),
    "intake:sources": Case({"admin"}),
    "intake:new_source": Case({"admin"}),
    "intake:source_preview": Case({"admin"}, method="post"),
    "intake:source": Case({"admin"}, a_source),
    "intake:source_edit": Case({"admin"}, a_source),
    "intake:source_collect": Case({"admin"}, a_source, "post"),
    "intake:source_read_again": Case({"admin"}, a_source, "post"),
    "intake:source_delete": Case({"admin"}, a_source, "post"),
}
