"""What is raised when a user's file or the speech model is at fault, and why a server failed."""

import socket
import ssl

_NETWORK_CAUSES: list[tuple[type[OSError], str]] = [
    (socket.gaierror, "its name was not found"),
    (ssl.SSLCertVerificationError, "its certificate is not trusted"),
    (ssl.SSLError, "no secure connection could be made"),
    (TimeoutError, "it did not answer in time"),
    (ConnectionRefusedError, "it refused the connection"),
    (ConnectionError, "it broke off the connection"),
]


class UnreadableFile(ValueError):
    """A file that cannot be used.

    The message reads on from the file's name ("holds no audio (44 bytes)"), because a reader
    often sees only a stored copy and not the name that the user knows.
    """

    def __init__(self, cause: str, *, location: str = "") -> None:
        super().__init__(cause)
        self.location = location

    def naming(self, name: str) -> str:
        """The whole message. With a location ("row 14") the cause is a sentence of its own."""
        return f"{name}, {self.location}: {self}" if self.location else f"{name} {self}"


class ModelUnavailable(RuntimeError):
    """The speech model cannot be fetched or used. No recording is at fault."""


class UnknownLanguage(ModelUnavailable):
    """The speech model does not know a call's language. The message reads on from its name."""


class ServerBusy(ModelUnavailable):
    """The transcription server asks to be left alone for `seconds`."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


def why_unreachable(error: BaseException) -> str:
    """Say in plain words why a request failed. Every client library wraps the socket's error."""
    chain = [error]
    while (earlier := chain[-1].__cause__ or chain[-1].__context__) and earlier not in chain:
        chain.append(earlier)
    found = (why for kind, why in _NETWORK_CAUSES for each in chain if isinstance(each, kind))
    return next(found, "it gave no usable answer")
