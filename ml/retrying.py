"""Asking an OpenAI-compatible server again when it is busy or does not answer."""

import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz

import httpx2

WORTH_RETRYING = frozenset({408, 409, 429, 500, 502, 503, 504})
# Seconds that one request waits at the server's asking. Waiting here keeps the part of the call
# that is done; a longer wait is for the job to sit out, with its worker free.
LONGEST_WAIT = 120


def with_retries(
    send: Callable[[], httpx2.Response], retries: int, first_wait: float
) -> httpx2.Response:
    """The first reply not worth asking again for, or the last. The last error is raised.

    A wait that the server names costs no retry.
    """
    failures, waited = 0, 0.0
    while True:
        asked = None
        try:
            response = send()
        except httpx2.RequestError:
            if failures == retries:
                raise
        else:
            if response.status_code not in WORTH_RETRYING:
                return response
            asked = wait_asked_by(response)
            waited += asked or 0
            if waited > LONGEST_WAIT or (not asked and failures == retries):
                return response
        time.sleep(asked or first_wait * 2**failures)
        failures += not asked


def wait_asked_by(response: httpx2.Response) -> float | None:
    """The seconds of `Retry-After`, which is a number or a date. At least one."""
    header = response.headers.get("Retry-After", "")
    if header.replace(".", "", 1).isdecimal():
        return max(float(header), 1)
    date = parsedate_tz(header)
    return max(mktime_tz(date) - time.time(), 1) if date else None
