import runpy
import ssl

import callqa.celery


def test_a_redis_behind_tls_must_show_a_trusted_certificate(monkeypatch):
    monkeypatch.setenv("CALLQA_BROKER_URL", "rediss://127.0.0.1/0")
    app = runpy.run_path(callqa.celery.__file__)["app"]
    callqa.celery.app.set_current()
    # Nothing is connected to. `make test-outside` tries a real server.
    assert app.connection_for_write().ssl == {"ssl_cert_reqs": ssl.CERT_REQUIRED}
