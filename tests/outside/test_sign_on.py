import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import requests
from django.test import Client

from callqa.accounts.models import User
from callqa.settings.sign_in import sign_on_providers
from tests.callqa.accounts.steps import code_of, give_device, is_signed_in
from tests.servers import free_port

SECRET = "a secret that is long enough to sign a token with"
CONFIGURATION = """
port={port}
bind_address="127.0.0.1"
external_url="http://127.0.0.1:{port}"
login_url="login.html"
api_prefix="api"
cookie_secure=0
log_mode="console"
log_level="DEBUG"
hash_algorithm="SHA512"
user_module_path="{modules}/user"
client_module_path="{modules}/client"
user_auth_scheme_module_path="{modules}/scheme"
plugin_module_path="{modules}/plugin"
database={{type="sqlite3"; path="glewlwyd.db";}}
"""


class Glewlwyd:
    def __init__(self, port):
        self.api = f"http://127.0.0.1:{port}/api"
        self.issuer = f"{self.api}/oidc"

    def settings(self, **more):
        given = {"ISSUER": self.issuer, "CLIENT_ID": "callqa", "CLIENT_SECRET": SECRET} | more
        return sign_on_providers({f"CALLQA_OIDC_{name}": value for name, value in given.items()})

    def session_of(self, username, password=SECRET):
        session = requests.Session()
        proof = {"username": username, "password": password}
        session.post(f"{self.api}/auth/", json=proof).raise_for_status()
        return session

    def add(self, kind, **fields):
        reply = self.session_of("admin", "password").post(f"{self.api}/{kind}/", json=fields)
        assert reply.ok, reply.text

    def sign_on(self, username):
        """Go from CallQA to the provider and back, and give the page that CallQA ends on."""
        client, session = Client(), self.session_of(username)
        session.put(f"{self.api}/auth/grant/callqa", json={"scope": "openid"}).raise_for_status()
        # The provider's own sign-in page adds this when the person is done there.
        there = f"{client.get('/sso/').url}&g_continue"
        back = session.get(there, allow_redirects=False).headers["Location"]
        return client.get(back, follow=True)


@pytest.fixture
def provider(start, program, tmp_path):
    prefix, port = Path(program("glewlwyd")).resolve().parents[1], free_port()
    schema = (prefix / "share/doc/glewlwyd/database/init.sqlite3.sql.gz").read_bytes()
    with closing(sqlite3.connect(tmp_path / "glewlwyd.db")) as database:
        database.executescript(gzip.decompress(schema).decode())
    (tmp_path / "conf").write_text(CONFIGURATION.format(port=port, modules=prefix / "lib/glewlwyd"))
    start("glewlwyd", "--config-file=conf", port=port)
    provider = Glewlwyd(port)
    # Everyone's `name` says whether their address counts as verified.
    verified = {"name": "email_verified", "user-property": "name", "mandatory": True}
    verified |= {"type": "boolean", "boolean-value-true": "yes", "boolean-value-false": "no"}
    parameters = {
        "iss": provider.issuer,
        "jwt-type": "sha",
        "jwt-key-size": "256",
        "key": SECRET,
        "access-token-duration": 600,
        "auth-type-code-enabled": True,
        "pkce-allowed": True,
        "pkce-required": True,
        "email-claim": "mandatory",
        "claims": [verified],
    }
    provider.add("mod/plugin", module="oidc", name="oidc", parameters=parameters)
    provider.add(
        "client",
        client_id="callqa",
        confidential=True,
        password=SECRET,
        authorization_type=["code"],
        token_endpoint_auth_method=["client_secret_post", "client_secret_basic"],
        redirect_uri=["http://testserver/sso/callback/"],
    )
    for username, is_verified in (("dana", "yes"), ("eve", "no")):
        account = {"email": "dana@example.org", "password": SECRET, "scope": ["openid"]}
        provider.add("user", username=username, name=is_verified, **account)
    return provider


@pytest.fixture
def dana(db):
    return User.objects.create(name="Dana", username="dana@example.org", is_agent=True)


def test_only_a_verified_address_gets_in(dana, provider, settings):
    settings.SOCIALACCOUNT_PROVIDERS = provider.settings(PROMPT="")
    assert "did not confirm" in provider.sign_on("eve").text
    assert provider.sign_on("dana").wsgi_request.user == dana


def test_without_the_time_of_the_sign_in_it_takes_a_code(dana, provider, settings):
    # Glewlwyd 2.7 sends 0 as `auth_time`.
    settings.SOCIALACCOUNT_PROVIDERS = provider.settings()
    assert "did not say when" in provider.sign_on("dana").text
    give_device(dana)
    client = provider.sign_on("dana").client
    assert not is_signed_in(client)
    client.post("/sign-in/code/", {"code": code_of()})
    assert is_signed_in(client)
