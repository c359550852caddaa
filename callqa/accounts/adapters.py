"""How django-allauth behaves and speaks here."""

import base64
import time
from typing import Any

from allauth.account import app_settings
from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.authentication import get_authentication_records
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from cryptography.fernet import Fernet, InvalidToken
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.crypto import salted_hmac

from callqa.accounts import audit
from callqa.accounts.models import Centre, User
from callqa.accounts.two_step import note_if_device_is_owed
from callqa.refusal import Refusal

TOO_MANY = "Too many wrong tries. Wait five minutes, then try again."
# By allauth's template. Its other messages say what the next page shows anyway.
NOTICES = {
    "account/messages/password_changed.txt": "Saved your password.",
    "mfa/messages/totp_activated.txt": "Two-step sign-in is on.",
    "mfa/messages/totp_deactivated.txt": "Two-step sign-in is off.",
}


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "The sign-in name or the password is wrong.",
        "enter_current_password": "That is not your password.",
        "incorrect_password": "That is not your password.",
        "too_many_login_attempts": TOO_MANY,
        "rate_limited": TOO_MANY,
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def is_ajax(self, request: HttpRequest) -> bool:
        return False

    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        note_if_device_is_owed(request, user)
        audit.record(user, audit.Action.SIGNED_IN, f"From {self.get_client_ip(request)}")

    @transaction.atomic
    def set_password(self, user: User, password: str) -> None:
        super().set_password(user, password)
        # Whoever holds a link can use it, and an admin can make one for anybody.
        is_linked = self.request.resolver_match.url_name == "account_reset_password_from_key"
        how = "chosen through a link" if is_linked else "changed"
        subject = f"{user}: password {how}, from {self.get_client_ip(self.request)}"
        audit.record(user, audit.Action.ACCESS, subject)

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        messages.error(request, "Your sign-in has been switched off. An admin can switch it on.")
        return redirect("accounts:sign_in")

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return "/"

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        """Whether the person must prove again who they are.

        Not if they have only just signed in, or have only single sign-on to prove it with.
        """
        user = self.request.user
        proofs = get_authentication_records(self.request, user)
        if proofs and time.time() - proofs[-1]["at"] < app_settings.REAUTHENTICATION_TIMEOUT:
            return False
        return bool(self.get_reauthentication_methods(user))

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *_: Any, **__: Any
    ) -> None:
        if notice := NOTICES.get(message_template):
            messages.add_message(request, level, notice)


class TwoStepAdapter(DefaultMFAAdapter):
    error_messages = DefaultMFAAdapter.error_messages | {
        "incorrect_code": "That code is wrong, or has been used.",
        "cannot_delete_authenticator": "Everyone here must use two-step sign-in.",
    }

    def encrypt(self, text: str) -> str:
        return _cipher().encrypt(text.encode()).decode()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return _cipher().decrypt(encrypted_text).decode()
        except InvalidToken:
            raise Refusal(
                "Your codes cannot be checked, because the server's secret key has changed."
                " Ask an admin to reset your two-step sign-in."
            ) from None

    def can_delete_authenticator(self, authenticator: Authenticator) -> bool:
        return not Centre.current().requires_two_step


def _cipher() -> Fernet:
    key = salted_hmac("two-step secrets", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))
