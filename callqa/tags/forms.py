from collections.abc import Sequence

from django import forms
from django.http import QueryDict

from callqa.calls.models import Call, Utterance
from callqa.refusal import Refusal
from callqa.tags.settling import Tags
from ml.patterns.tags import Tag, lineage
from ml.tagging.examples import BAD, GOOD


class LabelFileForm(forms.Form):
    file = forms.FileField(
        label="CSV, Excel or JSONL file",
        widget=forms.FileInput({"accept": ".csv,.tsv,.xlsx,.jsonl"}),
    )


def chosen_line(call: Call, data: QueryDict) -> Utterance:
    try:
        return call.utterances.get(pk=data.get("utterance", ""))
    except (ValueError, Utterance.DoesNotExist):
        raise Refusal("Select a line of the transcript first.") from None


def posted_label(data: QueryDict, offered: Sequence[Tag]) -> tuple[Tags, list[str]]:
    """The tags that were chosen, and those that were considered.

    Only a tag that the page showed was considered: the rubric may have grown since.
    """
    shown = [tag for tag in offered if tag.key in data.getlist("known")]
    if not shown:
        raise Refusal("That sentence or its tags have changed since it was shown. Label it again.")
    known = [tag.key for tag in shown]
    parents = {tag.key: tag.parent for tag in offered}
    tags: Tags = {}
    for tag in shown:
        if said := [word for word in (GOOD, BAD, "yes") if word in data.getlist(f"tag-{tag.key}")]:
            # Having a tag is having those above it.
            tags = {key: None for key in lineage(tag.key, parents) if key in known} | tags
            tags[tag.key] = said[0] if tag.quality and said[0] != "yes" else None
    return tags, known
