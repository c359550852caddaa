"""A phone system that sends calls and a reviewer who saves answers, both over HTTP."""

import io
import random
import threading
import time
import wave
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import urllib3

from benchmarks.support.deployment import ROOT, Deployment
from benchmarks.support.faults.neighbours import HINT
from ml.speech.audio import RATE, read_blocks

RECORDING = ROOT / "fixtures" / "demo" / "recordings" / "short.opus"
RECORDING_SECONDS = 6
# Each is in every call, and must be in no log.
PHONE, WORD = "2025550143", "zeppelin"
TRANSCRIPT = """\
Agent: Good morning, thank you for calling Acme, my name is Dana.
Customer: {trouble}
Agent: I am so sorry about that.
Agent: I have put that right for you.
Customer: {thanks}
Agent: Is there anything else I can help you with?"""
TROUBLES = (
    "I was charged {number} dollars twice for my {word} ticket.",
    "I want to cancel my {word} club membership after {number} days.",
    "The {word} model that I ordered {number} days ago has not been delivered.",
)
LINES = len(TRANSCRIPT.splitlines())
ONE_ALERT_IN = 5
CSRF = "a" * 32


@dataclass(frozen=True)
class Sent:
    name: str
    is_recording: bool
    status: int
    has_hint: bool
    at: float


def _transcript(number: int, thanks: str) -> str:
    trouble = TROUBLES[number % len(TROUBLES)].format(number=number + 10, word=WORD)
    return TRANSCRIPT.format(trouble=trouble, thanks=thanks)


class Traffic:
    def __init__(self, deployment: Deployment, access: dict[str, Any], one_recording_in: int):
        self.deployment, self.access, self.one_recording_in = deployment, access, one_recording_in
        self.sent: list[Sent] = []
        # The sender keeps to this, which spreads the calls over the faults.
        self.allowed = 0
        self.resent = 0
        # By call and criterion, the value that the server said it had saved.
        self.saved: dict[tuple[int, str], str] = {}
        self.ended = threading.Event()
        self._sound = np.hstack(list(read_blocks([RECORDING])))
        self._http = urllib3.PoolManager(maxsize=4, retries=False, timeout=180)

    def send_calls(self) -> None:
        while not self.ended.wait(0.15):
            if len(self.sent) < self.allowed:
                self._send(len(self.sent), has_hint=len(self.sent) % ONE_ALERT_IN == 1)

    def send_history(self, calls: int) -> None:
        """Last week's chats, in one table."""
        rows = ["Call ID,Speaker,Text"] + [
            f'old-{number},{speaker},"{text}"'
            for number in range(calls)
            for speaker, _, text in (
                line.partition(": ") for line in _transcript(number, "Thanks.").splitlines()
            )
        ]
        last_week = datetime.now(UTC) - timedelta(days=7)
        self._submit(file=("old.csv", "\n".join(rows)), started_at=last_week.isoformat())

    def send_hint(self) -> Sent:
        """One more transcript with a hint of self-harm, after the other traffic has ended."""
        self.ended.clear()
        self._send(len(self.sent) * self.one_recording_in + 1, has_hint=True)
        return self.sent.pop()

    def _send(self, number: int, *, has_hint: bool) -> None:
        """Like a phone system, it sends a call again unless the answer says what became of it."""
        name, is_recording = f"call-{number}", number % self.one_recording_in == 0
        has_hint &= not is_recording
        thanks = HINT if has_hint else "That is great, thank you."
        text = _transcript(number, thanks).encode()
        suffix, content = ("wav", self._recording(number)) if is_recording else ("txt", text)
        file = (f"{name}_{PHONE}.{suffix}", content)
        while not self.ended.is_set():
            status = self._submit(file=file, external_id=name, phone=PHONE)
            if status and status < 500 and status != 429:
                self.sent.append(Sent(name, is_recording, status, has_hint, time.monotonic()))
                return
            self.resent += 1
            time.sleep(0.3)

    def _submit(self, **fields: object) -> int:
        headers = {"Authorization": f"Token {self.access['token']}"}
        return self._post("/api/v1/submissions/", fields, headers)

    def _recording(self, number: int) -> bytes:
        """A sample longer than the last, since the same bytes twice would be one call."""
        buffer, sound = io.BytesIO(), self._sound[:, : RECORDING_SECONDS * RATE + number]
        with wave.open(buffer, "wb") as file:
            file.setparams((len(sound), 2, RATE, 0, "NONE", ""))
            file.writeframes(sound.T.tobytes())
        return buffer.getvalue()

    def review(self) -> None:
        """Each answer is given once, so that a later one cannot cover for one that was lost."""
        rng, options, tried = random.Random(0), self.access["options"], set[tuple[int, str]]()
        newest = "SELECT id FROM calls_call WHERE state = 'ready' ORDER BY id DESC LIMIT 20"
        while not self.ended.wait(0.5):
            calls = [call for (call,) in self.deployment.peek(newest)]
            if left := sorted({(call, key) for call in calls for key in options} - tried):
                call, key = question = rng.choice(left)
                tried.add(question)
                value = rng.choice(options[key])
                if self.press(f"/calls/{call}/answer/", key=key, value=value) == 200:
                    self.saved[question] = value

    def press(self, path: str, **fields: str) -> int:
        """Send a page's form."""
        cookies = f"sessionid={self.access['session']}; csrftoken={CSRF}"
        return self._post(path, fields, {"Cookie": cookies, "X-CSRFToken": CSRF})

    def _post(self, path: str, fields: dict[str, Any], headers: dict[str, str]) -> int:
        """The status, or 0 if no answer came."""
        address = self.deployment.address + path
        try:
            return self._http.request(
                "POST", address, fields=fields, headers=headers, redirect=False
            ).status
        except urllib3.exceptions.HTTPError:
            return 0
