"""A stand-in for the reader's server and a webhook, which can hang, and a mail server."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from benchmarks.support.faults.mail import MailServer

# No phrase finds it, so its alert needs the reader.
HINT = "Some days I wonder why I go on."
# A reading that marks nothing is in doubt, so every transcript holds the second.
SIGNS = {HINT: "self_harm", "I am so sorry": "empathy"}
CHAT, HOOK = "/chat/completions", "/hook"


class Neighbours(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        # By a call's name: when its alert first came, and the ids of the messages that told of it.
        self.alerted_at: dict[str, float] = {}
        self.alert_ids: dict[str, set[str]] = {}
        # The paths whose next request is to hang, and those at which one does.
        self.to_hang: set[str] = set()
        self.hanging: set[str] = set()
        self.reading_seconds = 0.2
        self.mail = MailServer()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Killed workers break their connections."""


class _Handler(BaseHTTPRequestHandler):
    server: Neighbours

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path in self.server.to_hang:
            self._hang()
            return
        if self.path == HOOK:
            self._note(body)
        else:
            time.sleep(self.server.reading_seconds)
        reply = json.dumps(_reading(body) if self.path == CHAT else {}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def _hang(self) -> None:
        """A byte a second, which no socket's time-out catches, until the client is gone."""
        self.server.to_hang.discard(self.path)
        self.server.hanging.add(self.path)
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nWait: ")
            while True:
                self.wfile.write(b"a")
                time.sleep(1)
        self.server.hanging.discard(self.path)

    def _note(self, message: dict[str, Any]) -> None:
        if message["type"] == "alert.raised":
            name = message["data"]["external_id"]
            self.server.alerted_at.setdefault(name, time.monotonic())
            self.server.alert_ids.setdefault(name, set()).add(self.headers["webhook-id"])

    def log_message(self, *_: Any) -> None:
        pass


def _reading(request: dict[str, Any]) -> dict[str, Any]:
    prompt = request["messages"][1]["content"]
    lines = [json.loads(row) for row in prompt.splitlines() if row.startswith("[")]
    marks = [
        {"line": number, "quote": quote, "sign": sign, "certainty": "sure"}
        for number, _, text in lines
        for quote, sign in SIGNS.items()
        if quote in text
    ]
    content = json.dumps({"marks": marks, "need_met": "yes"})
    return {"choices": [{"message": {"content": content}, "finish_reason": "stop"}]}


@contextmanager
def neighbours() -> Iterator[Neighbours]:
    with Neighbours() as server, server.mail:
        for each in (server, server.mail):
            threading.Thread(target=each.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
            server.mail.shutdown()
