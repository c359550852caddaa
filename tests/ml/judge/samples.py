"""Questions, a call, and a chat server that says what a test tells it to."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from ml.dialogue import Dialogue, Speaker, Utterance
from ml.judge.chat import DEFAULT_CONTEXT, Chat
from ml.judge.remote import ServerReader
from ml.patterns.heads import HEADS, UNSOLVED
from ml.rubric.form import Criterion, PlanPoint
from ml.speech.recognition.endpoint import Endpoint
from tests.reader import scripted_reading

REFUNDED = Criterion(
    key="refunded",
    title="Did the agent refund the charge?",
    method="judge",
    plan=(
        PlanPoint(title="Apologised", description="The agent said sorry."),
        PlanPoint(title="Paid back", description="The agent refunded the second charge."),
    ),
)


def call(*lines):
    said = (line.split(": ", 1) for line in lines)
    return Dialogue(tuple(Utterance(Speaker(who.lower()), text) for who, text in said))


OPENING = (
    "Agent: Good morning, how can I help?",
    "Customer: I was charged twice this month.",
    "Agent: I am so sorry about that.",
)
REFUND = "Agent: I have refunded the second charge."
CALL = call(*OPENING, REFUND)


def reply(answer="yes", cited=((2, "so sorry"), (3, "refunded the second")), **changes):
    findings = [{"evidence": [{"line": n, "quote": q}], "met": answer == "yes"} for n, q in cited]
    fields = {"findings": findings, "synthesis": "Put right.", "answer": answer, "confidence": 90}
    return json.dumps(fields | changes)


def lines_in(request):
    rows = request["messages"][1]["content"].splitlines()
    return [json.loads(row) for row in rows if row.startswith("[")]


def marks(*found, need_met="yes"):
    """A reply to a request for lines, from each mark's line, quote, sign and certainty."""
    fields = ("line", "quote", "sign", "certainty")
    listed = [dict(zip(fields, mark, strict=True)) for mark in found]
    return json.dumps({"marks": listed, "need_met": need_met})


def mark_as_scripted(request):
    """Mark the lines that the stand-in for the local reader finds."""
    lines = lines_in(request)
    reading = scripted_reading(call(*(f"{speaker}: {text}" for _, speaker, text in lines)))
    found = (
        (number, text[:60], head, "sure" if chance > 0.5 else "possible")
        for head in HEADS
        for (number, _, text), chance in zip(lines, reading.chances(head), strict=True)
        if chance > 0.1 and head != UNSOLVED
    )
    return marks(*found, need_met="no" if reading.highest(UNSOLVED) > 0.5 else "yes")


def completion(text, finish="stop", read=100, written=20, refusal=None, **fields):
    choice = {"message": {"content": text, "refusal": refusal}, "finish_reason": finish}
    usage = {"prompt_tokens": read, "completion_tokens": written}
    return {"choices": [choice], "usage": usage, **fields}


def rejection(message, status=400, **fields):
    return status, {}, {"error": {"message": message, **fields}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        logged = request | {"path": self.path, "headers": headers}
        if '"need_met"' in request["messages"][0]["content"]:
            server.line_requests.append(logged)
            said = server.marking(request)
        else:
            server.requests.append(logged)
            said = server.script.pop(0) if server.script else server.usually(request)
        if isinstance(said, float):
            time.sleep(said)
            return
        said = completion(said) if isinstance(said, str) else said
        status, headers, *body = said if isinstance(said, tuple) else (200, {}, said)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(*body).encode() if body else b"<html>")

    def log_message(self, *_):
        pass


@contextmanager
def chat_server():
    """A server that answers questions from `script` and then by `usually`, logged in `requests`.

    It answers requests for a call's lines by `marking`, and logs them in `line_requests`. An answer
    is a text, a `completion`, a `rejection`, (status, headers) or seconds to hang.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.script, server.usually = [], [], lambda request: reply()
        server.line_requests, server.marking = [], mark_as_scripted
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def chat_with(server, rate=1e6, context=DEFAULT_CONTEXT, **endpoint):
    return Chat("large", Endpoint(server.url, **endpoint), rate, context)


def judged(server, dialogue=CALL, **settings):
    reader = ServerReader(chat_with(server, **settings))
    return reader.read(dialogue, [REFUNDED], with_turns=False)[1][0]
