from callqa.intake.models.facts import AgentLabel, CallRecord, Origin, Statement, TimeBasis
from callqa.intake.models.imports import (
    Import,
    ImportedFile,
    ImportedFileQuerySet,
    ImportQuerySet,
    Outcome,
    TableKind,
)

__all__ = [
    "AgentLabel",
    "CallRecord",
    "Import",
    "ImportQuerySet",
    "ImportedFile",
    "ImportedFileQuerySet",
    "Origin",
    "Outcome",
    "Statement",
    "TableKind",
    "TimeBasis",
]
