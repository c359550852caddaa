"""One-time links with which a person chooses a password."""

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import int_to_base36

from callqa.accounts.models import User


class PasswordTokens(PasswordResetTokenGenerator):
    """Makes and checks the tokens in links for setting a password.

    A token is void once the person signs in, gets another password or sign-in name, or is disabled.
    """

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        usual = super()._make_hash_value(user, timestamp)
        return f"{usual} {user.username} {user.session_epoch}"


def password_path(person: User) -> str:
    key = PasswordTokens().make_token(person)
    return reverse("account_reset_password_from_key", args=[int_to_base36(person.pk), key])


def password_link(person: User) -> str:
    return settings.PUBLIC_URL + password_path(person)


def mail_password_link(person: User) -> None:
    context = {"person": person, "link": password_link(person)}
    text = render_to_string("accounts/password_mail.txt", context)
    send_mail("CallQA: choose a new password", text, None, [person.email])
