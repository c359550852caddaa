"""A small OpenID Connect provider on localhost, which signs in whoever `claims` describes."""

import base64
import hashlib
import json
import secrets
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlencode

import jwt
from werkzeug import Request, Response
from werkzeug.serving import make_server
from werkzeug.utils import redirect

from callqa.settings.sign_in import sign_on_providers

CLIENT, SECRET = "callqa", "a client secret that is long enough to sign with"


class Provider:
    def __init__(self):
        self.server = make_server("127.0.0.1", 0, Request.application(self.answer))
        self.issuer = f"http://127.0.0.1:{self.server.server_port}"
        self.claims = {"sub": "1", "email": "Dana@Example.org", "email_verified": True}
        self.in_token_only = {}
        # What it calls itself. It is only ever reached at `issuer`.
        self.name = self.issuer
        self.asked = {}

    def settings(self, **more):
        given = {"ISSUER": self.issuer, "CLIENT_ID": CLIENT, "CLIENT_SECRET": SECRET} | more
        return sign_on_providers({f"CALLQA_OIDC_{name}": value for name, value in given.items()})

    def answer(self, request):
        match request.path:
            case "/.well-known/openid-configuration":
                names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint")
                places = {name: f"{self.issuer}/{name}" for name in (*names, "jwks_uri")}
                return as_json(places | {"issuer": self.name})
            case "/authorization_endpoint":
                self.asked, self.code = request.args, secrets.token_hex()
                back = urlencode({"code": self.code, "state": self.asked["state"]})
                return redirect(f"{self.asked['redirect_uri']}?{back}")
            case "/token_endpoint" if request.form["client_secret"] != SECRET:
                return Response(json.dumps({"error": "invalid_client"}), 401)
            case "/token_endpoint" if self.is_entitled(request.form):
                usual = {"iss": self.name, "aud": CLIENT, "exp": time.time() + 600}
                usual["nonce"] = self.asked["nonce"]
                if "max_age" in self.asked:
                    usual["auth_time"] = int(time.time())
                token = jwt.encode(usual | self.claims | self.in_token_only, SECRET)
                return as_json({"access_token": self.code, "id_token": token})
            case "/userinfo_endpoint" if request.authorization.token == self.code:
                return as_json(self.claims)
        return Response(status=400)

    def is_entitled(self, form):
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        return (form["code"], challenge) == (self.code, self.asked["code_challenge"])


def as_json(value):
    return Response(json.dumps(value), mimetype="application/json")


@contextmanager
def running_provider(settings):
    provider = Provider()
    settings.SOCIALACCOUNT_PROVIDERS = provider.settings()
    threading.Thread(target=provider.server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield provider
    finally:
        provider.server.shutdown()
