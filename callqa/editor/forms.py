"""A form for each part of a rubric. Each turns what was typed into that part's fields."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from django import forms
from django.http import QueryDict

from callqa.editor.fields import Examples, Lines, PlanField, RuleField, Steps, Text, WeightField
from callqa.rubrics.drafts import Unfit
from ml.assessment import Method
from ml.patterns.heads import HEADS
from ml.patterns.matcher import compile_regex, parse_term
from ml.patterns.phrases import BadPhrase, Choice, parse_phrase
from ml.patterns.tags import Position, Quality, Tag, TagKind, Term, lineage
from ml.rubric.differences import METHODS, auto_fail_titles
from ml.rubric.editing import Part, shelf_of
from ml.rubric.form import (
    MAX_FAILURE_LENGTH,
    AutoFail,
    Condition,
    Criterion,
    Module,
    Rubric,
    Section,
    Severity,
    language_code,
)
from ml.rubric.rows import rows_of

SPEAKERS = [("agent", "The agent"), ("customer", "The customer"), ("either", "Either")]
KINDS = [
    (TagKind.WANTED.value, "Wanted: it earns credit"),
    (TagKind.NEUTRAL.value, "Neutral"),
    (TagKind.FORBIDDEN.value, "Forbidden: it must be heard beyond doubt"),
]
EDGES = [("", "Anywhere"), ("first", "Near the start"), ("last", "Near the end")]
# Each group has its speaker's label, by which `tag.js` shows the one that fits.
HEADS_BY_SPEAKER = [
    (label, [(key, head.title) for key, head in HEADS.items() if head.speaker == speaker])
    for speaker, label in SPEAKERS
]


class PartForm(forms.Form):
    def __init__(self, rubric: Rubric, part: Any, data: QueryDict | None = None) -> None:
        super().__init__(data, initial=dict(part), use_required_attribute=False)
        self.rubric, self.part = rubric, part
        self.prepare()

    def prepare(self) -> None:
        """Add what depends on the rubric."""

    def values(self) -> dict[str, Any]:
        """The part's new fields, by name."""
        return self.cleaned_data

    def field_at(self, path: tuple[str | int, ...]) -> str | None:
        return str(path[0]) if path and path[0] in self.fields else None

    def add_refusal(self, unfit: Unfit) -> None:
        is_own = (shelf_of(unfit.part), unfit.part.key) == (shelf_of(self.part), self.part.key)
        if is_own:
            self.add_error(self.field_at(unfit.path), unfit.sentence)
        else:
            self.add_error(None, str(unfit))

    def check_lines(self, name: str, read: Callable[[str], object]) -> None:
        for number, line in enumerate(self.cleaned_data.get(name, ()), start=1):
            try:
                read(line)
            except BadPhrase as error:
                self.add_error(name, f"Line {number}, {line[:60]}: {error}")


class RubricForm(PartForm):
    title = forms.CharField(max_length=200)
    pass_mark = forms.FloatField(min_value=0, max_value=100)
    critical_cap = forms.FloatField(
        label="Highest score after a critical failure",
        min_value=0,
        max_value=100,
        required=False,
        help_text="Set it under the pass mark, and a call that fails any criterion of critical"
        " severity cannot pass. Leave it empty for no limit.",
    )
    language = forms.CharField(help_text="Of the calls and the phrases. A code such as en or de.")

    def clean_language(self) -> str:
        try:
            return language_code(self.cleaned_data["language"])
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


class SectionForm(PartForm):
    title = forms.CharField(max_length=200)
    weight = WeightField()


