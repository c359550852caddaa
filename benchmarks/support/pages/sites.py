"""The benchmark's installations. Each has a data folder and a database that nothing else uses."""

import hashlib
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg

from benchmarks.support.installation import in_installation

LOCAL_SERVER = "postgres:///postgres"
# The pages show the last 30 days, which older data would no longer fill.
KEPT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Site:
    folder: Path
    engine: str
    calls: int

    def __str__(self) -> str:
        return f"{self.engine}, {self.calls:,} calls"

    @property
    def home(self) -> Path:
        return self.folder / f"{self.engine.lower()}-{self.calls}"

    @property
    def database(self) -> str:
        return f"callqa_benchmark_{hashlib.sha256(bytes(self.home)).hexdigest()[:16]}"

    def prepare(self) -> None:
        seeded = self.home / "seeded"
        if not (seeded.exists() and time.time() - seeded.stat().st_mtime < KEPT_SECONDS):
            self.remove()
            self._tell_server(f"CREATE DATABASE {self.database}")
            self.run("history:seed", self.calls)
            self._tell_server("VACUUM ANALYZE", self._url())
            seeded.touch()
        self.run("history:roll_up")

    def remove(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        self._tell_server(f"DROP DATABASE IF EXISTS {self.database} WITH (FORCE)")

    def run(self, function: str, *arguments: Any) -> Any:
        """Call "module:name" of this package in a new process, on the migrated installation."""
        environment = {"CALLQA_LOG_LEVEL": "warning"}
        if self.engine == "PostgreSQL":
            environment["DATABASE_URL"] = self._url()
        name = f"{__package__}.{function}"
        return in_installation(str(self.home), name, *arguments, **environment)

    def _url(self) -> str:
        server = urlsplit(_server())
        return f"{server.scheme}://{server.netloc}/{self.database}?{server.query}".rstrip("?")

    def _tell_server(self, statement: str, url: str = "") -> None:
        if self.engine == "PostgreSQL":
            with psycopg.connect(url or _server(), autocommit=True) as connection:
                connection.execute(statement.encode())


def _server() -> str:
    """Its own database is only the place from which others are created and dropped."""
    return os.environ.get("DATABASE_URL") or LOCAL_SERVER
