from ml.dialogue import Word
from ml.speech.speakers.voices import split_voices
from ml.speech.windows import Phrase
from tests.ml.speech.sounds import BANK, decoded, pcm, script


def phrases(lines, texts):
    return [
        Phrase((Word(text, line["start"], line["end"]),))
        for line, text in zip(lines, texts, strict=False)
    ]


def test_two_voices_are_told_apart_by_sound_alone():
    [mix] = pcm(decoded(BANK).mean(axis=0))
    pieces = split_voices(mix, phrases(script(BANK), ["Hm."] * 99))
    assert [voice for voice, _ in pieces] == [
        "voice 1" if line["speaker"] == "agent" else "voice 2" for line in script(BANK)
    ]


def test_words_alone_do_not_make_one_voice_into_two():
    lines = [line for line in script(BANK) if line["speaker"] == "agent"]
    texts = ["How can I help you?", "I lost my card."] * 9
    assert {voice for voice, _ in split_voices(decoded(BANK)[0], phrases(lines, texts))} == {"mono"}
