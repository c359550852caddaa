"""Requiring an authenticator app of everyone, and resetting one that is lost."""

from collections.abc import Callable

from allauth.mfa.models import Authenticator
from django.contrib.auth import logout
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from callqa.accounts import audit
from callqa.accounts.models import Centre, User

# Decided at sign-in and kept in the session, so that no page pays a query for it.
OWES_DEVICE = "owes_device"
OPEN_WHILE_OWING = ("mfa_activate_totp", "account_reauthenticate", "accounts:sign_out")


def has_device(person: User) -> bool:
    return bool(Authenticator.objects.filter(user=person, type=Authenticator.Type.TOTP).exists())


def note_if_device_is_owed(request: HttpRequest, person: User) -> None:
    if Centre.current().requires_two_step and not has_device(person):
        request.session[OWES_DEVICE] = True


def sign_out_those_without_a_device() -> None:
    equipped = Authenticator.objects.filter(type=Authenticator.Type.TOTP).values("user")
    User.objects.exclude(pk__in=equipped).update(session_epoch=F("session_epoch") + 1)


@transaction.atomic
def reset_device(person: User, by: User | None = None) -> None:
    """Remove the person's two-step sign-in device and end their sessions.

    The sessions end because the lost phone may be signed in.
    """
    Authenticator.objects.filter(user=person).delete()
    person.end_sessions()
    audit.record(by, audit.Action.ACCESS, f"{person}: two-step sign-in reset")


class OwedDeviceMiddleware(MiddlewareMixin):
    """Keeps someone who must set up an authenticator app on the page that does it."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., HttpResponse], *_: object
    ) -> HttpResponse | None:
        user, match = request.user, request.resolver_match
        if not (request.session.get(OWES_DEVICE) and isinstance(user, User)):
            return None
        if has_device(user):
            # Set up in another session, so this one has yet to show a code.
            logout(request)
            return redirect("accounts:sign_in")
        if match and match.view_name in OPEN_WHILE_OWING:
            return None
        return redirect("mfa_activate_totp") if Centre.current().requires_two_step else None
