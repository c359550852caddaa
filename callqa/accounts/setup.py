"""The one-time link that creates the first admin."""

from django.urls import reverse
from django.utils.crypto import salted_hmac

from callqa.accounts.models import User


def first_admin_token() -> str | None:
    """The token for creating the first admin, or None once there is an admin.

    Only someone who holds the secret key can know it.
    """
    if User.objects.filter(is_admin=True).exists():
        return None
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:32]


def first_admin_path() -> str | None:
    token = first_admin_token()
    return reverse("accounts:first_admin", args=[token]) if token else None
