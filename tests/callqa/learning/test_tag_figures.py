import itertools
from dataclasses import replace

import numpy as np
import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from callqa.calls.models import Call
from callqa.judge.models import StoredReading
from callqa.learning.gate import is_held_out
from callqa.learning.tag_figures import InCalls, figures_in_calls
from callqa.rubrics.models import RubricVersion
from callqa.scoring.assessment import assess_calls
from callqa.tags.labelling import label_utterance
from ml.reader.reading import Reading
from tests.factories import scored_call

RUBRIC = """\
key: shop
title: Shop
children:
  - {key: polite, title: Was polite, rule: not rude}
tags:
  - {key: rude, title: Is rude, kind: forbidden, head: rudeness, parent: manners}
  - {key: manners, title: Manners, kind: forbidden}
"""
CALL = """\
Customer: It is about my order from last week.
Agent: Do try to keep up.
Agent: It left on Monday.
"""


@pytest.fixture
def tags(db):
    return RubricVersion.objects.create(number=1, text=RUBRIC).rubric.tags


@pytest.fixture
def labelled_call(tags, agent, annotator):
    def make(chance, *is_rude, held_out=True):
        """The reader takes the agent's two sentences as one turn."""
        taken = set(Call.objects.values_list("pk", flat=True))
        pk = next(n for n in itertools.count(1) if n not in taken and is_held_out(n) == held_out)
        call = scored_call(agent, CALL, is_read=False, pk=pk)
        reading = Reading.from_chances(2, {"rudeness": {1: chance}})
        data = replace(reading, turns=np.array([[0, 0], [1, 2]], np.int32)).to_bytes()
        StoredReading.objects.create(call=call, reader="test", data=data)
        assess_calls([pk])
        for position, has_it in enumerate(is_rude, 1):
            line = call.utterances.get(position=position)
            given = {"rude": None} if has_it else {}
            label_utterance(line, annotator, given, ["rude"], "workbench")

    return make


def test_the_pages_measure_the_readers_hits_on_held_out_calls(labelled_call, admin, client_of):
    labelled_call(0.9, True, False)
    labelled_call(0.9, False, False)
    labelled_call(0.01, True, True)
    labelled_call(0.9, False, False, held_out=False)

    def page(name, *key):
        return " ".join(strip_tags(client_of(admin).get(reverse(name, args=key)).text).split())

    assert "Is rude The reader 50% of 2 33% of 3 Your calls" in page("tags:tags")
    assert "1 of 2 hits were right. Of 3 sentences labelled with this tag, 1 was found." in page(
        "tags:tag", "rude"
    )


def test_a_turn_that_is_only_partly_labelled_is_neither_right_nor_wrong(labelled_call, tags):
    labelled_call(0.9, True)
    labelled_call(0.9, False)
    counts = InCalls(hits=0, right=0, sentences=1, found=1)
    assert figures_in_calls(tags) == {"rude": counts, "manners": counts}


def test_calls_scored_before_a_tag_was_edited_do_not_measure_it(labelled_call, tags):
    labelled_call(0.9, True, False)
    assert figures_in_calls([tags[0].model_copy(update={"head": "vague"}), tags[1]]) == {}
