import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from callqa.calls.files import (
    delete_originals,
    originals_folder,
    originals_of,
    peaks_of,
    playback_of,
)
from callqa.calls.models import Call, Encoding, PastScore
from callqa.erasure.erasing import Subject, erase
from callqa.jobs.models import Job, Lane
from callqa.jobs.worker import run_pending
from callqa.operations.backup import saving, tables
from callqa.operations.backup.files import files_of
from callqa.operations.backup.manifest import Manifest
from callqa.operations.backup.saving import back_up
from callqa.operations.sharing import KEY_CHECK
from callqa.reports.search.index import calls_saying
from callqa.reports.search.words import terms_of
from callqa.reviews.reviewing import add_comment
from callqa.storage.stored import Stored
from callqa.trained.models import ModelKind
from callqa.trained.versions import keep
from tests.callqa.erasure.steps import with_audio
from tests.callqa.operations.elsewhere import everything, installation_in, new_postgresql_database
from tests.factories import POOR_CALL, reviewed, scored_call

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path / "files"
    monkeypatch.delenv("CALLQA_SECRET_KEY", raising=False)


@pytest.fixture
def backups(tmp_path):
    return tmp_path / "backups"


def waiting_call(name):
    call = Call.objects.create(fingerprint=name, recording_state="queued", sound="whole")
    (originals_folder(call) / "whole.wav").write_bytes(b"unredacted")
    return call


def files_in(backup):
    with files_of(backup) as files:
        return {entry.key: files.path_of(entry.key).read_bytes() for entry in files}


@pytest.fixture
def last_id(agent, supervisor):
    """Fills the installation with awkward values. Gives the id of a call that was deleted."""
    moment = datetime(2026, 3, 29, 1, 2, 3, 456789, UTC)
    call = with_audio(scored_call(agent, POOR_CALL, started_at=moment), bytes(range(256)))
    add_comment(call, supervisor, "Tab\t, \\N, line\r\nbreak\u2028, 100% 'Zoë' 🙂")
    reviewed(call, supervisor)
    Encoding.objects.create(call=call, encoder="any", vectors=bytes(range(256)) * 3)
    for score in (0.1 + 0.2, 5e-324, 1.7976931348623157e308):
        PastScore.objects.create(call=call, fingerprint=str(score), score=score)
    Call.objects.update(fields={"007": "1.0", "null": None, "é": 'a "b"\\'})
    waiting_call("waits")
    keep(ModelKind.RANKER, lambda folder: (folder / "ranker.json").write_text("{}"))
    Stored("not-yet-invented/file").write_bytes(b"")
    last = scored_call(agent).pk
    Call.objects.filter(pk=last).delete()
    return last


def check_restored(before, last_id):
    assert everything() == before
    assert Call.objects.filter(pk__in=calls_saying([terms_of("this is useless")])).count() == 1
    assert scored_call().pk == last_id + 1


def test_a_restore_that_failed_is_run_again_and_gives_every_table_and_file(
    last_id, backups, tmp_path, monkeypatch
):
    before = everything()
    call_command("backup", backups)

    def fill_the_disk(*_):
        raise OSError("No space left on device")

    with installation_in(tmp_path / "new"):
        with monkeypatch.context() as patch:
            patch.setattr(tables, "_set_last_id", fill_the_disk)
            with pytest.raises(CommandError, match="can be run again: No space"):
                call_command("restore", backups)
        call_command("restore", backups)
        check_restored(before, last_id)


@pytest.mark.services
def test_a_backup_from_sqlite_restores_into_postgresql_and_s3(last_id, tmp_path, request, settings):
    before = everything()
    call_command("backup", tmp_path / "from-postgresql")
    with installation_in(tmp_path / "small"):
        call_command("restore", tmp_path / "from-postgresql")
        call_command("backup", tmp_path / "from-sqlite")
    request.getfixturevalue("bucket")
    with (
        new_postgresql_database() as database,
        installation_in(tmp_path / "large", database, STORAGES=settings.STORAGES),
    ):
        call_command("restore", tmp_path / "from-sqlite")
        check_restored(before, last_id)
        assert not (tmp_path / "large" / "files").exists()
        first, second = (back_up(tmp_path / "from-s3") for _ in range(2))
        assert files_in(first.path).keys() == before["files"].keys()
        assert second.shared == 4


def test_no_table_and_no_kind_of_column_is_overlooked(backups):
    copied = Manifest.of(back_up(backups).path).tables
    left_out = set(connection.introspection.table_names()) - copied.keys()
    left_out -= {"cache"}  # PostgreSQL's only, and nothing in it needs keeping.
    assert {name for name in left_out if "reports_index" not in name} == {"django_migrations"}
    fields = [field for model in apps.get_models() for field in model._meta.concrete_fields]
    kinds = {field.get_internal_type().removesuffix("Field") for field in fields}
    # A duration, for one, is a number on SQLite and an interval on PostgreSQL.
    assert {kind for kind in kinds if not kind.endswith(("Integer", "Auto"))} <= {
        *("Binary", "Boolean", "Char", "Date", "DateTime", "Float", "ForeignKey", "JSON"),
        *("OneToOne", "Slug", "Text", "UUID"),
    }


