"""Log lines that are safe to send to a log service, whoever wrote them.

No filter can recognise every name or sentence of a call, so nothing is filtered: a line is built
only from what cannot hold one. That is CallQA's own messages and fields, the fixed wording of a
library's message, and the kind and place of an exception.
"""

import linecache
import logging
import sys
import threading
import warnings
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any

from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.json import JsonFormatter

from callqa.jobs.errors import describe, frames_of, log_failure

OWN_PACKAGES = ("callqa", "ml")
WITHHELD = "…"

request_id: ContextVar[str] = ContextVar("request_id", default="")
logger = logging.getLogger(__name__)


class Json(JsonFormatter):
    def __init__(self) -> None:
        names = {"levelname": "level", "name": "logger", "process": "pid"}
        super().__init__([*names, "message"], rename_fields=names, timestamp="time")

    def format(self, record: logging.LogRecord) -> str:
        return super().format(_discreet(record))


class Readable(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s", "%Y-%m-%d %H:%M:%S")

    def format(self, record: logging.LogRecord) -> str:
        record = _discreet(record)
        fields = _fields(record)
        frames = [fields.pop("traceback")] if "traceback" in fields else []
        pairs = (f"{name}={value}" for name, value in fields.items())
        return "\n".join([" ".join([super().format(record), *pairs]), *frames])


def _discreet(record: logging.LogRecord) -> logging.LogRecord:
    is_own = record.name.partition(".")[0] in OWN_PACKAGES
    fields = _fields(record) if is_own else {"at": f"{record.filename}:{record.lineno}"}
    if request_id.get():
        fields["request"] = request_id.get()
    if record.exc_info and (error := record.exc_info[1]):
        fields |= {"error": describe(error), "traceback": frames_of(error)}
    kept = {key: vars(record)[key] for key in ("name", "levelname", "created", "process")}
    return logging.makeLogRecord(fields | kept | {"msg": _message(record, is_own)})


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if name not in RESERVED_ATTRS}


def _message(record: logging.LogRecord, is_own: bool) -> str:
    def shown(value: object) -> object:
        if isinstance(value, BaseException):
            return describe(value)
        return value if is_own or isinstance(value, int | float) else WITHHELD

    wording, values = record.msg, record.args
    # Wording that is not in the library's source was put together from values, such as a URL.
    if not isinstance(wording, str) or not (is_own or wording in _source(record.pathname)):
        return str(shown(wording))
    if not values:
        return wording
    if isinstance(values, Mapping):
        return wording % {name: shown(value) for name, value in values.items()}
    return wording % tuple(map(shown, values))


def _source(path: str) -> str:
    return "".join(linecache.getlines(path))


def log_what_python_would_print() -> None:
    """Send uncaught exceptions and warnings to the log, without their messages.

    Python would otherwise print them to standard error, messages included.
    """

    def uncaught(error: BaseException | None) -> None:
        if error:
            log_failure(f"The thread {threading.current_thread().name}", error)

    def warned(_: object, category: type[Warning], file: str, line: int, *rest: object) -> None:
        logger.warning("%s at %s:%d", category.__name__, file, line)

    sys.excepthook = lambda kind, error, frames: uncaught(error)
    threading.excepthook = lambda raised: uncaught(raised.exc_value)
    sys.unraisablehook = lambda raised: uncaught(raised.exc_value)
    warnings.showwarning = warned  # type: ignore[assignment]
    # Or a line that cannot be formatted would be printed raw, with its arguments.
    logging.raiseExceptions = False
