"""Who an OpenID Connect provider's user is here. Nobody is ever created."""

import re
import secrets
import time
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import redirect

from callqa.accounts.models import User
from callqa.accounts.two_step import has_device

# The issuer of one organisation's directory in Microsoft Entra. The id left out is the directory
# of all personal Microsoft accounts.
ENTRA_ISSUER = re.compile(
    r"https://login\.microsoftonline\.(?:com|us)/"
    r"(?!9188040d-6c67-4c5b-b112-36a304b66dad)(?P<tenant>[\da-f-]{36})/v2\.0"
)


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Match a single sign-on to an active person by sign-in name, or turn it away.

        The name must match every time. The first time also pins the provider's own id.
        """
        options, answers = sociallogin.provider.app.settings, sociallogin.account.extra_data
        if answers.get("id_token", {}).get("nonce") != nonce_of(request):
            self.on_authentication_error(request)
        claim = options["name_claim"]
        if not (names := vouched_names(answers, claim)):
            turn_away(request, f"Your sign-on provider did not confirm your “{claim}”.")
        people = User.objects.filter(is_active=True).in_bulk(names, field_name="username")
        name = next((name for name in names if name in people), names[0])
        if (person := people.get(name)) is None:
            turn_away(request, f"Nobody here signs in as {name}. Ask an admin to add you.")
        # Someone with an authenticator app is about to be asked for a code, which proves as much.
        if (seconds := options["auth_params"].get("max_age")) and not has_device(person):
            require_recent_proof(request, answers["id_token"], int(seconds))
        if sociallogin.user == person:
            return
        if sociallogin.is_existing or is_linked(person):
            turn_away(
                request,
                f"{name} does not match an earlier single sign-on. An admin can unlink that one.",
            )
        sociallogin.connect(request, person)

    def on_authentication_error(self, request: HttpRequest, *_: Any, **details: Any) -> None:
        # RFC 6749, 5.2. Entra's secrets expire after two years at most.
        if "invalid_client" in str(details.get("exception")):
            turn_away(
                request,
                "Your sign-on provider does not accept CallQA's client id or secret. Ask an admin"
                " whether the secret has expired.",
            )
        turn_away(request, "Single sign-on was cancelled or did not work. Try again.")


def nonce_of(request: HttpRequest) -> str:
    """What ties an ID token to this browser. allauth sends none, and some providers insist."""
    return str(request.session.setdefault("sign_on_nonce", secrets.token_urlsafe()))


def vouched_names(answers: dict[str, Any], claim: str) -> list[str]:
    """The sign-in names that the provider vouches for, best first."""
    token, profile = answers["id_token"], answers["userinfo"]
    # OpenID Connect Core 5.3.2: a profile counts only if it is of the ID token's subject.
    if token.get("sub") != profile["sub"]:
        return []
    names = [
        claims.get(claim)
        for claims in (token, profile)
        # At many providers people can type any address into their profile.
        if claim != "email" or _is_true(claims.get("email_verified"))
    ]
    if claim == "email" and (entra := ENTRA_ISSUER.fullmatch(token["iss"])):
        names += _addresses_at_entra(token, entra["tenant"])
    # Lowering would turn some other letters, such as the Kelvin sign, into ASCII ones.
    return [n.lower() if n.isascii() else n for n in names if n and isinstance(n, str)]


def _addresses_at_entra(token: dict[str, Any], tenant: str) -> list[object]:
    """Entra sends no `email_verified`, and its `email` may be any text that an admin typed.

    `xms_edov`, an optional claim, says that the address's domain is verified. A member's own
    sign-in name always lies in a domain that the directory has verified. A guest's comes from
    somewhere else, which `idp` then names.
    """
    own = (token["iss"], f"https://sts.windows.net/{tenant}/")
    is_member = token.get("idp", token["iss"]) in own and not _is_true(token.get("acct"))
    return [
        token.get("email") if _is_true(token.get("xms_edov")) else None,
        token.get("preferred_username") if is_member else None,
    ]


def _is_true(value: object) -> bool:
    return value in (True, "true", "1")


def require_recent_proof(request: HttpRequest, token: dict[str, Any], seconds: int) -> None:
    """Turn away whoever may be using the last person's session with the provider.

    Asking for a new sign-in is not enough: Google ignores that, and anyone at the desk can take
    the request out of the address bar.
    """
    proved_at = token.get("auth_time")
    if not (proved_at and isinstance(proved_at, int | float)):
        turn_away(
            request,
            "Your sign-on provider did not say when you last proved who you are. An admin must"
            " have it send “auth_time”, as the manual says under Single sign-on.",
        )
    if abs(time.time() - proved_at) > seconds:
        turn_away(
            request,
            "Your sign-on provider let you through without asking who you are. Sign out there,"
            " then try again.",
        )


def is_linked(person: User) -> bool:
    return bool(SocialAccount.objects.filter(user=person).exists())


def unlink(person: User) -> None:
    SocialAccount.objects.filter(user=person).delete()
    person.end_sessions()


def turn_away(request: HttpRequest, reason: str) -> NoReturn:
    messages.error(request, reason)
    raise ImmediateHttpResponse(redirect("accounts:sign_in"))