class CriterionForm(PartForm):
    title = forms.CharField(label="Question", max_length=200)
    guidance = Text(label="Guidance for reviewers")
    failure = forms.CharField(
        label="A failure is called",
        max_length=MAX_FAILURE_LENGTH,
        required=False,
        help_text="A few words for the queue, such as “identity not checked”.",
    )
    weight = WeightField()
    auto_fail = forms.TypedChoiceField(label="Auto-fail", coerce=AutoFail)
    severity = forms.TypedChoiceField(
        choices=[(s.value, s.title()) for s in Severity], coerce=Severity
    )
    training = forms.CharField(label="Training to suggest", max_length=200, required=False)
    method = forms.TypedChoiceField(
        label="Answered by", choices=[(k.value, v) for k, v in METHODS.items()], coerce=Method
    )
    rule = RuleField(label="Give the best answer when")
    na_when = RuleField(label="It does not apply (N/A) when")
    unsure_when = RuleField(label="Leave it to a reviewer when")
    plan = PlanField(help_text="What the judge should look for. One “Title: description” a line.")

    def prepare(self) -> None:
        titles = auto_fail_titles(self.part, self.rubric)
        auto_fail = cast(forms.ChoiceField, self.fields["auto_fail"])
        auto_fail.choices = [(kind.value, title) for kind, title in titles.items()]
        criteria = self.rubric.criteria
        earlier = criteria[: [c.key for c in criteria].index(self.part.key)]
        self.fields["condition"] = forms.ChoiceField(
            label="Asked",
            required=False,
            choices=[("", "Always"), *((c.key, f"Only after “{c.title}”") for c in earlier)],
        )
        condition = self.part.condition
        self.initial["condition"] = condition.criterion if condition else ""
        for criterion in earlier:
            is_chosen = condition and condition.criterion == criterion.key
            self.fields[f"after-{criterion.key}"] = forms.MultipleChoiceField(
                label="…was answered",
                choices=list(criterion.answer_titles.items()),
                widget=forms.CheckboxSelectMultiple,
                required=False,
                initial=list(condition.answers) if is_chosen else [criterion.best.key],
            )
        for option in self.part.options:
            self.fields |= {
                f"title-{option.key}": forms.CharField(
                    label="Answer", max_length=200, initial=option.title
                ),
                f"points-{option.key}": WeightField(label="Points", initial=option.points),
                f"rule-{option.key}": RuleField(
                    label=f"Otherwise give “{option.title}” when", initial=option.rule
                ),
            }

    def options(self) -> list[dict[str, Any]]:
        ends = (self.part.best, self.part.worst)
        return [
            {name: self[f"{name}-{option.key}"] for name in ("title", "points", "rule")}
            | {"key": option.key, "takes_rule": option.rule or option not in ends}
            for option in self.part.options
        ]

    def conditions(self) -> list[tuple[str, forms.BoundField]]:
        names = (name for name in self.fields if name.startswith("after-"))
        return [(name.removeprefix("after-"), self[name]) for name in names]

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("condition") and not given.get(f"after-{given['condition']}"):
            self.add_error("condition", "Tick at least one answer.")
        if given.get("method") in (Method.RULE, Method.TAABLM) and given.get("rule") == "":
            self.add_error("rule", "Add a condition, or let a person or the judge answer.")
        titles = [given.get(f"title-{option.key}", "").casefold() for option in self.part.options]
        if not self.errors and len(set(titles)) < len(titles):
            self.add_error(None, "Two answers have the same name.")

    def values(self) -> dict[str, Any]:
        given = self.cleaned_data
        options = tuple(
            option.model_copy(
                update={name: given[f"{name}-{option.key}"] for name in ("title", "points", "rule")}
            )
            for option in self.part.options
        )
        after = given["condition"]
        condition = Condition(criterion=after, answers=given[f"after-{after}"]) if after else None
        own = {name: given[name] for name in self.base_fields}
        for name in ("rule", "na_when", "unsure_when"):
            # A rule from a file keeps its spelling for as long as it means the same.
            if rows_of(own[name]) == rows_of(getattr(self.part, name)):
                del own[name]
        if (as_text := self.fields["plan"].prepare_value)(own["plan"]) == as_text(self.part.plan):
            del own["plan"]
        return own | {"options": options, "condition": condition}

    def field_at(self, path: tuple[str | int, ...]) -> str | None:
        if len(path) == 3 and path[0] == "options":
            return f"rule-{self.part.options[path[1]].key}"
        return super().field_at(path)


