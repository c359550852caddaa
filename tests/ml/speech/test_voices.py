from ml.dialogue import Word
from ml.speech.speakers.voices import Voices
from ml.speech.windows import Phrase
from tests.ml.speech.sounds import BANK, decoded, pcm, script


def phrases(lines, texts):
    return [
        Phrase((Word(text, line["start"], line["end"]),))
        for line, text in zip(lines, texts, strict=False)
    ]


def test_two_voices_are_told_apart_by_sound_alone():
    [mix] = pcm(decoded(BANK).mean(axis=0))
    pieces = phrases(script(BANK), ["Hm."] * 99)
    assert Voices(mix).groups(pieces) == [
        [piece for piece, line in zip(pieces, script(BANK), strict=True) if line["speaker"] == who]
        for who in ("agent", "customer")
    ]


def test_words_alone_do_not_make_one_voice_into_two():
    lines = [line for line in script(BANK) if line["speaker"] == "agent"]
    texts = ["How can I help you?", "I lost my card."] * 9
    assert len(Voices(decoded(BANK)[0]).groups(phrases(lines, texts))) == 1
