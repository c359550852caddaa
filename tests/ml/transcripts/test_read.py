import pytest

from ml.errors import UnreadableFile
from ml.transcripts.read import read_transcript, read_transcripts


@pytest.fixture
def saved(tmp_path):
    def save(text, suffix=".txt", encoding="utf-8"):
        path = tmp_path / f"call{suffix}"
        path.write_bytes(text.encode(encoding))
        return path

    return save


def said(path, *fields):
    utterances = read_transcript(path).utterances
    return [tuple(getattr(u, field) for field in fields or ("speaker", "text")) for u in utterances]


@pytest.mark.parametrize(
    "text",
    [
        "Agent: Hello\nCustomer: Hi there",
        "AGENT : Hello\r\n\r\ncaller:Hi there\r\n",
        "Call 12\nDate: 2026-01-02\nDuration: 4:12\n---\nRep: Hello\nClient: Hi\n  there",
        "[Agent] Hello\n[Customer] Hi there",
        "**Agent:** Hello\n**Customer:** Hi there",
        "Agent - Hello\nCustomer - Hi there",
        "Agent\tHello\nCustomer\tHi there",
        "Agent:\nHello\n\nCustomer:\nHi there",
        "Agent\nHello\n\nCustomer\nHi there",
        "1. Dana (Customer Service): Hello\n2. Kim (customer): Hi there",
        "[9:14 AM] Agent: Hello\n[9:15 AM] Customer: Hi there",
    ],
)
def test_plain_text_is_read_however_it_is_labelled(saved, text):
    expected = [("agent", "Hello", None), ("customer", "Hi there", None)]
    assert said(saved(text), "speaker", "text", "start") == expected


@pytest.mark.parametrize(
    "text",
    [
        "[00:00] Agent: Hello\n[01:05] Customer: Hi",
        "00:00:00 Agent: Hello\n00:01:05 Customer: Hi",
        "Agent (0:00): Hello\nCustomer (1:05): Hi",
        "Agent: [00:00] Hello\nCustomer: [01:05] Hi",
        "Agent  0:00\nHello\n\nCustomer  1:05\nHi",
        "0:00\nAgent: Hello\n1:05\nCustomer: Hi",
        "[00:00.000 --> 00:02.000] Agent: Hello\n[01:05.000 --> 01:06.000] Customer: Hi",
        "[2026-01-02 23:59:30] Agent: Hello\n[2026-01-03 00:00:35] Customer: Hi",
        "[12:59:30 PM] Agent: Hello\n[1:00:35 PM] Customer: Hi",
    ],
)
def test_time_stamps_become_seconds_into_the_call(saved, text):
    expected = [("agent", "Hello", 0), ("customer", "Hi", 65)]
    assert said(saved(text), "speaker", "text", "start") == expected


def test_a_colon_inside_a_turn_starts_no_new_speaker(saved):
    text = (
        "Agent: Hello\nCustomer: Here\nPassword: x\nthe thing is this: no\n9:30 is fine\nAgent: Bye"
    )
    assert said(saved(text))[1] == (
        "customer",
        "Here Password: x the thing is this: no 9:30 is fine",
    )


def test_only_untimed_turns_are_split_into_sentences(saved):
    turn = "Agent: Hello, Mr. Lee. How are you?"
    assert said(saved(turn), "text") == [("Hello, Mr. Lee.",), ("How are you?",)]
    assert said(saved(f"[00:03] {turn}"), "text", "start", "end") == [(turn[7:], 3, None)]


