"""Where django-allauth's views need more than a form and a template of ours."""

from collections.abc import Callable
from typing import Any

import requests
from allauth.account import views as account
from allauth.core import ratelimit
from allauth.mfa.base import views as two_step
from allauth.mfa.totp import views as totp
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import urlencode
from django.views.decorators.http import require_GET

from callqa.accounts import audit
from callqa.accounts import sign_in_forms as forms
from callqa.accounts.access import Request
from callqa.accounts.models import Centre, User
from callqa.accounts.setup import first_admin_token
from callqa.accounts.single_sign_on import nonce_of, turn_away
from callqa.accounts.two_step import OWES_DEVICE
from callqa.jobs.queue import enqueue
from ml.errors import why_unreachable


class SignIn(account.LoginView):
    form_class = forms.SignInForm
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> Any:
        return super().get_context_data(
            offers_sign_on=bool(settings.SOCIALACCOUNT_PROVIDERS),
            has_no_admin=first_admin_token() is not None,
            **kwargs,
        )


class ChangePassword(account.PasswordChangeView):
    form_class = forms.ChangePasswordForm
    template_name = "accounts/password.html"

    def dispatch(self, request: Request, *args: Any, **kwargs: Any) -> Any:
        if not request.user.has_usable_password():
            raise Http404
        return super().dispatch(request, *args, **kwargs)


@login_not_required
def forgotten_password(request: HttpRequest) -> HttpResponse:
    form = forms.ForgottenPasswordForm(request.POST or None)
    is_asked = settings.SENDS_MAIL and form.is_valid()
    if is_asked:
        address = form.cleaned_data["email"].lower()
        if not ratelimit.consume(request, action="reset_password", key=address):
            return render(request, "429.html", status=429)
        # Someone who has only single sign-on must not be able to mail themselves a way round it.
        person = User.objects.filter(username=address, is_active=True).exclude(password="").first()
        # A job even for nobody, so that not even the time taken says who has an account.
        enqueue("web.mail_password_link", person=person.pk if person else None, priority=9)
    context = {"form": form, "is_asked": is_asked, "sends_mail": settings.SENDS_MAIL}
    return render(request, "accounts/forgotten_password.html", context)


class TwoStep(two_step.IndexView):
    template_name = "accounts/two_step.html"

    def get_context_data(self, **kwargs: Any) -> Any:
        return super().get_context_data(is_required=Centre.current().requires_two_step, **kwargs)


class AskForCode(two_step.AuthenticateView):
    form_class = forms.CodeForm
    template_name = "accounts/code.html"

    def _build_forms(self) -> forms.CodeForm:
        # allauth takes a request that holds no code for a security key's, and none is offered.
        sent = self.request.POST if self.request.method == "POST" else None
        self.auth_form = forms.CodeForm(sent, user=self.stage.login.user)
        self.webauthn_form = None
        return self.auth_form


class SetUpDevice(totp.ActivateTOTPView):
    form_class = forms.SetUpDeviceForm
    template_name = "accounts/set_up_device.html"

    def form_valid(self, form: forms.SetUpDeviceForm) -> Any:
        response = super().form_valid(form)
        self.request.session.pop(OWES_DEVICE, None)
        _record_two_step(self.request.user, "on")
        return response


class RemoveDevice(totp.DeactivateTOTPView):
    template_name = "accounts/remove_device.html"

    def form_valid(self, form: Any) -> Any:
        response = super().form_valid(form)
        _record_two_step(self.request.user, "off")
        return response


def _record_two_step(person: User, state: str) -> None:
    audit.record(person, audit.Action.ACCESS, f"{person}: two-step sign-in turned {state}")


@login_not_required
@require_GET
def start_sign_on(request: HttpRequest, provider_id: str) -> HttpResponse:
    # allauth would let a link's author change the scope, the purpose and what the provider is told.
    asked = {"next": request.GET.get("next", ""), "auth_params": f"nonce={nonce_of(request)}"}
    request.GET = QueryDict(urlencode(asked))
    return _with_provider(oidc.login, request, provider_id)


@login_not_required
@require_GET
def finish_sign_on(request: HttpRequest, provider_id: str) -> HttpResponse:
    return _with_provider(oidc.callback, request, provider_id)


def _with_provider(
    view: Callable[[HttpRequest, str], HttpResponse], request: HttpRequest, provider_id: str
) -> HttpResponse:
    try:
        return view(request, provider_id)
    except requests.RequestException as error:
        turn_away(request, f"Your sign-on provider cannot be reached: {why_unreachable(error)}.")
