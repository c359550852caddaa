"""The reasons beside a call in the queue, on forms that have no wording for their failures."""

import pytest

from callqa.reviews.models import QueueEntry
from callqa.rubrics.models import RubricVersion
from tests.factories import SWEARING_CALL, reviewed, scored_call, work

TAGS = """
tags:
  - {key: bad_words, title: Swears, kind: forbidden, phrases: [fucking]}
  - {key: offer, title: Makes the offer, phrases: [special offer]}
  - {key: survey, title: Mentions the survey, phrases: [our survey]}
"""


def call_under(*criteria):
    children = ", ".join(f"{{key: q{n}, {each}}}" for n, each in enumerate(criteria))
    text = f"key: ours\ntitle: Ours\nchildren: [{children}]{TAGS}"
    RubricVersion.objects.create(number=1, text=text)
    call = scored_call(transcript=SWEARING_CALL)
    work()
    return call


def reasons(call):
    return QueueEntry.objects.get(call=call).reasons


@pytest.mark.parametrize(
    ("criterion", "shown"),
    [
        ("rule: not bad_words", "signs that agent swears"),
        ("rule: not bad_words, auto_fail: form", "Kept it clean: No"),
    ],
)
def test_what_a_rule_and_the_reader_both_found_is_one_reason(db, criterion, shown):
    assert reasons(call_under(f"title: Kept it clean, {criterion}")) == [shown]


@pytest.mark.parametrize("auto_fail", ["none", "form"])
def test_criteria_with_one_title_give_one_reason(supervisor, auto_fail):
    criteria = (
        f"title: Kept to the script, rule: {tag}, auto_fail: {auto_fail}"
        for tag in ("offer", "survey")
    )
    call = call_under(*criteria)
    assert [text.lower() for text in reasons(call)].count("kept to the script: no") == 1
    reviewed(call, supervisor, q0="no", q1="no")
    assert reasons(call) == ["Kept to the script: No"]
