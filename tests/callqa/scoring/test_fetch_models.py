from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from ml.speech.transcriber import default_cache


def test_a_model_that_cannot_be_had_is_named_and_the_others_are_still_fetched(
    monkeypatch, tmp_path
):
    monkeypatch.setenv("CALLQA_JUDGE_MODEL", str(tmp_path))
    printed = StringIO()
    with pytest.raises(CommandError, match=f"could not be fetched: Reader: {tmp_path}"):
        call_command("fetch_models", "--without", "multilingual", stdout=printed, stderr=printed)
    assert "multilingual" not in printed.getvalue()
    assert (default_cache() / "whisper" / "openai--whisper-tiny.en" / "model.bin").exists()
    assert list(default_cache().glob("starter/*/*"))
