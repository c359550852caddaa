"""Who an OpenID Connect provider's user is here. Nobody is ever created."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.contrib import messages
from django.http import HttpRequest
from django.shortcuts import redirect

from callqa.accounts.models import User


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Match a single sign-on to an active person by sign-in name, or turn it away.

        The name must match every time. The first time also pins the provider's own id.
        """
        claim = sociallogin.provider.app.settings["name_claim"]
        name = vouched_name(sociallogin.account.extra_data, claim)
        if not name:
            turn_away(request, f"Your sign-on provider did not confirm your “{claim}”.")
        person = User.objects.filter(username=name, is_active=True).first()
        if person is None:
            turn_away(request, f"Nobody here signs in as {name}. Ask an admin to add you.")
        if sociallogin.user == person:
            return
        if sociallogin.is_existing or is_linked(person):
            turn_away(
                request,
                f"{name} does not match an earlier single sign-on. An admin can unlink that one.",
            )
        sociallogin.connect(request, person)

    def on_authentication_error(self, request: HttpRequest, *_: Any, **__: Any) -> None:
        turn_away(request, "Single sign-on was cancelled or did not work. Try again.")


def vouched_name(answers: dict[str, Any], claim: str) -> str:
    token, profile = answers.get("id_token", {}), answers["userinfo"]
    # OpenID Connect Core 5.3.2: a profile counts only if it is of the ID token's subject.
    if token.get("sub") != profile["sub"]:
        return ""
    for claims in (token, profile):
        name = claims.get(claim)
        # At many providers people can type any address into their profile.
        is_confirmed = claim != "email" or claims.get("email_verified") in (True, "true")
        if isinstance(name, str) and is_confirmed:
            # Lowering would turn some other letters, such as the Kelvin sign, into ASCII ones.
            return name.lower() if name.isascii() else name
    return ""


def is_linked(person: User) -> bool:
    return bool(SocialAccount.objects.filter(user=person).exists())


def unlink(person: User) -> None:
    SocialAccount.objects.filter(user=person).delete()
    person.end_sessions()


def turn_away(request: HttpRequest, reason: str) -> NoReturn:
    messages.error(request, reason)
    raise ImmediateHttpResponse(redirect("accounts:sign_in"))
