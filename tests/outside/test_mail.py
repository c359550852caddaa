import runpy
import ssl

import pytest
import requests

import callqa.settings
from callqa.accounts.models import User
from callqa.notices.inbox import mail_notices, notify
from tests.servers import free_port


@pytest.fixture
def inbox(start, certificate, settings, monkeypatch, tmp_path):
    """Reads from a Mailpit that requires STARTTLS and a password, and is not trusted yet."""
    port, web, (authority, key) = free_port(), free_port(), certificate()
    (tmp_path / "passwords").write_text("callqa:secret\n")
    start(
        *("mailpit", "--smtp", f"127.0.0.1:{port}", "--listen", f"127.0.0.1:{web}"),
        *("--smtp-tls-cert", authority, "--smtp-tls-key", key, "--smtp-require-starttls"),
        *("--smtp-auth-file", "passwords", "--smtp-disable-rdns", "--disable-version-check"),
        *("--database", "mail.db"),
        port=port,
    )
    given = {"HOST": "127.0.0.1", "PORT": str(port), "USER": "callqa", "PASSWORD": "secret"}
    for name, value in given.items():
        monkeypatch.setenv(f"CALLQA_SMTP_{name}", value)
    for name, value in runpy.run_path(callqa.settings.__file__).items():
        if "MAIL" in name:
            setattr(settings, name, value)
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    return lambda: requests.get(f"http://127.0.0.1:{web}/api/v1/messages").json()["messages"]


def test_a_notice_is_mailed_only_to_a_trusted_server(db, inbox, monkeypatch, tmp_path):
    person = User.objects.create(name="Zoë", username="zoe@example.org")
    notify([person], "Jürgen reviewed your call", "/calls/1/")
    with pytest.raises(ssl.SSLCertVerificationError):
        mail_notices(person)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate.pem"))
    for _ in range(2):
        mail_notices(person)
    (mail,) = inbox()
    assert mail["Subject"] == "CallQA: Jürgen reviewed your call"
    assert (mail["To"][0]["Address"], mail["Username"]) == ("zoe@example.org", "callqa")
    assert "/calls/1/" in mail["Snippet"]
