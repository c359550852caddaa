import random
import re
from collections import Counter
from itertools import pairwise

import pytest
from django.conf import settings

from callqa.demo.dialogues import LINES_OF_BUSINESS, compose, load_script_book
from callqa.demo.rubrics import PUBLICITY_ALERT
from ml.patterns.heads import HEADS
from ml.redaction.redact import redact
from ml.rubric.file import read_rubric
from ml.rubric.metrics import measure
from ml.rubric.unscorable import why_unscorable

BOOK = load_script_book(settings.FIXTURES / "demo" / "dialogues")
RUBRIC = read_rubric((settings.FIXTURES / "rubrics" / "support.yaml").read_text(encoding="utf-8"))


def compose_many(count, skill):
    rng = random.Random(0)
    return [compose(BOOK, rng, "Dana", rng.choice(LINES_OF_BUSINESS), skill) for _ in range(count)]


@pytest.fixture(scope="module")
def calls():
    return compose_many(600, skill=0.5)


@pytest.fixture(scope="module")
def conversations(calls):
    return [call for call in calls if call.scorable]


def tagged(call, tag):
    return [index for index, label in enumerate(call.labels) if tag in label]


def test_the_same_seed_gives_the_same_calls():
    assert compose_many(5, skill=0.5) == compose_many(5, skill=0.5)


def test_calls_differ_and_cover_every_scenario(conversations):
    texts = {tuple(u.text for u in call.dialogue.utterances) for call in conversations}
    assert len(texts) == len(conversations)
    assert len({call.topic for call in conversations}) == 18


def test_unusual_wordings_are_rarer_and_no_markup_is_spoken(conversations):
    said = Counter(u.text for call in conversations for u in call.dialogue.utterances)
    assert 0 < said["Go well."] < said["Have a good day."] / 2
    assert [text for text in said if re.search(r"[~|{}#]", text)] == []


def test_every_criterion_is_answered_and_is_both_met_and_missed(calls):
    assert all(call.truth.keys() == {c.key for c in RUBRIC.criteria} for call in calls)
    for criterion in RUBRIC.criteria:
        assert {call.truth[criterion.key] for call in calls} == {"yes", "no", "na"}, criterion.key


def test_lower_skill_means_more_faults():
    faults = [
        Counter(answer for call in compose_many(150, skill) for answer in call.truth.values())["no"]
        for skill in (0.95, 0.6, 0.2)
    ]
    assert faults[0] * 2 < faults[1] < faults[2] / 1.5


@pytest.mark.parametrize("tag", ["vulnerable", "complaint", "legal_threat", PUBLICITY_ALERT.key])
def test_alerts_are_rare(calls, tag):
    assert 0 < sum(bool(tagged(call, tag)) for call in calls) < 0.08 * len(calls)


def test_only_a_customer_in_crisis_hints_at_self_harm(calls):
    assert [call for call in calls if tagged(call, "self_harm")] == []
    for seed in range(40):
        call = compose(BOOK, random.Random(seed), "Dana", "billing", 0.2, in_crisis=True)
        assert tagged(call, "self_harm")
        assert (call.truth["cares_for_vulnerable"], call.truth["courteous"]) == ("yes", "yes")


def test_labels_use_the_rubrics_tags_or_the_readers_heads(calls):
    tags = {tag.key: tag for tag in (*RUBRIC.tags, PUBLICITY_ALERT)}
    for call in calls:
        for utterance, label in zip(call.dialogue.utterances, call.labels, strict=True):
            for key, quality in label.items():
                known = tags.get(key) or HEADS[key]
                assert known.speaker in (utterance.speaker, "either"), utterance.text
                assert bool(quality) == bool(key in tags and known.quality), utterance.text


def test_conversations_run_in_order_for_one_to_seven_minutes(conversations):
    for call in conversations:
        utterances = call.dialogue.utterances
        assert all(a.start < b.start and a.end < b.end for a, b in pairwise(utterances))
        assert 60 <= utterances[-1].end < call.dialogue.duration <= 420


def test_the_truth_about_silence_and_talk_over_can_be_measured_in_the_times(conversations):
    for call in conversations:
        found = measure(call.dialogue, tagged(call, "hold"), tagged(call, "customer_pause")).values
        no_dead_air = found["longest_dead_air"] <= 8 and found["longest_hold"] <= 120
        assert (call.truth["no_dead_air"] == "yes") == no_dead_air
        assert (call.truth["lets_finish"] == "yes") == (found["interruptions"] <= 2)


def test_only_voicemails_and_wrong_numbers_are_unscorable(calls):
    assert {call.topic for call in calls if not call.scorable} == {"Voicemail", "Wrong number"}
    for call in calls:
        assert bool(why_unscorable(call.dialogue)) != call.scorable
        assert (set(call.truth.values()) == {"na"}) != call.scorable


def test_closing_does_not_apply_after_a_transfer(conversations):
    transfers = [call for call in conversations if tagged(call, "transfer")]
    assert {call.truth["farewell"] for call in transfers} == {"na"}


def test_the_redactor_masks_the_made_up_details(conversations):
    personal = re.compile(r"\d{4}|@example|Alder Street|Quarry Road|4 9 2 6")
    spoken = [c.dialogue for c in conversations[:150]]
    assert any(personal.search(u.text) for dialogue in spoken for u in dialogue.utterances)
    left = [u.text for dialogue in spoken for u in redact(dialogue).dialogue.utterances]
    assert [text for text in left if personal.search(text)] == []
