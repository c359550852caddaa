"""A change that reaches the server twice, from a retry or a second tab, is made once."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from django.contrib import messages
from django.contrib.auth.models import AbstractBaseUser, AnonymousUser
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, resolve

from callqa.calls.keys import keyed
from callqa.locks import Check, exclusive
from callqa.web.middleware import REFUSED

SECONDS_REMEMBERED = 120
# Views that add something, and those that take it away again. Only the last change is remembered,
# so adding what was just deleted is no repeat. A view such as "move up" is meant to be repeated.
MADE_ONCE = {
    "accounts": {"new_person", "person", "teams", "team", "delete_team"},
    "calibration": {"rounds", "close"},
    "coaching": {"record_action", "edit_action"},
    "editor": {"add", "borrow", "options", "delete", "discard", "restore"},
    "notices": {"webhooks", "delete_webhook"},
    "reviews": {"contest", "decide", "acknowledge"},
    "rubrics": {"rubric"},
}


class RepeatMiddleware:
    """Answers a session's repeat of its last change with the reply that the change got."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if not (request.method == "POST" and _is_made_once(request)):
            return self.get_response(request)
        key, change = keyed("last change", request.session.session_key), _fingerprint(request)
        with one_change_at_a_time(request.user):
            last: tuple[str, HttpResponse] | None = cache.get(key)
            if last and last[0] == change:
                messages.info(request, "You had just sent the same, so it was saved only once.")
                return last[1]
            response = self.get_response(request)
            if _is_saved(response):
                cache.set(key, (change, response), SECONDS_REMEMBERED)
            return response


def one_change_at_a_time(person: AbstractBaseUser | AnonymousUser) -> AbstractContextManager[Check]:
    """A repeat may arrive while its change is still being made. Other people need not wait."""
    return exclusive(f"changes-{person.pk}", wait=True)


def _is_made_once(request: HttpRequest) -> bool:
    try:
        match = resolve(request.path_info)
    except Resolver404:
        return False
    return match.url_name in MADE_ONCE.get(match.namespace, ()) and request.user.is_authenticated


def _fingerprint(request: HttpRequest) -> str:
    # Each tab has a token of its own.
    values = sorted(each for each in request.POST.lists() if each[0] != "csrfmiddlewaretoken")
    return keyed("change", request.get_full_path(), values)


def _is_saved(response: HttpResponse) -> bool:
    """A form with errors comes back as a page. A saved one leads on, or back."""
    return response.status_code in (204, 302) and REFUSED not in response
