import pytest
from django.conf import settings
from django.db import OperationalError

from callqa.calls.models import Source
from callqa.intake import admission
from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.models import Import
from callqa.intake.sources.collecting import Collection
from callqa.intake.sources.locations import Unreachable
from tests.factories import SHORT_RECORDING


def test_a_database_error_leaves_no_unredacted_recording_behind(db, monkeypatch):
    def fail(*args):
        raise OperationalError

    before = set(settings.HOME.rglob("*.opus"))
    monkeypatch.setattr(admission, "follow_source_channel", fail)
    with pytest.raises(OperationalError):
        take_in(Import.objects.create(title="Upload"), SHORT_RECORDING, Details())
    assert set(settings.HOME.rglob("*.opus")) == before


def test_admins_hear_once_of_a_failing_source(admin, supervisor, tmp_path):
    source = Source.objects.create(name="Head office", location=str(tmp_path / "gone"))
    for _ in range(2):
        with pytest.raises(Unreachable):
            Collection(source).find()
    assert [notice.path for notice in admin.notices.all()] == [source.get_absolute_url()]
    assert not supervisor.notices.exists()
