import re
from dataclasses import replace

import numpy as np
import pytest
from django.conf import settings

from ml.dialogue import Dialogue, Speaker, Utterance, Word
from ml.redaction.lines import lines_of
from ml.redaction.redact import redact, redact_field
from ml.redaction.sentences import Sentence
from ml.redaction.tagger.features import features_of
from ml.redaction.tagger.network import network
from tests.ml.redaction.dialogues import dialogue, redacted

CHAT = ["C: The parcel came on Tuesday, but the box was wet.", "A: I'm sorry about that."]
ALARM = ["A: The alarm's gone off. What's the all-clear word?", "C: Pineapple.", "A: Thank you."]


def test_the_same_reply_goes_or_stays_by_what_was_asked():
    assert redact(dialogue(*ALARM), tagger=False).findings == {}
    assert redacted(*ALARM)[1] == "[password]."
    assert redacted("A: Which topping would you like?", *ALARM[1:])[1] == "Pineapple."


@pytest.mark.parametrize("before", [0, 3, 5, 11, 400])
def test_a_secret_is_found_wherever_it_stands_in_a_long_call(before):
    lines = [*CHAT * before, *ALARM, *CHAT * 12]
    assert redacted(*lines) == [line[3:].replace("Pineapple", "[password]") for line in lines]


def test_recognised_speech_is_masked_on_less_evidence_than_typed_text():
    lines = ["A: Which ship did you serve on? That's the question I have here.", "C: HMS Ardent."]
    typed = dialogue(*lines, "A: Thank you, sir.")
    heard = [
        replace(line, words=tuple(Word(text, 0, 0.1) for text in line.text.split()))
        for line in typed.utterances
    ]
    assert redact(typed).findings == {}
    assert redact(Dialogue(tuple(heard))).dialogue.utterances[1].text == "[password]."


def test_an_address_needs_neither_capitals_nor_a_kind_of_street():
    assert redacted("A: which property is this about?", "C: 44 elm, springfield")[1] == "[address]"
    assert redacted("C: we just moved, it's 44 elm, springfield") == [
        "we just moved, it's [address]"
    ]


def test_a_cell_is_read_by_the_tagger_only_if_it_is_prose():
    assert redact_field("Queue", "44 elm, springfield") == "44 elm, springfield"
    assert "elm" not in redact_field("Notes", "we just moved, it's 44 elm, springfield")


def test_the_weights_know_the_features_that_the_code_gives():
    said = Utterance(Speaker.CUSTOMER, "Yes, my card number is 4111-2222. Is it [PIN] or B?")
    described = list(features_of([Sentence(line) for line in lines_of(0, said)]))
    assert np.all(network().index.rows(described)[:, 2:] > 0)


def test_few_of_the_hard_development_dialogues_go_wrong():
    path = settings.FIXTURES / "redaction" / "development.txt"
    left, lost = [], []
    for block in path.read_text("utf-8").strip().split("\n\n"):
        for marked, kept in zip(
            block.splitlines(), redacted(*re.sub("<<|>>", "", block).splitlines()), strict=True
        ):
            left += [secret for secret in re.findall("<<(.*?)>>", marked) if secret in kept]
            lost += [marked] if "<<" not in marked and kept != marked[3:] else []
    assert len(left) <= 9, left
    assert len(lost) <= 7, lost


def test_a_word_that_the_question_offered_is_no_password():
    lines = "A: Are you at home, and is anyone there?", "C: Home. My roommate's in her room."
    assert redacted(*lines)[1] == lines[1][3:]
