import base64
import json
from datetime import UTC, datetime

import pytest

from ml.dialogue import Speaker
from ml.errors import UnreadableFile
from ml.transcripts.read import read_inline_audio, read_transcript, read_transcripts

# Who, the word, its start and its end. Each sample below is this call in one vendor's layout.
WORDS = [(0, "Hello", 0.0, 0.5), (0, "there.", 0.5, 1.0), (1, "Hi.", 1.5, 2.0)]
TURNS = [(0, "Hello there.", 0.0, 1.0), (1, "Hi.", 1.5, 2.0)]


def amazon_items(words):
    for _, text, start, end in words:
        times = {"start_time": str(start), "end_time": str(end)}
        yield {"type": "pronunciation", "alternatives": [{"content": text.strip(".")}], **times}
        if text.endswith("."):
            yield {"type": "punctuation", "alternatives": [{"content": "."}]}


def deepgram(*channels):
    def word(who, text, start, end):
        return {"word": "x", "punctuated_word": text, "start": start, "end": end, "speaker": who}

    listed = [{"alternatives": [{"words": [word(*w) for w in words]}]} for words in channels]
    return {"metadata": {"duration": 2.0}, "results": {"channels": listed}}


def google_words(tagged):
    return [
        {"word": text, "startTime": f"{start}s", "endTime": f"{end}s"}
        | ({"speakerTag": who + 1} if tagged else {})
        for who, text, start, end in WORDS
    ]


def millis(start, end):
    return {"BeginOffsetMillis": start * 1000, "EndOffsetMillis": end * 1000}


def offset(start, end):
    return {"offsetMilliseconds": start * 1000, "durationMilliseconds": (end - start) * 1000}


SAMPLES = {
    "transcribe by speaker": {
        "results": {
            "transcripts": [],
            "items": list(amazon_items(WORDS)),
            "speaker_labels": {
                "segments": [
                    {"items": [{"start_time": str(start), "speaker_label": f"spk_{who}"}]}
                    for who, _, start, _ in WORDS
                ]
            },
        }
    },
    "transcribe by channel": {
        "results": {
            "transcripts": [],
            "items": list(amazon_items(WORDS)),
            "channel_labels": {
                "channels": [
                    {"channel_label": "ch_1", "items": list(amazon_items(WORDS[2:]))},
                    {"channel_label": "ch_0", "items": list(amazon_items(WORDS[:2]))},
                ]
            },
        }
    },
    "call analytics": {
        "Transcript": [
            {
                "ParticipantRole": ["AGENT", "CUSTOMER"][who],
                "Content": text,
                "Items": [
                    {"Type": "pronunciation", "Content": w[1], **millis(*w[2:])}
                    for w in WORDS
                    if w[0] == who
                ],
                **millis(start, end),
            }
            for who, text, start, end in TURNS
        ]
    },
    "contact lens": {
        "Participants": [
            {"ParticipantId": "p0", "ParticipantRole": "AGENT"},
            {"ParticipantId": "p1", "ParticipantRole": "CUSTOMER"},
        ],
        "Transcript": [
            {"ParticipantId": f"p{who}", "Content": text, **millis(start, end)}
            for who, text, start, end in TURNS
        ],
    },
    "deepgram": deepgram(WORDS),
    "assemblyai": {
        "audio_duration": 1,
        "words": [
            {"text": text, "start": start * 1000, "end": end * 1000, "speaker": "AB"[who]}
            for who, text, start, end in WORDS
        ],
    },
    "azure": {
        "recognizedPhrases": [
            {
                "channel": 0,
                "speaker": who + 1,
                "offsetInTicks": start * 1e7,
                "durationInTicks": (end - start) * 1e7,
                "nBest": [{"display": text}],
            }
            for who, text, start, end in TURNS
        ]
    },
    "google": {
        "response": {
            "results": [
                {
                    "alternatives": [
                        {"transcript": "Hello there. Hi.", "words": google_words(False)}
                    ]
                },
                {"alternatives": [{"words": google_words(True)}]},
            ]
        }
    },
    "google in snake case": {
        "results": [
            {
                "alternatives": [
                    {
                        "words": [
                            {
                                "word": w,
                                "start_time": f"{a}s",
                                "end_time": f"{b}s",
                                "speaker_tag": who + 1,
                            }
                            for who, w, a, b in WORDS
                        ]
                    }
                ]
            }
        ]
    },
    "google batch inline": {
        "response": {
            "results": {
                "gs://calls/a.wav": {
                    "inlineResult": {
                        "transcript": {
                            "results": [{"alternatives": [{"words": google_words(True)}]}]
                        }
                    }
                }
            }
        }
    },
    "azure fast": {
        "durationMilliseconds": 2000,
        "combinedPhrases": [{"text": "Hello there. Hi."}],
        "phrases": [
            {
                "speaker": who + 1,
                "text": text,
                "locale": "en-US",
                **offset(start, end),
                "words": [{"text": w[1], **offset(*w[2:])} for w in WORDS if w[0] == who],
            }
            for who, text, start, end in TURNS
        ],
    },
    "a list of words": {
        "text": "Hello there. Hi.",
        "words": [
            {"text": text, "start": start, "end": end, "speaker_id": f"speaker_{who}"}
            for who, text, start, end in WORDS
        ],
    },
    "each speaker's sentences, in milliseconds": {
        "transcript": [
            {"speakerId": who, "sentences": [{"text": text, "start": a * 1000, "end": b * 1000}]}
            for who, text, a, b in TURNS
        ]
    },
    "whisperx": {
        "segments": [
            {"text": f" {text}", "start": start, "end": end, "speaker": f"SPEAKER_0{who}"}
            for who, text, start, end in TURNS
        ]
    },
    "vcon": {
        "parties": [{}, {}],
        "dialog": [{"type": "recording", "url": "https://example.invalid/call.wav"}],
        "analysis": [
            {
                "type": "transcript",
                "dialog": 0,
                "encoding": "json",
                "body": json.dumps(deepgram(WORDS)),
            }
        ],
    },
}


