"""The error that every reader of users' files raises."""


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
