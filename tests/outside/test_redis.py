import os
import subprocess
import sys

import pytest

from tests.servers import free_port

CONNECT = """
from callqa.celery import app
app.connection_for_write().ensure_connection(max_retries=0)
"""


@pytest.mark.parametrize(
    ("name", "query", "error"),
    [
        ("IP:127.0.0.1", "?ssl_ca_certs={authority}", ""),
        ("IP:127.0.0.1", "", "self-signed certificate"),
        ("DNS:other.example.org", "?ssl_ca_certs={authority}", "IP address mismatch"),
    ],
    ids=["trusted", "unknown authority", "another name"],
)
def test_only_a_trusted_certificate_is_accepted(start, certificate, name, query, error):
    port, (authority, key) = free_port(), certificate(name)
    tls = ["--tls-cert-file", authority, "--tls-key-file", key, "--tls-auth-clients", "no"]
    start("redis-server", "--bind", "127.0.0.1", "--port", 0, "--tls-port", port, *tls, port=port)
    url = f"rediss://127.0.0.1:{port}/0{query.format(authority=authority)}"
    environment = os.environ | {"CALLQA_BROKER_URL": url}
    client = subprocess.run(
        [sys.executable, "-c", CONNECT], env=environment, capture_output=True, text=True
    )
    assert (client.returncode, error in client.stderr) == (bool(error), True), client.stderr