@pytest.fixture
def saved(tmp_path):
    def save(document):
        path = tmp_path / "call.json"
        path.write_text(json.dumps(document))
        return path

    return save


@pytest.mark.parametrize("vendor", SAMPLES)
def test_every_vendor_gives_the_same_call(saved, vendor):
    dialogue = read_transcript(saved(SAMPLES[vendor]))
    assert [(u.text, u.start, u.end) for u in dialogue.utterances] == [t[1:] for t in TURNS]
    assert len({u.voice for u in dialogue.utterances} - {""}) == 2
    assert dialogue.duration == 2


@pytest.mark.parametrize("vendor", ["call analytics", "contact lens"])
def test_a_stated_role_is_kept_whatever_the_channel(saved, vendor):
    dialogue = read_transcript(saved(SAMPLES[vendor]), agent_channel="right")
    assert [u.speaker for u in dialogue.utterances] == [Speaker.AGENT, Speaker.CUSTOMER]


def test_the_agents_channel_gives_the_roles(saved):
    dialogue = read_transcript(saved(SAMPLES["transcribe by channel"]), agent_channel="right")
    assert [u.speaker for u in dialogue.utterances] == [Speaker.CUSTOMER, Speaker.AGENT]


def test_two_channels_with_the_same_words_are_read_once(saved):
    dialogue = read_transcript(saved(deepgram(WORDS, WORDS)), agent_channel="left")
    assert [u.text for u in dialogue.utterances] == ["Hello there.", "Hi."]


def test_a_numeral_without_times_fills_the_gap_between_its_neighbours(saved):
    words = [
        {"word": "It's", "start": 1, "end": 2},
        {"word": "4821"},
        {"word": "now", "start": 5, "end": 6},
    ]
    segment = {"text": "It's 4821 now", "start": 1, "end": 6, "words": words}
    numeral = read_transcript(saved({"segments": [segment]})).utterances[0].words[1]
    assert (numeral.start, numeral.end) == (2, 5)


def test_whispers_pieces_of_a_number_are_one_word(saved):
    pieces = [
        {"word": text, "start": n, "end": n + 1} for n, text in enumerate([" On", " 715", "-139"])
    ]
    document = {"language": "fr", "segments": [{"text": " On 715-139", "words": pieces}]}
    dialogue = read_transcript(saved(document))
    assert (dialogue.utterances[0].text, dialogue.language) == ("On 715-139", "fr")


def test_a_vcon_offers_its_inline_audio(saved):
    body = base64.urlsafe_b64encode(b"\xfb\xffsound").decode().rstrip("=")
    recording = {"type": "recording", "mediatype": "audio/x-mp3", "body": body}
    path = saved({"parties": [], "dialog": [recording]})
    assert [(a.data, a.suffix) for a in read_inline_audio(path)] == [(b"\xfb\xffsound", ".mp3")]
    with pytest.raises(UnreadableFile, match="a recording but no transcript"):
        read_transcript(path)


