import shutil

import numpy as np
import pytest

from ml.text import encoder as module
from ml.text.encoder import ENGLISH, MULTILINGUAL, SentenceEncoder, encoder_for

TEXTS = ["I am sorry about that.", "My apologies for the trouble.", "What is your postcode?"]


def test_paraphrases_lie_closer_than_other_sentences():
    vectors = encoder_for("en").encode(TEXTS)
    assert vectors.dtype == np.float16
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=0.01)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_a_vector_does_not_depend_on_its_batch():
    encoder = encoder_for("en")
    texts = ["word " * 500, *TEXTS, "Yes.", TEXTS[0]]
    alone = np.vstack([encoder.encode([text]) for text in texts])
    assert encoder.encode(texts) == pytest.approx(alone, abs=0.001)


def test_blank_texts_get_zeros_without_the_transformer():
    encoder = SentenceEncoder(ENGLISH)
    assert encoder.encode([]).shape == (0, 384)
    assert not encoder.encode(["", " \n"]).any()
    assert "_transformer" not in vars(encoder)


@pytest.mark.parametrize(
    ("language", "name"),
    [("en", ENGLISH), ("en-GB", ENGLISH), ("EN_us", ENGLISH), ("pt-BR", MULTILINGUAL)],
)
def test_the_language_picks_the_encoder(language, name):
    assert encoder_for(language).name == name


def test_a_downloaded_encoder_is_not_asked_for_again(monkeypatch):
    expected = encoder_for("en").encode(TEXTS)
    monkeypatch.setattr(module, "hf_hub_download", lambda *_: pytest.fail("used the network"))
    assert (SentenceEncoder(ENGLISH).encode(TEXTS) == expected).all()


def test_an_encoder_can_be_a_folder(tmp_path):
    for file in module.FILES:
        shutil.copy(encoder_for("en").folder / file, tmp_path)
    assert (SentenceEncoder(str(tmp_path)).encode(TEXTS) == encoder_for("en").encode(TEXTS)).all()
