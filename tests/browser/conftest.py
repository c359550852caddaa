import os
import shutil
import time
from contextlib import contextmanager

import pytest
from django.core.signals import request_started
from playwright.sync_api import expect, sync_playwright

from tests.factories import PASSWORD

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = os.environ.get("CALLQA_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
# Playwright runs an event loop in this thread, which Django mistakes for async code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The browser tests need Chromium on the PATH, or its path in CALLQA_CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def slow_replies():
    """The server takes longer over each page than a test takes over its next keys."""

    def wait(environ, **_):
        if not environ["PATH_INFO"].startswith(("/static/", "/sign-in/")):
            time.sleep(0.3)

    request_started.connect(wait)
    yield
    request_started.disconnect(wait)


@pytest.fixture
def console_errors():
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def outage(console_errors):
    """A context in which a page cannot reach the server."""

    @contextmanager
    def of(page):
        page.route("**/*", lambda route: route.abort())
        yield
        page.unroute("**/*")

    yield of
    expected = ("net::ERR_FAILED", "htmx:sendError", "htmx:afterRequest")
    console_errors[:] = [e for e in console_errors if not any(part in e for part in expected)]


@pytest.fixture
def new_page(browser, console_errors):
    """Opens pages with cookies of their own. An error in any page's console fails the test."""
    contexts, errors = [], console_errors

    def open_page(address):
        context = browser.new_context(base_url=address, viewport={"width": 1366, "height": 800})
        contexts.append(context)
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page_of(transactional_db, live_server, new_page):
    """A page on which a person has signed in."""

    def signed_in(user):
        page = new_page(live_server.url)
        page.goto("/")
        page.get_by_label("Sign-in name").fill(user.username)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("navigation", name="Main").wait_for()
        return page

    return signed_in
