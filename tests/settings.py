import atexit
import os
import shutil
import tempfile

os.environ["CALLQA_HOME"] = tempfile.mkdtemp(prefix="callqa-test-")
os.environ["CALLQA_SPEECH_MODEL"] = "openai/whisper-tiny.en"
# No test downloads the default reader. Processes that tests start find this one unavailable.
os.environ["CALLQA_JUDGE_MODEL"] = os.environ["CALLQA_HOME"] + "/no-reader"
os.environ["CALLQA_TIME_ZONE"] = "UTC"
os.environ["CALLQA_SOURCE_ROOTS"] = tempfile.gettempdir()
os.environ.pop("CALLQA_STORAGE_URL", None)
atexit.register(shutil.rmtree, os.environ["CALLQA_HOME"], ignore_errors=True)

from callqa.settings import *  # noqa: E402, F403
from callqa.settings import DATABASES, HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # On disk, so that the threads of a live server each have a connection of their own.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
