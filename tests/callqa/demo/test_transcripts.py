from itertools import groupby

import pytest

from callqa.demo.calls import CONTENT
from ml.assess import assess
from ml.transcripts.read import read_transcripts
from tests.callqa.demo.test_dialogues import RUBRIC


@pytest.mark.parametrize("path", sorted(CONTENT.glob("transcripts/*")), ids=lambda path: path.stem)
def test_nothing_is_decided_against_a_demo_transcript_until_it_is_read(path):
    [transcript] = read_transcripts(path).records
    turns = [speaker for speaker, _ in groupby(u.speaker for u in transcript.dialogue.utterances)]
    assert 30 <= len(turns) <= 45 or path.stem == "rosa-in-spanish"
    assert set(turns) == {"agent", "customer"}
    found = assess(transcript.dialogue, RUBRIC)
    assert (found.awaits_reading, found.score, found.alerts) == (True, None, ())
    assert [key for key, answer in found.findings.answers.items() if answer.value == "no"] == []
