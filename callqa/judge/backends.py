"""Which model reads and which teaches, as the environment says. `docs/judge.md` lists how."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from callqa.jobs.deadlines import time_limit
from callqa.judge.heads import heads_for
from callqa.judge.models import QuestionCheck
from callqa.trained.models import ModelKind, ModelVersion, current
from ml.judge.chat import DEFAULT_CONTEXT, Chat
from ml.judge.judgement import Reader
from ml.judge.remote import ServerReader
from ml.reader.reading import DEFAULT_MODEL, ReaderUnavailable
from ml.reader.states import Passage, States, states_of_call
from ml.speech.recognition.endpoint import Endpoint

if TYPE_CHECKING:
    from ml.judge.precedents import Precedents
    from ml.reader.model import LanguageModel

# Beside a distilled judge's precedents: the heads that they fit, their calls and their questions.
ORIGIN_FILE = "origin.json"
# In seconds, for one request to a server.
SERVER_TIMEOUT, LONGEST_AWAITED = 180, 60
SERVER_RETRIES = 2
# A job's time limit while it loads the model, which the first time is a download.
TIME_TO_LOAD = timedelta(hours=3)


@dataclass(frozen=True)
class Server:
    """A model behind OpenAI's chat protocol, set by the variables that begin with `prefix`."""

    prefix: str

    @property
    def name(self) -> str:
        return (
            f"{self._setting('MODEL') or 'The model'} at {urlsplit(self._setting('URL')).hostname}"
        )

    def load(self, progress: Callable[[float], None] = lambda share: None) -> ServerReader:
        return ServerReader(self.chat())

    def chat(self, is_awaited: bool = False) -> Chat:
        """The server's client. If a person awaits the reply, it gives up sooner."""
        model, key = self._setting("MODEL"), self._setting("API_KEY")
        if not model:
            raise ReaderUnavailable(f"Set {self.prefix}_MODEL to the server's name for the model.")
        if not (key.isascii() and key.isprintable()):
            raise ReaderUnavailable(f"{self.prefix}_API_KEY holds a character that no key has.")
        timeout, retries = self._number("TIMEOUT", SERVER_TIMEOUT), SERVER_RETRIES
        if is_awaited:
            timeout, retries = min(timeout, LONGEST_AWAITED), 0
        endpoint = Endpoint(self._setting("URL"), key, timeout, retries)
        context = int(self._number("CONTEXT", DEFAULT_CONTEXT))
        return _chat(model, endpoint, self._number("REQUESTS_A_MINUTE", 60), context)

    def _setting(self, name: str) -> str:
        return os.environ.get(f"{self.prefix}_{name}", "").strip()

    def _number(self, name: str, default: float) -> float:
        text = self._setting(name)
        if text and not (text.replace(".", "", 1).isdecimal() and float(text)):
            raise ReaderUnavailable(f"{self.prefix}_{name} must be a number above 0.")
        return float(text or default)


# A client remembers its pace and what its server takes.
_chat = lru_cache(maxsize=4)(Chat)


@dataclass(frozen=True)
class Local:
    """A model on this machine, with the precedents of a distilled judge if one is in use."""

    model: str
    version: ModelVersion | None = None
    # Whether it takes the offsets that checks have fitted, which needs the database.
    is_corrected: bool = False

    @property
    def name(self) -> str:
        return f"{self.model}, version {self.version.number}" if self.version else self.model

    def load(self, progress: Callable[[float], None] = lambda share: None) -> Reader:
        """Load the reader. `progress` follows the fitting of heads for a model that has none."""
        from ml.judge.local import LocalReader

        return LocalReader(self._states_of, heads_for(self.model, progress), self.precedents())

    def _states_of(self, passage: Passage) -> States:
        with time_limit(TIME_TO_LOAD):
            model = _language_model(self.model)
        return states_of_call(model, passage)

    def precedents(self, basis: str = "") -> "Precedents":
        """What corrects the features from the heads with this `basis`, by default its own."""
        from ml.judge.checks import WithOffsets
        from ml.judge.precedents import Precedents

        if self.version and self._origin()["basis"] == (basis or self.basis):
            return WithOffsets(Precedents.load(self.version.folder).weights, self.offsets())
        return WithOffsets({}, self.offsets())

    def offsets(self) -> dict[str, list[float]]:
        """By question digest."""
        checks = QuestionCheck.objects.filter(judge=self.model, offset__isnull=False)
        rows = checks.values_list("question", "offset") if self.is_corrected else ()
        return {question: offset for question, offset in rows if offset}

    def was_taught(self, question: str) -> bool:
        return self.version is not None and question in self._origin()["questions"]

    @property
    def basis(self) -> str:
        return heads_for(self.model).basis

    def calls_learned_from(self) -> set[int]:
        return set(self._origin()["calls"]) if self.version else set()

    def _origin(self) -> Any:
        assert self.version
        return json.loads((self.version.folder / ORIGIN_FILE).read_bytes())


@lru_cache(maxsize=1)
def _language_model(name: str) -> "LanguageModel":
    from ml.reader.model import LanguageModel

    return LanguageModel(name)


def current_judge() -> Server | Local:
    return _server("CALLQA_JUDGE") or local_judge()


def untuned_judge() -> Server | Local:
    """The reader that the environment names. This needs no database."""
    return _server("CALLQA_JUDGE") or Local(base_model())


def local_judge() -> Local:
    return Local(base_model(), current(ModelKind.JUDGE), is_corrected=True)


def plain_name(backend: Server | Local) -> str:
    """The name of the judge's model, without any distilled version."""
    return backend.model if isinstance(backend, Local) else backend.name


def base_model() -> str:
    # Beside a server's address, the variable names the server's model.
    named = "" if _server("CALLQA_JUDGE") else os.environ.get("CALLQA_JUDGE_MODEL")
    return named or DEFAULT_MODEL


def teacher() -> Server | None:
    return _server("CALLQA_TEACHER") or _server("CALLQA_JUDGE")


def _server(prefix: str) -> Server | None:
    return Server(prefix) if os.environ.get(f"{prefix}_URL") else None
