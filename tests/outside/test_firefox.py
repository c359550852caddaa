"""Playwright drives only its own build of Firefox, so this speaks WebDriver to the real one."""

import socket
import time
from pathlib import Path

import pytest
import requests

from callqa.intake.details import Details
from callqa.intake.files import take_in
from callqa.intake.models import Import
from tests.factories import SHORT_RECORDING, work
from tests.servers import free_port

AUDIO = "document.querySelector('audio')"


class Firefox:
    def __init__(self, port, binary, preferences):
        self.address = f"http://127.0.0.1:{port}"
        options = {"binary": binary, "args": ["-headless"], "prefs": preferences}
        session = self.do("session", capabilities={"alwaysMatch": {"moz:firefoxOptions": options}})
        self.address += f"/session/{session['sessionId']}"

    def do(self, command, **fields):
        reply = requests.post(f"{self.address}/{command}", json=fields)
        assert reply.ok, reply.text
        return reply.json()["value"]

    def click(self, selector):
        (element,) = self.do("element", using="css selector", value=selector).values()
        self.do(f"element/{element}/click")

    def value(self, expression):
        return self.do("execute/sync", script=f"return {expression}", args=[])

    def wait_for(self, expression):
        deadline = time.monotonic() + 60
        while not self.value(expression):
            assert time.monotonic() < deadline, (expression, self.value(f"{AUDIO}.error?.message"))
            time.sleep(0.1)


@pytest.fixture
def firefox(start, program, tmp_path):
    binary, port = Path(program("firefox-esr", "firefox")).resolve(), free_port()
    options = ["--port", port, "--websocket-port", free_port(), "--profile-root", tmp_path]
    start("geckodriver", *options, port=port)
    # A proxy that never listens keeps Firefox's own requests on this machine.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = {"type": 1, "failover_direct": False, "allow_bypass": False}
        for scheme in ("http", "ssl"):
            proxy |= {scheme: "127.0.0.1", f"{scheme}_port": closed.getsockname()[1]}
        preferences = {f"network.proxy.{name}": value for name, value in proxy.items()}
        # Without a sound card, Firefox would stop with an error.
        preferences["media.cubeb.force_mock_context"] = True
        yield Firefox(port, str(binary), preferences)


def test_a_call_is_played_and_sought_in(
    transactional_db, live_server, firefox, listener, agent, supervisor, client_of
):
    call = take_in(Import.objects.create(title="Test"), SHORT_RECORDING, Details(agent)).call
    work()
    call.refresh_from_db()
    firefox.do("url", url=f"{live_server.url}/sign-in/")
    session = client_of(supervisor).cookies["sessionid"]
    firefox.do("cookie", cookie={"name": session.key, "value": session.value})
    firefox.do("url", url=live_server.url + call.get_absolute_url())

    firefox.click("#play")
    firefox.wait_for(f"{AUDIO}.currentTime > 0.5")
    firefox.click("#play")
    length = firefox.value(f"{AUDIO}.duration")
    assert length == pytest.approx(21.4, abs=0.5)

    firefox.click("#player canvas")
    firefox.wait_for(f"!{AUDIO}.seeking")
    middle = firefox.value(f"{AUDIO}.currentTime")
    assert middle == pytest.approx(call.duration / 2, abs=0.5)
    firefox.click("#play")
    firefox.wait_for(f"{AUDIO}.currentTime > {middle + 0.5}")
    assert firefox.value(f"{AUDIO}.error?.message") is None
