import pytest

from tests.ml.judge.samples import chat_server


@pytest.fixture
def server():
    with chat_server() as running:
        yield running