def in_another_thread(action):
    def act():
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        return pool.submit(act).result()


def test_a_backup_holds_one_moment_whatever_happens_meanwhile(agent, admin, backups, monkeypatch):
    erased, muted = with_audio(scored_call(agent)), with_audio(scored_call(agent))
    transcribed, waiting = waiting_call("a"), waiting_call("b")
    (originals_folder(muted) / "whole.wav").write_bytes(b"about to be deleted")
    export, happened = tables.export, []

    def go_on_working():
        with_audio(scored_call(agent))
        erase(Subject(call=erased.pk), 1, admin)
        Job.objects.exclude(name="erasure.delete_files").delete()
        run_pending([Lane.QUICK])
        playback_of(muted).write_bytes(b"muted")
        with_audio(transcribed, b"redacted")
        delete_originals(transcribed)

    def export_amid_work(*arguments):
        happened.append(happened or in_another_thread(go_on_working))
        return export(*arguments)

    monkeypatch.setattr(tables, "export", export_amid_work)
    saved = back_up(backups)
    copied = Manifest.of(saved.path).tables
    assert (copied["calls_call"].rows, copied["accounts_auditentry"].rows) == (4, 0)
    assert files_in(saved.path) == {
        playback_of(erased).key: b"sound",
        peaks_of(erased).key: b"{}",
        playback_of(muted).key: b"muted",
        peaks_of(muted).key: b"{}",
        (originals_folder(transcribed) / "whole.mp3").key: b"redacted",
        originals_of(waiting)[0].key: b"unredacted",
    }
    assert saved.unredacted == 1
    Job.objects.update(run_at=timezone.now())
    run_pending([Lane.QUICK])
    assert not playback_of(erased).exists()


def test_the_next_backup_copies_only_what_changed_and_stands_alone(agent, backups):
    call = with_audio(scored_call(agent))
    first = back_up(backups)
    playback_of(call).write_bytes(b"muted!")
    second = back_up(backups)
    assert (second.copied, second.shared) == (1, 1)
    assert files_in(first.path)[playback_of(call).key] == b"sound"
    shutil.rmtree(first.path)
    call_command("restore", backups, "--check")
    assert files_in(second.path) == {playback_of(call).key: b"muted!", peaks_of(call).key: b"{}"}
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [backups, *backups.rglob("*")]}
    assert modes == {0o600, 0o700}


def test_a_backup_that_fails_leaves_nothing(backups, monkeypatch):
    def fill_the_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(saving, "checksum", fill_the_disk)
    with pytest.raises(CommandError, match="No backup was made: No space"):
        call_command("backup", backups)
    assert list(backups.iterdir()) == []


def test_a_backup_that_cannot_see_the_files_is_refused(agent, backups, settings, tmp_path):
    with_audio(scored_call(agent))
    settings.MEDIA_ROOT = tmp_path / "not mounted"
    with pytest.raises(CommandError, match="lacks the files that the database lists"):
        call_command("backup", backups)
    assert not any(backups.iterdir())


def test_a_backup_with_another_secret_key_than_the_servers_is_refused(backups):
    KEY_CHECK.write_bytes(b"of the server's key")
    with pytest.raises(CommandError, match="not the installation's secret key"):
        call_command("backup", backups)


def test_a_restore_refuses_rather_than_lose_or_garble_anything(
    agent, backups, tmp_path, monkeypatch
):
    with_audio(scored_call(agent))
    backup = back_up(backups).path

    def refuses(reason, path=backups):
        with pytest.raises(CommandError, match=reason):
            call_command("restore", path)

    refuses("database is not empty")
    with installation_in(tmp_path / "new", SECRET_KEY="another"):
        refuses("holds no backup", tmp_path)
        parts = ["files/*/*", "tables/calls_call.*", "files.sqlite3", "secret-key", "manifest.json"]
        for path in (next(backup.glob(part)) for part in parts):
            sound = path.read_bytes()
            path.write_bytes(sound[:-1])
            refuses("damaged")
            path.write_bytes(sound)

        Stored("calls/of/another/installation").write_bytes(b"theirs")
        refuses("holds files that are not the backup's")
        monkeypatch.setenv("CALLQA_SECRET_KEY", "another")
        refuses("CALLQA_SECRET_KEY is not the backup's key")
        later = json.loads(sound) | {"migrations": [["calls", "9999_later"]]}
        path.write_text(json.dumps(later))
        refuses("from a later version")
        assert connection.introspection.table_names() == []
        assert [file.read_bytes() for file in Stored("").files()] == [b"theirs"]
