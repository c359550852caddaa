import pytest

from callqa.reasons import following


@pytest.fixture(autouse=True)
def small_centre(monkeypatch):
    monkeypatch.setattr(following, "FEWEST_CALLS", 15)
