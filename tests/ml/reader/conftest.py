from pathlib import Path

import pytest

from ml.judge.local import LocalReader
from ml.reader.fitting import fit_heads
from ml.reader.labelled_calls import read_calls
from ml.reader.model import LanguageModel
from ml.reader.prompt import turns_of
from ml.reader.states import Passage, states_of_call

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FOLDER = Path(__file__).parents[3] / "fixtures" / "reader"


@pytest.fixture(scope="package")
def labelled_calls():
    return read_calls(FOLDER)


@pytest.fixture(scope="package")
def model():
    return LanguageModel(SMALL_MODEL)


@pytest.fixture(scope="package")
def reader(model, labelled_calls):
    """The small model, with heads fitted on six whole calls of each of three files."""
    calls = [
        call
        for source in ("health", "money", "telecom")
        for call in [c for c in labelled_calls if c.source == source and c.is_whole][:6]
    ]
    states = [states_of_call(model, Passage(turns_of(call.dialogue))) for call in calls]
    return LocalReader(lambda passage: states_of_call(model, passage), fit_heads(calls, states))
