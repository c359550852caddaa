"""Text that people type, such as a comment. It is masked like a call, and its writer is warned."""

from difflib import SequenceMatcher

from callqa.accounts.models import Centre
from ml.redaction.redact import redact_text


def masked(text: str) -> str:
    return redact_text(text, names=Centre.current().masks_names)


def masking_warning(typed: str, stored: str) -> str:
    """A sentence that names what the stored text lacks of the typed one. Empty if nothing."""
    before, after = typed.split(), stored.split()
    changes = [
        f"“{' '.join(before[start:end])}” as {' '.join(after[first:last])}"
        for kind, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
    ]
    return f"This will be masked when it is saved: {'; '.join(changes)}" if changes else ""
