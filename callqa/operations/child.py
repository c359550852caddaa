"""What each supervised process runs. Each is a fresh interpreter: nothing is forked."""

import logging
import os
import signal
import socket
import sys
import threading
from typing import Any

import django

from callqa.operations.logs import log_what_python_would_print

WEB_THREADS = 8
MOST_CONNECTIONS = 500
LARGEST_BODY_BYTES = 4 * 2**30


def main(arguments: list[str]) -> None:
    threading.Thread(target=end_with_supervisor, name="lifeline", daemon=True).start()
    django.setup()
    log_what_python_would_print()
    match arguments:
        case ["web", descriptor]:
            run_web(socket.socket(fileno=int(descriptor)))
        case ["worker", lane, niceness]:
            from callqa.jobs.models import Lane
            from callqa.jobs.worker import run_worker

            # Before any model's threads exist: on Linux each thread has a priority of its own.
            os.nice(int(niceness))
            run_worker(Lane(lane))
        case ["scheduler"]:
            from callqa.jobs.scheduler import run_scheduler

            run_scheduler()


def end_with_supervisor() -> None:
    """Wait until the supervisor ends, then kill this process group.

    Standard input closes when the supervisor ends, even by `kill -9`.
    """
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


def run_web(listener: socket.socket) -> None:
    import waitress
    from django.conf import settings

    from callqa.wsgi import application

    # On SystemExit, Waitress lets the requests in progress finish.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit())
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    waitress.serve(
        application,
        sockets=[listener],
        threads=WEB_THREADS,
        connection_limit=MOST_CONNECTIONS,
        asyncore_use_poll=True,
        # Bodies are spooled both ways, so neither a slow upload nor a paused player holds a thread.
        max_request_body_size=LARGEST_BODY_BYTES,
        outbuf_high_watermark=LARGEST_BODY_BYTES,
        recv_bytes=2**18,
        **proxy_options(settings.TRUSTED_PROXY),
    )


def proxy_options(proxy: str | None) -> dict[str, Any]:
    """Waitress's options to take the scheme and the client's address from this proxy alone."""
    if proxy is None:
        return {}
    return {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto"}


if __name__ == "__main__":
    main(sys.argv[1:])
