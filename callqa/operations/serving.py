"""The whole product from one command: the web server, the workers and the scheduler."""

import errno
import http.client
import ipaddress
import os
import socket
from collections.abc import Callable
from contextlib import closing, suppress

import psutil
from django.conf import settings
from django.core.management import CommandError, call_command

from callqa.accounts.setup import first_admin_path
from callqa.jobs.models import Lane
from callqa.locks import exclusive
from callqa.operations.sharing import check_sharing
from callqa.operations.supervisor import Child, keep_running, stopping
from callqa.operations.workers import background_processes, prepare_broker
from ml.speech.cores import usable_cores

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
MOST_WEB_PROCESSES = 4
REQUEST_GRACE_SECONDS = 2


def serve(
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    on_ready: Callable[[str], None] | None = None,
    *,
    with_workers: bool = True,
) -> None:
    """Migrate and run until interrupted. `on_ready` gets the address once pages are served."""
    # Held here and lent to the web processes, so that requests wait while one restarts.
    with listen(host, port) as listener:
        ip, port = listener.getsockname()[:2]
        web = web_processes(listener, host_names(host, ip))
        background = background_processes(Lane) if with_workers else []
        with stopping(web + background):
            with exclusive("migrating", wait=True):
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
            check_sharing()
            # Alone at first: on two cores, pages come up sooner than if all start together.
            web[0].start()
            local_ip = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(ip, ip)
            wait_until_answering(web[0], local_ip, port)
            prepare_broker()
            for child in web[1:] + background:
                child.start()
            address = f"http://{as_url_host(local_ip)}:{port}"
            announce(address)
            if on_ready:
                on_ready(address)
            keep_running(web + background)


def listen(host: str, port: int) -> socket.socket:
    """Take the port, or say why it cannot be had. Port 0 picks a free one."""
    if not 0 <= port <= 65535:
        raise CommandError(f"{port} is not a port. Choose one from 1 to 65535.")
    try:
        # IPv4 sorts first, and is what "localhost" means to most clients.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        return socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is already in use. Stop the program that has it, "
                "or choose another with --port."
            ) from None
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}") from None


def web_processes(listener: socket.socket, names: list[str]) -> list[Child]:
    return [
        Child(
            "web server",
            ["web", str(listener.fileno())],
            {"CALLQA_HOSTS": ",".join(names)},
            descriptors=(listener.fileno(),),
            grace_seconds=REQUEST_GRACE_SECONDS,
        )
        # A Python process works on one core at a time, however many threads it has.
        for _ in range(min(usable_cores(), MOST_WEB_PROCESSES))
    ]


def host_names(host: str, ip: str) -> list[str]:
    """The names that browsers may use: the operator's list, or else those of this address."""
    if "CALLQA_HOSTS" in os.environ:
        return settings.ALLOWED_HOSTS
    names = [host, ip]
    if not ipaddress.ip_address(ip).is_loopback:
        names.append(socket.gethostname())
        for interface in psutil.net_if_addrs().values():
            names += [a.address for a in interface if a.family in (socket.AF_INET, socket.AF_INET6)]
    return [*settings.ALLOWED_HOSTS, *map(as_url_host, names)]


def as_url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def wait_until_answering(web: Child, ip: str, port: int) -> None:
    name = settings.ALLOWED_HOSTS[0].lstrip(".").replace("*", "localhost")
    while not web.has_died():
        with suppress(OSError), closing(http.client.HTTPConnection(ip, port, timeout=1)) as client:
            client.request("GET", "/", headers={"Host": name})
            client.getresponse().read()
            return
    raise CommandError("The web server could not start. Its error is above.")


def announce(address: str) -> None:
    lines = [f"CallQA is running at {address} (Ctrl-C stops it)", f"Data folder: {settings.HOME}"]
    if path := first_admin_path():
        lines.append(f"Create the first admin with this one-time link:\n  {address}{path}")
    print(*lines, sep="\n", flush=True)