def test_anonymous_speakers_get_their_roles_from_their_words(saved):
    text = "Kim: I was charged twice\nDANA: Thanks for calling, how can I help you\nDana: So"
    assert said(saved(text), "voice", "speaker") == [("Kim", "customer"), *[("DANA", "agent")] * 2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_any_usual_encoding_gives_the_same_text(saved, encoding):
    assert said(saved("Agent: It’s £5 at the café", encoding=encoding)) == [
        ("agent", "It’s £5 at the café")
    ]


def test_teams_captions_name_a_voice_for_each_cue(saved):
    text = (
        "WEBVTT\n\nNOTE made for a test\n\nid/1-0\n00:01.000 --> 00:02.000 align:start\n"
        "<v Dana R>Fish &amp;\n<i>chips</i></v>\n\n"
        "id/1-1\n00:02.000 --> 00:03.500\n<v Dana R>today.</v>\n\n"
        "NOTE skip\n\n01:00:04.000 --> 01:00:05.000\n4821\n"
    )
    assert said(saved(text, ".vtt"), "voice", "text", "start", "end") == [
        ("Dana R", "Fish & chips today.", 1, 3.5),
        ("", "4821", 3604, 3605),
    ]


def test_a_name_in_subtitles_carries_forward(saved):
    cues = ["Agent: Hello.", "How are you?", "Customer: Fine.\nAgent: Good."]
    text = "".join(
        f"{n + 1}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n\n" for n, cue in enumerate(cues)
    )
    assert said(saved(text, ".srt")) == [
        ("agent", "Hello."),
        ("agent", "How are you?"),
        ("customer", "Fine."),
        ("agent", "Good."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        'speaker,start,end,text\nagent,0.5,1.25,"Hi, there"\ncustomer,62,63,Yes',
        "Calls\n\nRole;Start (s);End (s);Text\nAgent;0,5;1,25;Hi, there\n;;;\nCustomer;62;63;Yes",
        'Text,Speaker,Start (ms),End (ms)\n"Hi, there",Agent,500,"1,250"\nYes,Customer,62000,63000',
        "speaker\tstart\tend\ttext\nagent\t0:00.5\t0:01.25\tHi, there\ncustomer\t1:02\t1:03\tYes",
    ],
)
def test_a_table_of_utterances_is_read_however_it_was_saved(saved, text):
    assert said(saved(text, ".csv"), "speaker", "text", "start", "end") == [
        ("agent", "Hi, there", 0.5, 1.25),
        ("customer", "Yes", 62, 63),
    ]


def test_a_table_gives_each_chat_and_reports_the_one_with_a_bad_row(saved):
    path = saved(
        "Chat ID,Sender,Sent at,Message\n"
        "a,Customer,2026-01-02 09:14:05,Hello\n"
        "b,Customer,soon,Hello\n"
        "c,Agent,2026-01-02 10:00:01,Welcome\n"
        "a,Agent,2026-01-02 09:14:35,Hi\n",
        ".csv",
    )
    read = read_transcripts(path)
    assert [(t.id, t.started_at.hour) for t in read.records] == [("a", 9), ("c", 10)]
    assert [u.start for u in read.records[0].dialogue.utterances] == [0, 30]
    assert [problem.location for problem in read.problems] == ["row 3"]


@pytest.mark.parametrize(
    ("text", "suffix", "cause"),
    [
        ("", ".txt", "is empty"),
        ("just a note", ".txt", "is not a transcript"),
        ("Agent:\nCustomer:", ".txt", "holds no speech"),
        ("\x00\x01\x02\x03" * 50, ".txt", "is not a text file"),
        ('{"segments": [', ".json", "not valid JSON at line 1"),
        ("[" * 100_000, ".json", "is damaged"),
        ('{"recordingId": "7"}', ".json", "not a transcript in a known format"),
        ("hello", ".srt", "holds no captions"),
        ("WEBVTT\n\n00:01.000 --> soon\nHi", ".vtt", "times cannot be read"),
        ("a,b\n1,2", ".csv", 'no column named "Text"'),
        ("call,text\n1,Hi\n2,Hi", ".csv", "holds 2 conversations"),
        ("PK\x03\x04 and no more", ".xlsx", "is not a workbook"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_an_unusable_file_is_refused_with_its_cause(saved, text, suffix, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read_transcript(saved(text, suffix))


def test_a_file_past_the_limit_is_refused_unread(saved):
    path = saved("Agent: Hello")
    with path.open("r+b") as file:
        file.truncate(51 * 2**20)
    with pytest.raises(UnreadableFile, match="limit of 50 MB"):
        read_transcript(path)


def test_a_terminals_colours_do_not_hide_a_label(saved):
    text = "\x1b[32mAgent: Hello\x1b[0m\nCustomer: Hi" + " there" * 50
    assert said(saved(text))[0] == ("agent", "Hello")
