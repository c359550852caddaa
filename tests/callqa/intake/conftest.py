import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.forms import model_to_dict
from django.urls import reverse

from callqa.accounts.forms import PersonForm
from callqa.accounts.models import User
from callqa.calls.models import Source
from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.models import Import
from callqa.intake.sources.collecting import ask_to_collect
from tests.factories import work


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture
def upload(agent, supervisor, client_of):
    def send(files, by=supervisor, **fields):
        sent = [SimpleUploadedFile(name, _bytes(data)) for name, data in files.items()]
        fields = {"files": sent, "agent": agent.pk, "agent_channel": "left"} | fields
        return client_of(by).post(reverse("intake:upload"), fields, follow=True)

    return send


@pytest.fixture
def take(db, tmp_path):
    """Brings in one file, as an import of its own."""

    def take_file(name, content, by=None, source=None, **details):
        path = tmp_path / "sent" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_bytes(content))
        batch = Import.objects.create(title="Test", started_by=by, source=source)
        return take_in(batch, path, Details(**details), name=name)

    return take_file


@pytest.fixture
def save_person(admin, client_of):
    """Adds an agent on the People page or, given one, changes them, and does what follows."""

    def save(user=None, **fields):
        stored = {"is_agent": True, "is_active": True}
        if user:
            stored = model_to_dict(User.objects.get(pk=user.pk), PersonForm.Meta.fields)
        sent = {name: value for name, value in (stored | fields).items() if value}
        url = reverse("accounts:person", args=[user.pk]) if user else reverse("accounts:new_person")
        reply = client_of(admin).post(url, sent)
        assert reply.status_code == 302, reply.context["form"].errors
        work()
        return User.objects.get(name=sent["name"])

    return save


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "monitor").mkdir()
    return tmp_path / "monitor"


@pytest.fixture
def source(db, folder):
    return Source.objects.create(name="Head office", location=str(folder))


@pytest.fixture
def collect(source, folder):
    """Leaves finished files in the source's folder, and does all the work that follows."""

    def scan(files=()):
        for name, content in dict(files).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(_bytes(content))
            os.utime(folder / name, (1e9, 1e9))
        source.save()
        ask_to_collect(source)
        work()
        source.refresh_from_db()

    return scan
