"""Forms that start a part. Its key is made from its title here, once."""

from typing import Any

from django import forms
from django.http import QueryDict

from callqa.editor.fields import Examples, Lines, Steps, WeightField
from callqa.editor.forms import SPEAKERS
from callqa.rubrics.drafts import keys_ever_used
from callqa.rubrics.scopes import versions_in_use
from callqa.rubrics.versions import shipped_rubrics
from ml.assessment import Method
from ml.patterns.tags import Tag, Term
from ml.rubric.editing import Part, new_key
from ml.rubric.form import Criterion, Module, Rubric, Section, walk


class NewPart(forms.Form):
    title = forms.CharField(max_length=200, widget=forms.TextInput({"autofocus": True}))

    def __init__(self, rubric: Rubric, data: QueryDict | None, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial, auto_id="new_%s")
        self.rubric = rubric
        self.prepare()

    def prepare(self) -> None:
        """Add what depends on the rubric."""

    def part(self) -> Part:
        return self.build(new_key(self.cleaned_data["title"], keys_ever_used()))

    def build(self, key: str) -> Part:
        raise NotImplementedError


class NewCriterion(NewPart):
    def prepare(self) -> None:
        self.fields["title"].label = "Question"
        sections = [node for node in walk(self.rubric.children) if isinstance(node, Section)]
        self.fields["parent"] = forms.ChoiceField(
            label="In",
            choices=[
                ("", "The top level"),
                *((section.key, section.title) for section in sections),
            ],
            required=False,
        )

    def build(self, key: str) -> Part:
        title = self.cleaned_data["title"]
        return Criterion(key=key, title=title, weight=self._weight(), method=Method.PERSON)

    def _weight(self) -> float:
        """The new criterion's weight: that of its lightest sibling.

        A weight means something only in relation to the siblings' weights.
        """
        sections = {n.key: n for n in walk(self.rubric.children) if isinstance(n, Section)}
        siblings = sections.get(self.cleaned_data["parent"], self.rubric).children
        return min((sibling.weight for sibling in siblings if sibling.weight), default=1)


class NewSection(NewCriterion):
    question = forms.CharField(label="Its first question", max_length=200)

    def prepare(self) -> None:
        super().prepare()
        self.fields["title"].label = "Title"

    def build(self, key: str) -> Part:
        title, question = self.cleaned_data["title"], self.cleaned_data["question"]
        own = new_key(question, {key, *keys_ever_used()})
        first = Criterion(key=own, title=question, method=Method.PERSON)
        return Section(key=key, title=title, weight=self._weight(), children=(first,))


class NewTag(NewPart):
    speaker = forms.ChoiceField(label="Said by", choices=SPEAKERS)
    examples = Examples(
        rows=5,
        help_text="If you like, start from five or more sentences that show it, one a line.",
    )
    # From the rule builder, which makes a tag of a phrase.
    phrases = Lines(widget=forms.HiddenInput)

    def build(self, key: str) -> Tag:
        return Tag(key=key, **self.cleaned_data)

    def twin(self) -> Tag | None:
        """The rubric's tag that already finds just what this one would."""
        if not self.is_valid():
            return None
        wanted = _what_it_finds(self.build("new"))
        return next((tag for tag in self.rubric.tags if _what_it_finds(tag) == wanted), None)


def _what_it_finds(tag: Tag) -> dict[str, Any]:
    phrases = {" ".join(phrase.casefold().split()) for phrase in tag.phrases}
    return tag.model_dump(exclude={"key", "title", "description", "parent"}) | {"phrases": phrases}


class NewModule(NewPart):
    def prepare(self) -> None:
        tags = [(tag.key, tag.title) for tag in self.rubric.tags]
        self.fields["steps"] = Steps(choices=tags, template_name="editor/steps.html")  # type: ignore[call-arg]

    def build(self, key: str) -> Part:
        return Module(key=key, **self.cleaned_data)


class NewTerm(NewPart):
    phrases = Lines(rows=5, required=True, help_text="The wordings that it stands for, one a line.")

    def build(self, key: str) -> Part:
        return Term(key=key, phrases=self.cleaned_data["phrases"])


class BorrowedTag(forms.Form):
    def __init__(self, rubric: Rubric, data: QueryDict | None) -> None:
        super().__init__(data)
        taken = {tag.key for tag in rubric.tags} | {module.key for module in rubric.modules}
        self.lenders: dict[str, Rubric] = {}
        choices = []
        for lender in (*(version.rubric for version in versions_in_use()), *shipped_rubrics()):
            # A tag that only gathers others would find nothing without them.
            passed_over = {*taken, *self.lenders, *(tag.parent for tag in lender.tags)}
            if offered := [(t.key, t.title) for t in lender.tags if t.key not in passed_over]:
                choices.append((lender.title, offered))
                self.lenders |= {key: lender for key, _ in offered}
        self.fields["tag"] = forms.ChoiceField(
            choices=choices,
            help_text="It is found in the same way as there, and raises the same alert.",
        )


class NewOption(forms.Form):
    title = forms.CharField(label="Answer", max_length=200)
    points = WeightField()


ADDITIONS: dict[str, type[NewPart]] = {
    "criterion": NewCriterion,
    "section": NewSection,
    "tag": NewTag,
    "script": NewModule,
    "word-list": NewTerm,
}
