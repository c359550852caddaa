"""What is raised when a user's file is at fault, and when the speech model is."""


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
