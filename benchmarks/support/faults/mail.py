"""A mail server that notes which calls it has been warned of. It can be down, or hang."""

import email
import email.policy
import re
import socketserver
import time
from collections import defaultdict
from contextlib import suppress
from typing import Any

_WARNING = re.compile(r"self-harm.*\n.*/calls/(\d+)/")


class MailServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.is_down = False
        # Whether the next connection is to hang, and whether one does.
        self.is_to_hang = self.is_hanging = False
        # By a call's id, when each warning of it came.
        self.warned_at: dict[int, list[float]] = defaultdict(list)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Killed workers break their connections."""


class _Handler(socketserver.StreamRequestHandler):
    server: MailServer

    def handle(self) -> None:
        if self.server.is_down:
            self.wfile.write(b"421 Not in service\r\n")
            return
        if self.server.is_to_hang:
            self._hang()
            return
        self.wfile.write(b"220 Ready\r\n")
        for line in self.rfile:
            command = line.strip().upper()
            if command == b"DATA":
                self.wfile.write(b"354 Go on\r\n")
                self._take_message()
            self.wfile.write(b"221 Bye\r\n" if command == b"QUIT" else b"250 OK\r\n")

    def _hang(self) -> None:
        """A greeting that never ends, which no socket's time-out catches."""
        self.server.is_to_hang, self.server.is_hanging = False, True
        with suppress(OSError):
            while self.wfile.write(b"220-Wait\r\n"):
                time.sleep(1)
        self.server.is_hanging = False

    def _take_message(self) -> None:
        lines = []
        while (line := self.rfile.readline()) != b".\r\n":
            if not line:
                raise ConnectionError
            lines.append(line)
        message = email.message_from_bytes(b"".join(lines), policy=email.policy.default)
        for call in _WARNING.findall(message.get_content()):
            self.server.warned_at[int(call)].append(time.monotonic())
