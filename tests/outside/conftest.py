"""Tests against real servers, which they start on 127.0.0.1. Only `make test-outside` runs them."""

import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

PATIENCE_SECONDS = 120


@pytest.fixture
def program():
    """Finds a program on the PATH by any of its names, or skips the test."""

    def find(*names):
        return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
            f"It needs {names[0]} on the PATH. docs/contributing.md says where to get it."
        )

    return find


@pytest.fixture
def start(program, tmp_path, monkeypatch):
    """Runs a server until the test ends, and waits until it listens on the port."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def start_server(name, *arguments, port):
        log = tmp_path / f"{name}.log"
        with log.open("w") as output:
            command = [program(name), *map(str, arguments)]
            server = psutil.Popen(command, stdout=output, stderr=output, cwd=tmp_path)
        running.callback(_stop, server)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return
            time.sleep(0.2)
        pytest.fail(f"{name} did not start:\n{log.read_text()[-3000:]}")

    with ExitStack() as running:
        yield start_server


def _stop(server):
    with suppress(psutil.NoSuchProcess):
        for process in [*server.children(recursive=True), server]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    server.wait()


@pytest.fixture
def certificate(program, tmp_path):
    """Makes a self-signed certificate for a name, and gives its file and its key's."""

    def make(name="IP:127.0.0.1"):
        files = tmp_path / "certificate.pem", tmp_path / "key.pem"
        options = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext"
        command = [program("openssl"), *options.split(), f"subjectAltName={name}"]
        command += ["-out", files[0], "-keyout", files[1]]
        subprocess.run(command, check=True, capture_output=True)
        return files

    return make
