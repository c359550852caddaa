from tests.callqa.api.conftest import api_of
from tests.callqa.intake.conftest import collect, folder, listener, source, take

__all__ = ["api_of", "collect", "folder", "listener", "source", "take"]
