"""What a call was about, as fields of a call."""

from functools import cached_property
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from callqa.accounts import audit
from callqa.api.conventions import person
from callqa.calls.models import Call, Utterance
from callqa.reviews.models import blind_calls_of
from callqa.summaries.models import Mood, Summary
from callqa.summaries.panel import quotes_of
from ml.summaries.summary import summary_keys


class MoodSerializer(serializers.Serializer[Any]):
    start = serializers.ChoiceField(Mood.choices)
    end = serializers.ChoiceField(Mood.choices)


class SummaryFields(serializers.Serializer[Call]):
    """The calls come with their `summary` and `reason_found`. Their lines take one more query."""

    reason = serializers.SerializerMethodField(
        help_text="The name of its reason or, until it has one, the words that state it."
    )
    summary = serializers.SerializerMethodField(help_text="Quotations, on a line for each part.")
    mood = serializers.SerializerMethodField(help_text="Null while you are scoring it blind.")
    summarised_from = serializers.SerializerMethodField(
        help_text="`reading`, or `wording` if the reader has had no say. Null without a summary."
    )

    def get_reason(self, call: Call) -> str:
        return str(self._about[call.pk]["reason"])

    def get_summary(self, call: Call) -> str:
        return str(self._about[call.pk]["summary"])

    @extend_schema_field(MoodSerializer(allow_null=True))
    def get_mood(self, call: Call) -> Any:
        return self._about[call.pk]["mood"]

    def get_summarised_from(self, call: Call) -> str | None:
        return self._about[call.pk].get("summarised_from")

    @cached_property
    def _blind(self) -> frozenset[int]:
        return blind_calls_of(person(self.context["request"]))

    @cached_property
    def _about(self) -> dict[int, dict[str, Any]]:
        """By id, for every call of the reply."""
        user, shown = person(self.context["request"]), self.root.instance
        calls: list[Call] = [shown] if isinstance(shown, Call) else list(shown or ())
        summaries = {call.pk: call.summary for call in calls if hasattr(call, "summary")}
        quoted = [pk for s in summaries.values() for own in s.quotes.values() for pk, _, _ in own]
        lines = Utterance.objects.only("text").in_bulk(quoted)
        if isinstance(shown, Call):
            # It quotes the transcript. A list is recorded by its pagination.
            audit.record_reading(user, "Calls")
        blind, hidden = self._blind, {"reason": "", "summary": "", "mood": None}
        return {
            call.pk: hidden if call.pk in blind else _about(call, summaries.get(call.pk), lines)
            for call in calls
        }


def _about(call: Call, summary: Summary | None, lines: dict[int, Utterance]) -> dict[str, Any]:
    if summary is None:
        return summary_keys({}, "", "", "")
    words = {part: [q.words for q in own] for part, own in quotes_of(summary, lines).items()}
    about = summary_keys(words, summary.resolution, summary.mood_start, summary.mood_end)
    if hasattr(call, "reason_found") and call.reason_found.reason:
        about["reason"] = call.reason_found.reason.name
    return about | {"summarised_from": "reading" if summary.is_read else "wording"}
