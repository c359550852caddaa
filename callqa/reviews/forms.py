from typing import Any

from django import forms
from django.db.models import QuerySet

from callqa.accounts.models import Team, User
from callqa.calls.models import Call, Utterance
from callqa.fields.forms import DimensionsForm
from callqa.free_text import masked
from callqa.refusal import Refusal
from callqa.reviews.queue import Progress, Queue, Show
from callqa.reviews.queue_entries import SEVERITIES
from callqa.reviews.reranking import MARK_SHARES
from callqa.web.forms import JSONField
from callqa.web.widgets import MASKED, LongSelect
from ml.dialogue import Speaker

LONGEST_REASON = 300


class QueueForm(DimensionsForm):
    """The queue's filters, which live in the URL."""

    show = forms.ChoiceField(choices=Show.choices, required=False)
    team = forms.ModelChoiceField(Team.objects.none(), required=False, widget=LongSelect)
    agent = forms.ModelChoiceField(User.objects.none(), required=False, widget=LongSelect)
    site = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "All sites"}))
    state = forms.ChoiceField(choices=Progress.choices, required=False)
    severity = forms.TypedChoiceField(
        choices=[
            ("", "Any fault"),
            *((n, f"{s.title()} or graver") for s, n in SEVERITIES.items()),
        ],
        coerce=int,
        required=False,
    )
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        self.user = user
        self._offer("team", user.visible_teams())
        self._offer("agent", User.objects.agents_of(user))
        self.offer_dimensions(user)

    def _offer(self, name: str, rows: QuerySet[Any]) -> None:
        field: Any = self.fields[name]
        field.queryset = rows
        field.widget.choices = lambda: [("", f"All {name}s"), *rows.values_list("pk", "name")]

    def clean(self) -> None:
        super().clean()
        for name in ("since", "until"):
            day = self.cleaned_data.get(name)
            if day and not 1970 <= day.year < 9999:
                self.add_error(name, "That date is out of range.")

    def queue(self) -> Queue:
        """The list by those filters that are valid; the page shows the errors of the others."""
        self.is_valid()
        given = {name: value for name, value in self.other_values().items() if value}
        queue = Queue(self.user, details=self.call_filter(), **given)
        self.data = {name: self.data.get(name) for name in self.fields} | {"state": queue.progress}
        return queue


class ActionForm(forms.Form):
    """What a button or a small dialog sends. Anything wrong with it is a refusal."""

    def values(self) -> dict[str, Any]:
        for name, errors in self.errors.items():
            raise Refusal(f"{self[name].label}: {errors[0]}")
        return self.cleaned_data


class ReasonForm(ActionForm):
    reason = forms.CharField(max_length=LONGEST_REASON, widget=forms.TextInput(MASKED))

    def clean_reason(self) -> str:
        return masked(self.cleaned_data["reason"])[:LONGEST_REASON]


class ChangeAgentForm(ReasonForm):
    agent = forms.ModelChoiceField(
        User.objects.filter(is_agent=True, is_active=True), widget=LongSelect
    )
    field_order = ["agent"]


class HandOverForm(ReasonForm):
    to = forms.ModelChoiceField(User.objects.none(), label="Reviewer")
    field_order = ["to"]

    def offer_reviewers_of(self, call: Call) -> None:
        reviewers = User.objects.supervising(call.team).exclude(pk=call.agent_id or 0)
        self.fields["to"].queryset = reviewers  # type: ignore[attr-defined]


class AnswerForm(ActionForm):
    key = forms.CharField(max_length=100)
    value = forms.CharField(max_length=100)


class CommentForm(ActionForm):
    text = forms.CharField(label="Comment", max_length=4000)
    moment = forms.FloatField(min_value=0, required=False)


class ShownForm(ActionForm):
    """The answers that were on the page when it was submitted."""

    shown = JSONField(required=False)

    def clean_shown(self) -> object:
        # The field takes an empty form for no form at all.
        return self.cleaned_data["shown"] or ({} if "shown" in self.data else None)


class SubmitForm(CommentForm, ShownForm):
    """Carries a comment that was typed but not yet added, so that submitting does not lose it."""

    text = forms.CharField(label="Comment", max_length=4000, required=False)


class LineForm(ActionForm):
    utterance = forms.ModelChoiceField(
        Utterance.objects.none(),
        label="Line",
        error_messages={"required": "select one in the transcript first."},
    )

    def __init__(self, call: Call, *args: Any) -> None:
        super().__init__(*args)
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField):
                field.queryset = call.utterances.all()


class SpeakerForm(LineForm):
    last = forms.ModelChoiceField(Utterance.objects.none(), required=False)
    speaker = forms.TypedChoiceField(
        choices=[(s, s) for s in (Speaker.AGENT, Speaker.CUSTOMER, Speaker.OTHER)], coerce=Speaker
    )


class CorrectionForm(LineForm):
    text = forms.CharField(max_length=5000)


class MaskForm(LineForm):
    last = forms.ModelChoiceField(Utterance.objects.none(), required=False)
    start = forms.IntegerField(min_value=0)
    end = forms.IntegerField(min_value=0)


class EvidenceForm(LineForm):
    key = forms.CharField(label="Criterion", max_length=100)
    is_added = forms.BooleanField(required=False)


class DealForm(ActionForm):
    minutes = forms.IntegerField(min_value=5, max_value=600)


class RerankForm(ActionForm):
    """A reranking of a call: either the call that it was moved past, or a mark."""

    past = forms.IntegerField(required=False)
    mark = forms.ChoiceField(choices=[(mark, mark) for mark in MARK_SHARES], required=False)

    def clean(self) -> None:
        if bool(self.cleaned_data.get("past")) == bool(self.cleaned_data.get("mark")):
            self.add_error("mark", "choose a mark or a call to move past.")


class AcknowledgeForm(ActionForm):
    text = forms.CharField(label="Comment", max_length=4000, required=False)


class ContestForm(ActionForm):
    key = forms.CharField(label="Criterion", max_length=100)
    wanted = forms.CharField(max_length=100)
    reason = forms.CharField(max_length=2000)


class DecisionForm(ActionForm):
    value = forms.CharField(label="Answer", max_length=100)
    decision = forms.CharField(label="Reason", max_length=2000)