def test_a_vcon_chat_takes_roles_from_its_parties(saved):
    parties = [{"name": "Kim", "role": "customer"}, {"name": "Dana", "role": "agent"}]
    dialog = [{"type": "text", "parties": [n, 1 - n], "body": "Hello."} for n in (0, 1)]
    dialogue = read_transcript(saved({"parties": parties, "dialog": dialog}))
    assert [(u.voice, u.speaker) for u in dialogue.utterances] == [
        ("Kim", "customer"),
        ("Dana", "agent"),
    ]


def test_azures_fast_transcription_keeps_its_word_times(saved):
    first = read_transcript(saved(SAMPLES["azure fast"])).utterances[0]
    assert [(w.text, w.start, w.end) for w in first.words] == [w[1:] for w in WORDS[:2]]


def test_a_vcon_gives_its_start_and_each_channels_role(saved):
    document = {
        "parties": [{"role": "agent"}, {"role": "customer"}],
        "dialog": [{"type": "recording", "start": "2026-03-25T15:30:00+01:00", "parties": [1, 0]}],
        "analysis": [{"type": "transcript", "dialog": 0, "body": deepgram(WORDS[:2], WORDS[2:])}],
    }
    (call,) = read_transcripts(saved(document), agent_channel="left").records
    assert call.started_at == datetime(2026, 3, 25, 14, 30, tzinfo=UTC)
    assert [u.speaker for u in call.dialogue.utterances] == ["customer", "agent"]


def test_a_vcon_chat_is_timed_by_its_messages(saved):
    dialog = [
        {"type": "text", "parties": [0], "start": f"2026-03-25T14:30:{second}Z", "body": "Hello."}
        for second in (10, 25)
    ]
    (call,) = read_transcripts(saved({"parties": [{}], "dialog": dialog})).records
    assert (call.started_at.second, [u.start for u in call.dialogue.utterances]) == (10, [0, 15])


def test_a_list_of_chats_gives_each_apart(saved):
    messages = [{"sender": {"name": "Kim", "type": "agent"}, "body": "Hello."}]
    read = read_transcripts(saved([{"id": key, "messages": messages} for key in "ab"]))
    assert [(t.id, t.dialogue.utterances[0].speaker) for t in read.records] == [
        ("a", "agent"),
        ("b", "agent"),
    ]


@pytest.mark.parametrize(
    "document",
    [
        {"attributes": [{"name": "security phrase", "value": "bluebird"}]},
        [{"name": "security phrase", "value": "bluebird"}],
        {"notes": [{"author": "Dana", "created_at": "2026-03-25 14:30:05", "text": "bluebird"}]},
    ],
)
def test_json_about_a_call_is_not_its_transcript(saved, document):
    with pytest.raises(UnreadableFile, match="not a transcript"):
        read_transcript(saved(document))


def lines_of(tmp_path, document):
    path = tmp_path / "call.json"
    path.write_text(json.dumps(document))
    return [(u.text, u.start, u.end) for u in read_transcript(path).utterances]


def test_pieces_of_words_are_joined(tmp_path):
    pieces = [" My", " rou", "ter", " is", " 41", "11", "."]
    tokens = [
        {"text": text, "start_ms": 200 * n, "end_ms": 200 * n + 200, "speaker": "1"}
        for n, text in enumerate(pieces)
    ]
    assert lines_of(tmp_path, {"tokens": tokens}) == [("My router is 4111.", 0, 1.4)]


def test_a_list_named_results_need_not_be_googles(tmp_path):
    results = [{"speaker": who, "text": text, "start": a, "end": b} for who, text, a, b in TURNS]
    assert lines_of(tmp_path, {"results": results}) == [turn[1:] for turn in TURNS]


def test_an_amazon_connect_chat_is_timed_from_its_first_message(tmp_path):
    messages = [
        {"ParticipantRole": role, "AbsoluteTime": f"2026-03-25T14:30:{second}.000Z"} | content
        for role, second, content in [
            ("AGENT", 10, {"Type": "EVENT"}),
            ("AGENT", 12, {"Content": "Hello there."}),
            ("CUSTOMER", 19, {"Content": "Hi."}),
        ]
    ]
    chat = {"Participants": [{"ParticipantId": "a"}], "Transcript": messages}
    assert lines_of(tmp_path, chat) == [("Hello there.", 0, None), ("Hi.", 7, None)]


def test_a_participants_words_may_be_timed_from_the_start_of_a_meeting(tmp_path):
    def word(text, start, end):
        times = {"start_timestamp": {"relative": start}, "end_timestamp": {"relative": end}}
        return {"text": text} | times

    turns = [
        {"participant": {"name": name}, "words": [word(*w[1:]) for w in WORDS if w[0] == who]}
        for who, name in enumerate(["Dana", "Sam"])
    ]
    assert lines_of(tmp_path, turns) == [turn[1:] for turn in TURNS]
