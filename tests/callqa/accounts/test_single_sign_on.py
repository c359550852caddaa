import json

import pytest
import requests
from django.core.exceptions import ImproperlyConfigured
from django.test import Client
from django.urls import reverse

from callqa.accounts.models import Centre, User
from tests.callqa.accounts.steps import code_of, give_device, is_signed_in
from tests.sign_on_provider import running_provider

TENANT = "11111111-2222-3333-4444-555555555555"
ENTRA = f"https://login.microsoftonline.com/{TENANT}/v2.0"
PERSONAL = "https://login.microsoftonline.com/9188040d-6c67-4c5b-b112-36a304b66dad/v2.0"
DANA, EVE = "Dana@Example.org", "eve@example.org"


@pytest.fixture
def provider(settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with running_provider(settings) as running:
        yield running


@pytest.fixture
def dana(team):
    return User.objects.create(name="Dana", username="dana@example.org", is_agent=True)


def way_back(client, query=""):
    return requests.get(client.get(f"/sso/{query}").url, allow_redirects=False).headers["Location"]


def sign_on(query=""):
    client = Client()
    return client.get(way_back(client, query), follow=True)


def test_someone_whom_an_admin_added_gets_in_without_a_password(provider, dana):
    for _ in range(2):
        reply = sign_on("?next=/inbox/")
        assert (reply.wsgi_request.user, reply.wsgi_request.path) == (dana, "/inbox/")
    assert "Change password" not in reply.text
    assert reply.client.get(reverse("accounts:password")).status_code == 404


@pytest.mark.parametrize(
    ("claims", "in_token_only", "reason"),
    [
        ({"email": "eve@example.org"}, {}, "Nobody here signs in as eve@example.org"),
        ({"email": "\N{KELVIN SIGN}im@example.org"}, {}, "Nobody here"),
        ({"email": "left@example.org"}, {}, "Nobody here"),
        ({"email_verified": False}, {}, "did not confirm"),
        ({"email_verified": "false"}, {}, "did not confirm"),
        ({"email_verified": None, "preferred_username": "kim@example.org"}, {}, "did not confirm"),
        ({}, {"sub": "2"}, "did not confirm"),
        ({}, {"aud": "another app"}, "did not work"),
        ({}, {"iss": "another provider"}, "did not work"),
        ({}, {"exp": 1}, "did not work"),
        ({}, {"nonce": "another browser's"}, "did not work"),
        ({}, {"auth_time": 1}, "without asking who you are"),
        ({}, {"auth_time": None}, "did not say when"),
    ],
)
def test_nobody_else_gets_in_or_is_created(provider, dana, claims, in_token_only, reason):
    User.objects.create(name="Kim", username="kim@example.org")
    User.objects.create(name="Left", username="left@example.org", is_active=False)
    provider.claims |= claims
    provider.in_token_only = in_token_only
    reply = sign_on()
    assert reason in reply.text
    assert (is_signed_in(reply.client), User.objects.count()) == (False, 3)


@pytest.mark.parametrize(
    ("issuer", "claims", "gets_in"),
    [
        (ENTRA, {"preferred_username": DANA}, True),
        (ENTRA, {"preferred_username": "d7@example.org", "email": DANA, "xms_edov": True}, True),
        (ENTRA, {"preferred_username": DANA, "email": "d@example.org", "xms_edov": True}, True),
        (ENTRA, {"preferred_username": DANA, "idp": f"https://sts.windows.net/{TENANT}/"}, True),
        (ENTRA, {"preferred_username": DANA, "idp": "https://sts.windows.net/another/"}, False),
        (ENTRA, {"preferred_username": EVE, "email": DANA}, False),
        (ENTRA, {"preferred_username": EVE, "email": DANA, "xms_edov": False}, False),
        (ENTRA, {"preferred_username": DANA, "email": DANA, "idp": "live.com"}, False),
        (ENTRA, {"preferred_username": DANA, "email": DANA, "acct": 1}, False),
        (PERSONAL, {"preferred_username": DANA, "email": DANA}, False),
        ("another", {"preferred_username": DANA, "email": DANA, "xms_edov": True}, False),
    ],
)
def test_entra_is_believed_only_about_what_it_has_verified(provider, dana, issuer, claims, gets_in):
    provider.name, provider.claims, provider.in_token_only = issuer, {"sub": "1"}, claims
    assert is_signed_in(sign_on().client) == gets_in


def test_a_code_makes_up_for_a_provider_that_does_not_ask_again(provider, dana):
    provider.in_token_only = {"auth_time": None}
    give_device(dana)
    client = sign_on().client
    assert not is_signed_in(client)
    client.post("/sign-in/code/", {"code": code_of()})
    assert is_signed_in(client)


def test_where_desks_are_not_shared_the_providers_session_may_be_used(provider, dana, settings):
    settings.SOCIALACCOUNT_PROVIDERS = provider.settings(PROMPT="")
    assert sign_on().wsgi_request.user == dana
    assert not {"prompt", "max_age"} & set(provider.asked)


def test_google_is_asked_for_the_time_by_name_and_offers_a_choice_of_account(provider):
    (app,) = provider.settings(ISSUER="https://accounts.google.com")["openid_connect"]["APPS"]
    asked = json.loads(app["settings"]["auth_params"]["claims"])
    assert asked == {"id_token": {"auth_time": {"essential": True}}}
    assert app["settings"]["auth_params"]["prompt"] == "select_account"


def test_an_address_that_passes_to_another_account_waits_for_an_admin(
    provider, dana, admin, client_of
):
    sign_on()
    provider.claims["sub"] = "2"
    assert "does not match an earlier" in sign_on().text
    client_of(admin).post(reverse("accounts:unlink_sign_on", args=[dana.pk]))
    assert sign_on().wsgi_request.user == dana


def test_a_linked_account_cannot_become_someone_else(provider, dana):
    sign_on()
    provider.claims["email"] = User.objects.create(username="boss@example.org").username
    assert "does not match an earlier" in sign_on().text


def test_the_operator_may_name_another_claim(provider, agent, settings):
    settings.SOCIALACCOUNT_PROVIDERS = provider.settings(CLAIM="preferred_username")
    provider.claims = {"sub": "1", "preferred_username": "Dana.Reyes"}
    assert sign_on().wsgi_request.user == agent


def test_a_link_cannot_change_what_is_asked_or_finish_in_another_browser(provider, dana):
    back = way_back(Client(), "?process=connect&auth_params=prompt%3Dnone&scope=admin")
    assert (provider.asked["prompt"], provider.asked["max_age"]) == ("login", "300")
    assert set(provider.asked["scope"].split()) == {"openid", "profile", "email"}
    assert "did not work" in Client().get(back, follow=True).text


def test_the_second_step_applies_too(provider, dana):
    Centre.objects.create(requires_two_step=True)
    assert "Set up two-step sign-in" in sign_on().text
    give_device(dana)
    client = sign_on().client
    assert not is_signed_in(client)
    client.post("/sign-in/code/", {"code": code_of()})
    assert is_signed_in(client)


def test_a_provider_that_does_not_answer_is_explained(provider, db, settings):
    settings.SOCIALACCOUNT_PROVIDERS = provider.settings(ISSUER=f"{provider.issuer}/wrong")
    assert "it gave no usable answer" in Client().get("/sso/", follow=True).text
    settings.SOCIALACCOUNT_PROVIDERS = provider.settings()
    provider.server.shutdown()
    provider.server.server_close()
    assert "it refused the connection" in Client().get("/sso/", follow=True).text


def test_an_expired_client_secret_is_named(provider, dana, settings):
    settings.SOCIALACCOUNT_PROVIDERS = provider.settings(CLIENT_SECRET="last year's")
    assert "does not accept CallQA&#x27;s client id or secret" in sign_on().text


def test_a_provider_elsewhere_must_use_tls(provider):
    with pytest.raises(ImproperlyConfigured, match="https://"):
        provider.settings(ISSUER="http://id.example.org")
