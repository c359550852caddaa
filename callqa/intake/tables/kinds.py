"""What a table holds, told by its columns, and who may bring it in."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from callqa.intake.models import Import, TableKind
from callqa.intake.results import ImportResult, Progress
from callqa.intake.tables.past_scores import import_past_scores
from callqa.intake.tables.people import import_people
from callqa.intake.tables.records import import_records, may_be_survey_export
from callqa.intake.tables.surveys import import_surveys, with_surveys
from callqa.outcomes.surveys import IMPORTERS, may_import_surveys
from ml.errors import UnreadableFile
from ml.outcomes.surveys import SurveyColumns, is_comment, survey_columns
from ml.tables import call_records, past_scores, people
from ml.tables.columns import Synonyms, read_table
from ml.transcripts import utterance_table
from ml.transcripts.grids import is_sentence


def kind_of(batch: Import, path: Path) -> TableKind:
    """The kind that explains most of the columns."""
    if batch.table_kind:
        return TableKind(batch.table_kind)
    mapping = batch.source.columns if batch.source else {}
    records = _columns(path, call_records.COLUMNS)
    utterances = _columns(path, utterance_table.COLUMNS)
    scores, persons = _columns(path, past_scores.COLUMNS), _columns(path, people.COLUMNS)
    fits = {TableKind.RECORDS: float(len(records))}
    named = 0
    if mapping:
        with suppress(UnreadableFile):
            mapped = read_table(path, call_records.COLUMNS, needs=[], columns=mapping)
            named = sum(not mapping.get(field, "").isdecimal() for field in mapped.positions)
            fits[TableKind.RECORDS] = max(named, len(records))
    # A column called "Line" or "Result" is weak evidence: call records have those too.
    may_be_records = records.keys() & {"call_id", "file_name"} or named
    if "text" in utterances and not (may_be_records and _lists_phone_lines(path)):
        says_who = utterances.keys() & {"speaker", "role"} and "called" not in records
        fits[TableKind.UTTERANCES] = len(utterances) + (2.5 if says_who else 0)
    if "score" in scores and scores.keys() & {"call_id", "file_name"}:
        is_plain = "reviewer" in scores or "score" in scores["score"].casefold()
        fits[TableKind.SCORES] = len(scores) + (2.5 if is_plain else 0.5)
    names_calls = records.get("call_id", "id").casefold() != "id" or "file_name" in records
    if persons.keys() & {"name", "last_name", "email"} and not names_calls:
        is_timed = records.keys() & {"started_at", "direction"}
        fits[TableKind.PEOPLE] = len(persons) + (0 if is_timed else 0.5)
    kind = max(fits, key=fits.__getitem__)
    if may_be_records and not named and (survey := survey_columns(path)).has_answers:
        # A table that tells more than a survey's answers is read for that, and then for them too.
        if kind == TableKind.UTTERANCES and _holds_talk(utterances):
            return kind
        if kind == TableKind.SCORES and _holds_reviews(scores, survey):
            return kind
        return TableKind.RECORDS if _tells_of_calls(records, survey) else TableKind.SURVEYS
    # A lone "Agent" is more likely the first speaker of a transcript than a header.
    known = {cell.casefold() for found in (records, utterances, persons) for cell in found.values()}
    return kind if known - {"agent"} or named else _headless_kind(path)


def _columns(path: Path, synonyms: Synonyms) -> Mapping[str, str]:
    table = read_table(path, synonyms, needs=[], most_rows=0)
    return {field: table.header[position] for field, position in table.positions.items()}


def _holds_talk(utterances: Mapping[str, str]) -> bool:
    """Whether the text is a conversation's, and not a comment on it."""
    return bool(utterances.keys() & {"speaker", "role"}) or not is_comment(utterances["text"])


def _holds_reviews(scores: Mapping[str, str], survey: SurveyColumns) -> bool:
    """Whether the scores are reviewers', and not customers'."""
    is_plain = "score" in scores["score"].casefold() and not survey.names_survey
    return "reviewer" in scores or is_plain


def _tells_of_calls(records: Mapping[str, str], survey: SurveyColumns) -> bool:
    """Whether a table with a survey's answers also says who took its calls, or anything else."""
    if records.keys() & {"agent", "site", "direction", "called", "caller", "phone"}:
        return True
    ties_ids = records.keys() >= {"call_id", "file_name"}
    return (ties_ids or bool(survey.others)) and not survey.names_survey


def _lists_phone_lines(path: Path) -> bool:
    """Whether the only column that could hold the text is a "Line" with hardly a sentence in it."""
    table = read_table(path, utterance_table.COLUMNS, needs=[])
    cells = list(filter(None, table.column("text")))
    is_speech = 4 * sum(map(is_sentence, cells)) > len(cells)
    return table.heading("text").casefold().startswith("line") and not is_speech


def _headless_kind(path: Path) -> TableKind:
    """The kind of a table with no header: a transcript up to two columns, else call records."""
    is_narrow = len(read_table(path, {}, needs=[], most_rows=0).header) <= 2
    return TableKind.UTTERANCES if is_narrow else TableKind.RECORDS


def import_table(batch: Import, kind: TableKind, path: Path, progress: Progress) -> ImportResult:
    gave = _importer(batch, kind)(batch, path, progress)
    if not gave.count and not gave.problems:
        raise UnreadableFile("has no rows below its header")
    if not _has_surveys_too(kind, path):
        return gave
    if _may_send_surveys(batch):
        return with_surveys(gave, batch, path, progress)
    left_out = f"Its survey answers were left out, since only {IMPORTERS} may import those."
    return replace(gave, doubts=[*gave.doubts, left_out])


def _has_surveys_too(kind: TableKind, path: Path) -> bool:
    if kind == TableKind.RECORDS and may_be_survey_export(path):
        return True
    # Beside reviewers or a phone system's columns, a plain "Score" is no customer's.
    return kind in (TableKind.RECORDS, TableKind.SCORES) and survey_columns(path).is_asked


def _may_send_surveys(batch: Import) -> bool:
    return batch.started_by is None or may_import_surveys(batch.started_by)


def _importer(batch: Import, kind: TableKind) -> Callable[[Import, Path, Progress], ImportResult]:
    if kind == TableKind.SURVEYS:
        if not _may_send_surveys(batch):
            raise UnreadableFile(f"holds survey answers, which only {IMPORTERS} may import")
        return import_surveys
    if kind == TableKind.RECORDS:
        if not (batch.is_by_admin or (batch.started_by and batch.started_by.supervises_all)):
            raise UnreadableFile(
                "holds call records, which only an admin or a supervisor of every team may import"
            )
        return import_records
    if not batch.is_by_admin:
        raise UnreadableFile(f"holds {kind.label.lower()}, which only an admin may import")
    return import_people if kind == TableKind.PEOPLE else import_past_scores
