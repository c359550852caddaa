"""Which model judges and which teaches, as the environment says. `docs/judge.md` lists how."""

import json
import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from callqa.trained.models import ModelKind, current
from ml.judge.chat import Chat
from ml.judge.judgement import DEFAULT_MODEL, Judge, JudgeUnavailable
from ml.judge.remote import DEFAULT_CONTEXT, RemoteJudge
from ml.speech.recognition.endpoint import Endpoint

if TYPE_CHECKING:
    from ml.judge.local import Learned
    from ml.judge.reader import Reader

# Beside a distilled judge's adapter: the model that it changes, and the calls it learned from.
ORIGIN_FILE = "origin.json"


@dataclass(frozen=True)
class Server:
    """A model behind OpenAI's chat protocol, set by the variables that begin with `prefix`."""

    prefix: str

    @property
    def name(self) -> str:
        return (
            f"{self._setting('MODEL') or 'The model'} at {urlsplit(self._setting('URL')).hostname}"
        )

    def load(self) -> RemoteJudge:
        context = int(self._number("CONTEXT", DEFAULT_CONTEXT))
        return RemoteJudge(self.chat(retries=2), context)

    def chat(self, retries: int) -> Chat:
        if not self._setting("MODEL"):
            raise JudgeUnavailable(f"Set {self.prefix}_MODEL to the server's name for the model.")
        timeout = self._number("TIMEOUT", 60)
        endpoint = Endpoint(self._setting("URL"), self._setting("API_KEY"), timeout, retries)
        return _chat(self._setting("MODEL"), endpoint, self._number("REQUESTS_A_MINUTE", 60))

    def _setting(self, name: str) -> str:
        return os.environ.get(f"{self.prefix}_{name}", "").strip()

    def _number(self, name: str, default: float) -> float:
        text = self._setting(name)
        if text and not (text.replace(".", "", 1).isdecimal() and float(text)):
            raise JudgeUnavailable(f"{self.prefix}_{name} must be a number above 0.")
        return float(text or default)


# A client remembers its pace and what its server takes.
_chat = lru_cache(maxsize=4)(Chat)


@dataclass(frozen=True)
class Local:
    name: str
    # Of a distilled judge.
    folder: Path | None = None

    def load(self) -> Judge:
        from ml.judge.local import LocalJudge

        return LocalJudge(*self.parts())

    def parts(self) -> tuple["Reader", "Learned"]:
        from ml.judge.local import UNTUNED, Learned
        from ml.judge.reader import reader_named

        if self.folder is None:
            return reader_named(self.name), UNTUNED
        reader = reader_named(json.loads((self.folder / ORIGIN_FILE).read_bytes())["model"])
        return reader, Learned.load(self.folder, reader.device)

    def calls_learned_from(self) -> set[int]:
        if self.folder is None:
            return set()
        return set(json.loads((self.folder / ORIGIN_FILE).read_bytes())["calls"])


def current_judge() -> Server | Local:
    return _server("CALLQA_JUDGE") or local_judge()


def local_judge() -> Local:
    if version := current(ModelKind.JUDGE):
        return Local(str(version), version.folder)
    return Local(base_model())


def base_model() -> str:
    # Beside a server's address, the variable names the server's model.
    named = "" if _server("CALLQA_JUDGE") else os.environ.get("CALLQA_JUDGE_MODEL")
    return named or DEFAULT_MODEL


def teacher() -> Server | None:
    return _server("CALLQA_TEACHER") or _server("CALLQA_JUDGE")


def _server(prefix: str) -> Server | None:
    return Server(prefix) if os.environ.get(f"{prefix}_URL") else None
