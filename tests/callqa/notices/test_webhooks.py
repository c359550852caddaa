import base64
import hmac
import json
import time
from contextlib import nullcontext, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from django.utils import timezone

from callqa.jobs.models import Job
from callqa.jobs.worker import run_pending
from callqa.notices import webhooks
from callqa.notices.models import Delivery, Webhook
from callqa.notices.webhooks import PrivateAddress, allowed_address
from tests.factories import reviewed, scored_call


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((self.headers, body))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 204)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def receiver(db, settings):
    settings.PRIVATE_WEBHOOKS = True
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.statuses = [], []
        server.webhook = Webhook.objects.create(url=f"http://127.0.0.1:{server.server_port}/qa?a=1")
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def let_time_pass():
    Job.objects.update(run_at=timezone.now())
    run_pending()


def test_a_scored_call_and_a_review_arrive_signed(receiver, agent, supervisor):
    reviewed(scored_call(agent, external_id="A-17"), supervisor, agent_name="no")
    run_pending()
    scored, submitted = (json.loads(body) for _, body in receiver.received)
    assert (scored["type"], scored["data"]["external_id"]) == ("call.scored", "A-17")
    assert (submitted["type"], submitted["data"]["score"]) == ("review.submitted", 96)

    headers, body = receiver.received[0]
    key = base64.b64decode(receiver.webhook.secret.removeprefix("whsec_"))
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    expected = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    assert headers["webhook-signature"] == f"v1,{expected}"


def test_a_failed_or_redirected_message_is_sent_again_under_its_id(receiver, agent):
    receiver.statuses = [500, 307]
    scored_call(agent)
    run_pending()
    assert len(receiver.received) == 1
    for _ in range(3):
        let_time_pass()
    assert len(receiver.received) == 3
    assert len({headers["webhook-id"] for headers, _ in receiver.received}) == 1
    assert Delivery.objects.get().state == "delivered"


def test_a_private_address_is_refused_unless_the_operator_allows_it(receiver, agent, settings):
    settings.PRIVATE_WEBHOOKS = False
    scored_call(agent)
    for _ in range(7):
        let_time_pass()
    delivery = Delivery.objects.get()
    assert (receiver.received, delivery.state, delivery.attempts) == ([], "failed", 6)
    assert "private" in delivery.outcome


@pytest.mark.parametrize(
    ("address", "is_allowed"),
    [
        *((public, True) for public in ("8.8.8.8", "64:ff9b::8.8.8.8", "2001:4860::1")),
        *((inner, False) for inner in ("::ffff:100.64.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::")),
        *((other, False) for other in ("64:ff9b:1::10.0.0.1", "::10.0.0.1", "224.0.0.1")),
    ],
)
def test_a_private_address_inside_an_ipv6_one_is_refused(address, is_allowed, offline, monkeypatch):
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (address, 443))])
    with nullcontext() if is_allowed else pytest.raises(PrivateAddress):
        assert allowed_address("hooks.example.org", 443) == address


def test_a_slow_webhook_holds_up_the_others_only_once(receiver, monkeypatch):
    receiver.webhook.delete()
    for name in ("slow", "quick"):
        Webhook.objects.create(url=f"http://127.0.0.1:{receiver.server_port}/{name}")
    sent, post = [], webhooks._post

    def post_at_its_pace(delivery):
        sent.append(f"{delivery.webhook.url.rpartition('/')[2]} {delivery.body['data']}")
        monkeypatch.setattr(webhooks, "SLOW_SECONDS", -1 if "slow" in sent[-1] else 3600)
        return post(delivery)

    monkeypatch.setattr(webhooks, "_post", post_at_its_pace)
    webhooks.announce("call.scored", ["score"])
    webhooks.announce("alert.raised", ["a", "b"])
    run_pending()
    assert sent == ["slow a", "quick a", "quick b", "slow b", "quick score", "slow score"]


def test_a_reply_that_trickles_in_is_cut_off(receiver, monkeypatch):
    def trickle(self):
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nWait: ")
            while self.wfile.write(b"a"):
                time.sleep(0.01)

    monkeypatch.setattr(Receiver, "do_POST", trickle)
    monkeypatch.setattr(webhooks, "SECONDS_TO_ANSWER", 0.2)
    webhooks.announce("call.scored", [{}])
    run_pending()
    assert Delivery.objects.get().outcome == "It could not be reached: it did not answer in time."


def test_the_log_says_in_plain_words_why_a_webhook_was_not_reached(receiver):
    receiver.shutdown()
    receiver.server_close()
    webhooks.announce("call.scored", [{}])
    run_pending()
    assert Delivery.objects.get().outcome == "It could not be reached: it refused the connection."
