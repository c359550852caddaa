"""An admin chooses which columns of the call records are the centre's fields."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import capfirst, slugify

from callqa.accounts import audit
from callqa.accounts.models import Centre, User
from callqa.calls.models import Call
from callqa.fields.dimensions import all_dimensions
from callqa.fields.models import (
    EMPTY_CELLS,
    FIELD_COLUMNS,
    LONGEST_TITLE,
    CallField,
    header_key,
    tidy,
)
from callqa.jobs.models import Job, State
from callqa.jobs.queue import enqueue
from callqa.refusal import Refusal
from callqa.rubrics.models import Series
from ml.outcomes.surveys import is_answer
from ml.redaction.kinds import MASK

FILLING = "reviews.fill_details"
BEHIND_OTHER_WORK = -1
SAMPLED_CALLS = 2000
# With fewer calls, even a queue's name may differ in most of them.
ENOUGH_CALLS = 30
# A value that so many calls share is no one customer's, and may be shown to an admin.
SHARED_BY = 5
EXAMPLES = 4


@dataclass(frozen=True)
class Column:
    """A column of the call records, with the number of the newest calls that have each value."""

    header: str
    values: Counter[str]

    @property
    def calls(self) -> int:
        return self.values.total()

    @property
    def examples(self) -> list[str]:
        return [text for text, calls in self.values.most_common(EXAMPLES) if calls >= SHARED_BY]

    @property
    def objection(self) -> str:
        """Why it cannot be a field. Values are shown in reports that admins see."""
        if 2 * sum(n for text, n in self.values.items() if MASK.fullmatch(text)) > self.calls:
            return "It holds personal data, which is masked."
        if is_answer(self.header):
            # As a field, it would also choose the calls of blind reviews.
            return "It holds survey answers, which have a filter of their own."
        alone = sum(calls == 1 for calls in self.values.values())
        if self.calls >= ENOUGH_CALLS and 2 * alone > self.calls:
            return "Most calls have a value of their own, such as a name, an id or a note."
        return ""


def columns_in_records() -> dict[str, Column]:
    """The columns of the newest calls' records, by `header_key`, the fullest first."""
    headers: dict[str, str] = {}
    spellings: dict[str, str] = {}
    values: dict[str, Counter[str]] = defaultdict(Counter)
    records = Call.objects.order_by("-pk").values_list("fields", flat=True)[:SAMPLED_CALLS]
    cells = Counter(cell for record in records for cell in record.items())
    for (header, cell), calls in cells.items():
        key, text = header_key(header), tidy(cell)
        if key and text.casefold() not in EMPTY_CELLS:
            headers.setdefault(key, header)
            values[key][spellings.setdefault(text.casefold(), text)] += calls
    in_order = sorted(values, key=lambda key: (-values[key].total(), key))
    return {key: Column(headers[key], values[key]) for key in in_order}


@transaction.atomic
def add_field(header: str, by: User) -> CallField:
    """Make a column a field, and have the stored calls get it. No call needs to have it yet."""
    _take_turns()
    fields, header = list(CallField.objects.all()), tidy(header)
    if same := next((f for f in fields if header_key(f.header) == header_key(header)), None):
        raise Refusal(f'That column is already the field "{same}".')
    column = columns_in_records().get(header_key(header), Column(header, Counter()))
    if column.objection:
        raise Refusal(f'"{header}" cannot be a field. {column.objection}')
    if not (free := [c for c in FIELD_COLUMNS if c not in {field.column for field in fields}]):
        raise Refusal(f"A centre can have {len(FIELD_COLUMNS)} fields. Remove one first.")
    title = capfirst(header.replace("_", " ").strip() or header)[:LONGEST_TITLE]
    key = slugify(title, allow_unicode=True).replace("-", "_")[:LONGEST_TITLE]
    if not key or key in {field.key for field in fields}:
        key = f"{key}_{free[0]}".lstrip("_")
    if _is_taken(title):
        title = f"{title[: LONGEST_TITLE - 9]} (record)"
    field = CallField.objects.create(header=header, title=title, key=key, column=free[0])
    audit.record(by, audit.Action.SETTINGS, f'Added the field "{field}"')
    # The new chain starts from the newest call, and does all that an earlier one had left.
    filling().filter(state=State.WAITING).delete()
    enqueue(FILLING, priority=BEHIND_OTHER_WORK)
    return field


@transaction.atomic
def rename_field(field: CallField, title: str, by: User) -> None:
    if title.casefold() != field.title.casefold() and _is_taken(title):
        raise Refusal(f'There is already a filter called "{title}".')
    audit.record(by, audit.Action.SETTINGS, f'Renamed the field "{field}" to "{title}"')
    CallField.objects.filter(pk=field.pk).update(title=title)


@transaction.atomic
def remove_field(field: CallField, by: User) -> None:
    """Stop filtering by a column. Calls keep their records, so it can be added again."""
    if series := Series.objects.filter(is_active=True, conditions__has_key=field.name).first():
        raise Refusal(f'The rubric "{series}" is chosen by this field. Change its scope first.')
    audit.record(by, audit.Action.SETTINGS, f'Removed the field "{field}"')
    field.delete()


def filling() -> QuerySet[Job]:
    """The jobs that are still giving the stored calls their details."""
    return Job.objects.unfinished().filter(name=FILLING)


def _is_taken(title: str) -> bool:
    labels = ["Agent", "Team", "Site", *(each.label for each in all_dimensions().values())]
    return title.casefold() in map(str.casefold, labels)


def _take_turns() -> None:
    """Keep two admins from giving their fields the same column."""
    if not Centre.objects.select_for_update().first():
        Centre.objects.get_or_create(pk=1)
