"""Passwords, sessions, two-step sign-in and single sign-on. `docs/security.md` explains them."""

import json
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "home"

# Desks are shared, so a session lasts one shift and ends with the browser.
SESSION_COOKIE_AGE = int(os.environ.get("CALLQA_SESSION_HOURS") or 12) * 3600
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
ACCOUNT_SESSION_REMEMBER = False

ACCOUNT_ADAPTER = "callqa.accounts.adapters.AccountAdapter"
ACCOUNT_USER_MODEL_EMAIL_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_PRESERVE_USERNAME_CASING = False
ACCOUNT_LOGIN_ON_PASSWORD_RESET = True
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "callqa.accounts.links.PasswordTokens"
# A whole centre may share one address, and signs in at the same minute: only failures count.
ACCOUNT_RATE_LIMITS = {
    "login": None,
    "login_failed": "100/m/ip,5/5m/key",
    "reset_password": "30/m/ip,3/15m/key",
    "reset_password_from_key": "200/m/ip",
}

MFA_ADAPTER = "callqa.accounts.adapters.TwoStepAdapter"
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = "CallQA"
MFA_TOTP_TOLERANCE = 1
MFA_RECOVERY_CODES_SHOW_ONCE = True

SOCIALACCOUNT_ADAPTER = "callqa.accounts.single_sign_on.SingleSignOnAdapter"
# A link, because a form that ends at the provider would have to loosen `form-action`.
SOCIALACCOUNT_LOGIN_ON_GET = True
# How long ago the provider may have asked who it is. At 0, Entra's tokens arrive expired.
SIGN_ON_SECONDS = 300


def sign_on_providers(environment: Mapping[str, str]) -> dict[str, Any]:
    if not (issuer := environment.get("CALLQA_OIDC_ISSUER", "").rstrip("/")):
        return {}
    address = urlsplit(issuer)
    # The provider's tokens are believed because of where they were fetched from.
    if address.scheme != "https" and address.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ImproperlyConfigured("CALLQA_OIDC_ISSUER must begin with https://.")
    if not environment.get("CALLQA_OIDC_CLIENT_ID"):
        raise ImproperlyConfigured("CALLQA_OIDC_ISSUER needs CALLQA_OIDC_CLIENT_ID as well.")
    # Or the next person at a desk would be let in on the last one's session with the provider.
    prompt = environment.get("CALLQA_OIDC_PROMPT", "login")
    asked = {"prompt": prompt} if prompt else {}
    if "login" in prompt.split():
        # OpenID Connect Core 3.1.2.1: the token must then say when that was, in `auth_time`.
        asked["max_age"] = str(SIGN_ON_SECONDS)
        if address.hostname == "accounts.google.com":
            # Google knows neither parameter, and gives the time only when it is asked for by name.
            asked["claims"] = json.dumps({"id_token": {"auth_time": {"essential": True}}})
            # Without this choice, the next person at the desk could not get to their own account.
            asked["prompt"] = "select_account"
    app = {
        "provider_id": "sso",
        "name": "Single sign-on",
        "client_id": environment["CALLQA_OIDC_CLIENT_ID"],
        "secret": environment.get("CALLQA_OIDC_CLIENT_SECRET", ""),
        "settings": {
            "server_url": issuer,
            "oauth_pkce_enabled": True,
            "auth_params": asked,
            "name_claim": environment.get("CALLQA_OIDC_CLAIM") or "email",
        },
    }
    return {"openid_connect": {"APPS": [app]}}


SOCIALACCOUNT_PROVIDERS = sign_on_providers(os.environ)
