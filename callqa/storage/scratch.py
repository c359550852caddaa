"""Room on this machine for unredacted files, which never enter its shared temporary folder."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from filelock import FileLock, Timeout

PREFIX = "intake-"
KEPT_FOR = timedelta(hours=3)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    # The job that tidies up runs on one machine, and each may have a scratch folder of its own.
    delete_abandoned_scratch()
    with (
        TemporaryDirectory(prefix=PREFIX, dir=settings.FILE_UPLOAD_TEMP_DIR) as folder,
        _in_use(Path(folder)),
    ):
        (inner := Path(folder, "files")).mkdir()
        yield inner


def delete_abandoned_scratch() -> None:
    """Delete the old temporary files and folders that a crash left behind."""
    for path in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        with suppress(FileNotFoundError, Timeout):
            if time.time() - path.stat().st_mtime < KEPT_FOR.total_seconds():
                continue
            if path.name.startswith(PREFIX):
                with _in_use(path):
                    pass
                shutil.rmtree(path)
            elif path.is_file():
                path.unlink()


def _in_use(folder: Path) -> FileLock:
    return FileLock(folder / "in-use", blocking=False)
