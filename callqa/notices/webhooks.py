"""Telling other systems. Messages are signed as the Standard Webhooks specification says."""

import base64
import hmac
import ipaddress
import json
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from http.client import HTTPException
from typing import Any, Literal, cast
from urllib.parse import unquote

import urllib3
from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util.ssl_match_hostname import CertificateError

from callqa.jobs.queue import enqueue
from callqa.notices.inbox import URGENT, USUAL
from callqa.notices.models import Delivery, Webhook
from ml.errors import why_unreachable

Event = Literal["call.scored", "review.submitted", "review.withdrawn", "alert.raised"]
WANTING: dict[Event, Q] = {
    "call.scored": Q(call_scored=True),
    "review.submitted": Q(review_submitted=True),
    "review.withdrawn": Q(review_submitted=True),
    "alert.raised": Q(alert_raised=True),
}
SECONDS_TO_ANSWER = 10.0
# A webhook that takes longer goes behind other messages of the same urgency.
SLOW_SECONDS = 2.0
PAUSES = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 720)]
NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


class PrivateAddress(Exception):
    pass


def announce(event: Event, each: Sequence[Any]) -> None:
    """Send one message for each piece of data, to every webhook that wants the event."""
    for webhook in Webhook.objects.filter(WANTING[event]) if each else ():
        for data in each:
            body = {"type": event, "timestamp": timezone.now(), "data": data}
            _queue(webhook.deliveries.create(body=body))


def _queue(delivery: Delivery, delay: timedelta | None = None) -> None:
    enqueue("notices.deliver", delivery=delivery.pk, delay=delay, priority=_priority(delivery))


def _priority(delivery: Delivery) -> int:
    """Webhooks come before mail if they are quick, and after it if not. A job's retry adds one."""
    of_mail = URGENT if delivery.body["type"] == "alert.raised" else USUAL
    return of_mail + (-2 if delivery.webhook.is_slow else 2)


def deliver(delivery: Delivery, priority: int) -> None:
    """Send the message, unless its webhook has turned slow since it got this priority."""
    if priority > _priority(delivery) + 1:
        _queue(delivery)
        return
    status, began = None, time.monotonic()
    try:
        status = _post(delivery)
        outcome = f"It answered {status}."
    except PrivateAddress:
        outcome = "Its address is private, and CALLQA_PRIVATE_WEBHOOKS is not set."
    except CertificateError:
        outcome = "Its certificate is for another name."
    except (OSError, ValueError, HTTPException, urllib3.exceptions.HTTPError) as error:
        outcome = f"It could not be reached: {why_unreachable(error)}."
    is_taken = status is not None and 200 <= status < 300
    is_slow = time.monotonic() - began > SLOW_SECONDS
    record_attempt(delivery, outcome, is_taken=is_taken, is_slow=is_slow)


@transaction.atomic
def record_attempt(delivery: Delivery, outcome: str, *, is_taken: bool, is_slow: bool) -> None:
    if delivery.webhook.is_slow != is_slow:
        delivery.webhook.is_slow = is_slow
        delivery.webhook.save(update_fields=["is_slow"])
    delivery.attempts, delivery.outcome = delivery.attempts + 1, outcome
    if is_taken:
        delivery.state = Delivery.State.DELIVERED
    elif delivery.attempts > len(PAUSES):
        delivery.state = Delivery.State.FAILED
    else:
        _queue(delivery, PAUSES[delivery.attempts - 1])
    delivery.save(update_fields=["state", "attempts", "outcome"])


def _post(delivery: Delivery) -> int:
    url = urllib3.util.parse_url(delivery.webhook.url)
    host, port = (url.host or "").strip("[]"), url.port or (443 if url.scheme == "https" else 80)
    # Connecting to the very address that was checked, so that a second look-up cannot differ.
    address = allowed_address(host, port)
    connection = (
        HTTPSConnection(address, port, server_hostname=host, assert_hostname=host)
        if url.scheme == "https"
        else HTTPConnection(address, port)
    )
    body = json.dumps(delivery.body).encode()
    headers = {"Host": url.netloc or host, "Content-Type": "application/json"}
    headers |= _signature(delivery, body)
    if url.auth:
        headers |= urllib3.make_headers(basic_auth=unquote(url.auth))
    with _open_for_a_time(connection):
        connection.request("POST", url.request_uri, body, headers, preload_content=False)
        return connection.getresponse().status


@contextmanager
def _open_for_a_time(connection: HTTPConnection) -> Iterator[None]:
    """Connect, and hang up when the time is over. A time-out misses a reply that trickles in."""
    connection.timeout, end = SECONDS_TO_ANSWER, time.monotonic() + SECONDS_TO_ANSWER
    with closing(connection):
        connection.connect()
        line = cast(socket.socket, connection.sock)

        def hang_up() -> None:
            with suppress(OSError):
                # Beneath TLS, whose state belongs to the thread that is reading.
                socket.socket.shutdown(line, socket.SHUT_RDWR)

        timer = threading.Timer(end - time.monotonic(), hang_up)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if time.monotonic() >= end:
                raise TimeoutError


def allowed_address(host: str, port: int) -> str:
    found = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not (settings.PRIVATE_WEBHOOKS or all(map(_is_public, found))):
        raise PrivateAddress
    return found[0]


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        # These carry an IPv4 address, which is the one that is reached.
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _signature(delivery: Delivery, body: bytes) -> dict[str, str]:
    message_id, sent_at = str(delivery.message_id), str(int(time.time()))
    key = base64.b64decode(delivery.webhook.secret.removeprefix("whsec_"))
    digest = hmac.digest(key, f"{message_id}.{sent_at}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
    }