class TagForm(PartForm):
    title = forms.CharField(max_length=200)
    description = Text(help_text="What annotators see when they label sentences.")
    speaker = forms.ChoiceField(label="Said by", choices=SPEAKERS)
    kind = forms.TypedChoiceField(choices=KINDS, coerce=TagKind)
    head = forms.TypedChoiceField(
        label="Found by the reader as",
        choices=[("", "Nothing: the reader is not used"), *HEADS_BY_SPEAKER],
        required=False,
        empty_value=None,
        help_text="The reader finds this in any words, and checks what the phrases and examples"
        " find. A rubric with such a tag gives a call no score until it has been read.",
    )
    alert = forms.BooleanField(
        label="Raise an alert",
        required=False,
        help_text="Any call with this tag tops the queue, whatever its score or rubric.",
    )
    edge = forms.ChoiceField(label="Where", choices=EDGES, required=False)
    turns = forms.IntegerField(
        label="Within so many turns", min_value=1, max_value=1000, required=False
    )
    seconds = forms.FloatField(label="Or seconds", min_value=0.1, max_value=86_400, required=False)
    phrases = Lines(rows=6)
    unless = Lines(label="Exceptions", help_text="Phrases that cancel a match that they overlap.")
    regexes = Lines(help_text="One a line, in RE2's syntax. They read a sentence as it is written.")
    despite_negation = forms.BooleanField(
        label="Count a phrase after “not” too",
        required=False,
        help_text="As for swearing. Otherwise “I'm not sorry” is no apology.",
    )
    examples = Examples(
        rows=4,
        help_text="Five or more whole sentences, one a line. Others that mean the same count too.",
    )
    counterexamples = Examples(help_text="Sentences that come close but should not count.")
    good = Text(label="Well put means", max_length=1000)
    bad = Text(label="Poorly put means", max_length=1000)

    def prepare(self) -> None:
        parents = {tag.key: tag.parent for tag in self.rubric.tags}
        above = [t for t in self.rubric.tags if self.part.key not in lineage(t.key, parents)]
        self.fields["parent"] = forms.TypedChoiceField(
            label="Within",
            choices=[("", "No other tag"), *((tag.key, tag.title) for tag in above)],
            required=False,
            empty_value=None,
        )
        self.initial.update(dict(self.part.position or {}) | dict(self.part.quality or {}))

    def clean(self) -> None:
        given, terms = self.cleaned_data, _choices(self.rubric.terms)
        for name in ("phrases", "unless"):
            self.check_lines(name, partial(parse_phrase, terms=terms))
        self.check_lines("regexes", compile_regex)
        if given.get("edge") and not (given.get("turns") or given.get("seconds")):
            self.add_error("edge", "Give a number of turns, of seconds or both.")
        if bool(given.get("good")) != bool(given.get("bad")):
            self.add_error("bad" if given.get("good") else "good", "Describe both, or neither.")

    def values(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        position = {name: given.pop(name) for name in Position.model_fields}
        quality = {name: given.pop(name) for name in Quality.model_fields}
        return given | {
            "position": Position(**position) if position["edge"] else None,
            "quality": Quality(**quality) if quality["good"] else None,
        }


class ModuleForm(PartForm):
    title = forms.CharField(max_length=200)

    def prepare(self) -> None:
        self.fields["steps"] = Steps(choices=[(tag.key, tag.title) for tag in self.rubric.tags])


class TermForm(PartForm):
    phrases = Lines(rows=8, required=True)

    def clean(self) -> None:
        earlier = self.rubric.terms[: self.rubric.terms.index(self.part)]
        self.check_lines("phrases", partial(parse_phrase, terms=_choices(earlier)))


def _choices(terms: tuple[Term, ...]) -> dict[str, Choice]:
    choices: dict[str, Choice] = {}
    for term in terms:
        choices[term.key] = parse_term(term, choices)
    return choices


def form_for(rubric: Rubric, part: Part, data: QueryDict | None = None) -> PartForm:
    classes: dict[type, type[PartForm]] = {
        Rubric: RubricForm,
        Section: SectionForm,
        Criterion: CriterionForm,
        Tag: TagForm,
        Module: ModuleForm,
        Term: TermForm,
    }
    return classes[type(part)](rubric, part, data)
