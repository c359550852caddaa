from tests.callqa.api.conftest import api_of
from tests.callqa.intake.conftest import collect, folder, source, take

__all__ = ["api_of", "collect", "folder", "source", "take"]
