import json
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import psutil

ROOT = Path(__file__).parents[1]
# Long enough for a first run, which fetches and trains models.
PATIENCE_SECONDS = 480
NOT_PASSED_ON = (
    *("DATABASE_URL", "CALLQA_BROKER_URL", "CALLQA_STORAGE_URL"),
    "DJANGO_ALLOW_ASYNC_UNSAFE",
)


class Installation:
    """A data folder and the real `callqa` processes that run on it."""

    def __init__(self, home, settings="callqa.settings", environment=()):
        self.environment = dict(environment)
        self.home = home
        self.settings = settings
        self.log = home / "log"
        self.started = []

    def run(self, *arguments):
        environment = os.environ | {"CALLQA_HOME": str(self.home)}
        for name in NOT_PASSED_ON:
            environment.pop(name, None)
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, ROOT / "manage.py", *arguments, f"--settings={self.settings}"],
                env=environment | self.environment,
                stdout=log,
                stderr=log,
            )
        self.started.append(self.process)
        return self.process

    def serve(self, *options):
        self.run("serve", "--port", "0", *options)
        ready = self.wait_for(lambda: re.search(r"running at (\S+)", self.output))
        self.address = ready[1]
        return self

    def fetch(self, path, data=None, **headers):
        request = Request(self.address + path, data, headers)
        return build_opener(ProxyHandler({})).open(request, timeout=PATIENCE_SECONDS / 4)

    def enqueue(self, lane, *labels):
        self.fetch(f"/probe/jobs/{lane}?" + "&".join(f"label={each}" for each in labels)).close()

    def events(self, event, label=None):
        path = self.home / "events"
        entries = map(json.loads, path.read_text().splitlines()) if path.exists() else []
        return [
            each for each in entries if each["event"] == event and label in (None, each["label"])
        ]

    def job(self, label):
        """The state and attempts in the job's row."""
        query = "SELECT state, attempts FROM jobs_job WHERE json_extract(arguments, '$.label') = ?"
        (row,) = self.query(query, label)
        return row

    def query(self, query, *values):
        with closing(sqlite3.connect(self.home / "callqa.sqlite3")) as database:
            return database.execute(query, values).fetchall()

    @property
    def output(self):
        return self.log.read_text()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := condition()):
            crashed = self.process.poll() not in (None, 0, -9)
            assert time.monotonic() < deadline, self.output
            assert not crashed, self.output
            time.sleep(0.1)
        return result

    def close(self):
        for process in self.started:
            process.terminate()
            process.wait(PATIENCE_SECONDS)
