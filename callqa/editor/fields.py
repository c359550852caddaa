"""Form fields for the values that rubrics hold."""

from typing import Any

import pydantic
from django import forms

from callqa.web.widgets import MASKED_LINES
from ml.patterns.tags import MAX_EXAMPLES
from ml.rubric.form import MAX_PLAN_POINTS, PlanPoint
from ml.rubric.rows import Row, plain_number, rows_of, rule_of
from ml.rubric.rules import BadRule

MAX_LINE = 1000


class WeightField(forms.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=1_000_000, **options)

    def prepare_value(self, value: Any) -> Any:
        return plain_number(value) if isinstance(value, float) else value


class Text(forms.CharField):
    def __init__(self, rows: int = 2, **options: Any) -> None:
        options.setdefault("widget", forms.Textarea({"rows": rows}))
        super().__init__(**{"required": False, "max_length": 4000, **options})

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n").replace("\u00a0", " ")


class Lines(Text):
    def __init__(self, limit: int = 500, **options: Any) -> None:
        super().__init__(max_length=None, **options)
        self.limit = limit

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, tuple) else value

    def clean(self, value: Any) -> tuple[Any, ...]:
        lines = tuple(line.strip() for line in super().clean(value).splitlines() if line.strip())
        if len(lines) > self.limit:
            raise forms.ValidationError(f"Give at most {self.limit} lines, not {len(lines)}.")
        for number, line in enumerate(lines, start=1):
            if len(line) > MAX_LINE:
                raise forms.ValidationError(f"Line {number} has over {MAX_LINE:,} characters.")
        return lines


class Examples(Lines):
    """Sentences that may be pasted from real calls, so each is masked when it is saved."""

    def __init__(self, **options: Any) -> None:
        super().__init__(limit=MAX_EXAMPLES, **options)
        self.widget.attrs |= MASKED_LINES


class PlanField(Lines):
    def __init__(self, **options: Any) -> None:
        super().__init__(rows=5, limit=MAX_PLAN_POINTS, **options)

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return "\n".join(f"{p.title}: {' '.join(p.description.split())}" for p in value)
        return value

    def clean(self, value: Any) -> tuple[PlanPoint, ...]:
        points = []
        for number, line in enumerate(super().clean(value), start=1):
            title, _, description = line.partition(":")
            try:
                points.append(PlanPoint(title=title, description=description))
            except pydantic.ValidationError:
                message = f"Line {number} should be a short title, a colon and a description."
                raise forms.ValidationError(message) from None
        return tuple(points)


class RuleField(forms.CharField):
    """The builder's rows as JSON, cleaned to a rule's text."""

    widget = forms.HiddenInput

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, max_length=50_000, **options)

    def prepare_value(self, value: Any) -> Any:
        is_rows = (value or "").startswith("{")
        return value if is_rows else rows_of(value).model_dump_json(exclude_defaults=True)

    def clean(self, value: Any) -> str:
        try:
            return rule_of(Row.model_validate_json(rows)) if (rows := super().clean(value)) else ""
        except pydantic.ValidationError:
            raise forms.ValidationError("This rule cannot be read. Reload the page.") from None
        except BadRule as error:
            raise forms.ValidationError(str(error)) from None


class Steps(forms.MultipleChoiceField):
    """Tags in order, from one list for each step."""

    def clean(self, value: Any) -> tuple[str, ...]:
        steps = [step for step in value or () if step]
        if len(steps) < 2:
            raise forms.ValidationError("A script needs at least two steps.")
        return tuple(super().clean(steps))
