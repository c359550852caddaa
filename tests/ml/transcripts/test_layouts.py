"""One short call, as many programs lay it out."""

import pytest

from ml.errors import UnreadableFile
from ml.transcripts.read import holds_table, read_transcripts

A, B, C = LINES = (
    "Thanks for calling, this is Dana. How can I help?",
    "I was charged twice this month.",
    "I am sorry about that. Let me check.",
)
CALL = list(zip(("agent", "customer", "agent"), LINES, strict=True))


def laid_out(turn, times, names=("Dana Reyes", "Sam Hale"), above="", below=""):
    said = zip((*names, names[0]), times, LINES, strict=True)
    return above + "".join(turn.format(name=n, time=t, text=x) for n, t, x in said) + below


SHORT, LONG = ("0:03", "0:09", "0:14"), ("00:00:03", "00:00:09", "00:00:14")
WORDED = [f"0 minutes {n} seconds" for n in (3, 9, 14)]
CUES = [f"00:00:{n:02}.000 --> 00:00:{n + 3:02}.000" for n in (3, 9, 14)]
OF_DAY = ("14:30:03", "14:30:09", "14:30:14")
TIMED = {
    "heading and bars": laid_out(
        "\n{time} | {name}\n{text}\n",
        SHORT,
        ("Dana", "Sam"),
        "Call with Hale Ltd\nRecorded on Mar 25, 2026 via Zoom, 3m\n\n"
        "Participants\nAcme\nDana Reyes, Support\nHale Ltd\nSam Hale\n\nTranscript\n",
    ),
    "times in words": laid_out("{name} {time}\n{text}\n", WORDED),
    "name below the times": laid_out(
        "{time}\n{name}\n{text}\n", [f"0:0:{n}.0 --> 0:0:{n + 2}.900" for n in (3, 9, 14)]
    ),
    "name, tab, time": laid_out("{name}:\t{time}\t{text}\n\n", LONG),
    "dial-in in brackets": laid_out(
        "{time}\n{name}: {text}\n\n", CUES, ("Dana Reyes", "(555) 014-2000"), "WEBVTT\n\n"
    ),
    "dial-in with stars": laid_out(
        "{time}\n{name}: {text}\n\n", CUES, ("Dana Reyes", "1555****000"), "WEBVTT\n\n"
    ),
    "tabs around the arrow": laid_out(
        "{time}\n{name}: {text}\n\n", [cue.replace(" ", "\t") for cue in CUES], above="WEBVTT\n\n"
    ),
    "keywords above, a credit below": laid_out(
        "{name}  {time}\n{text}\n\n",
        SHORT,
        above="Billing\nWed, Mar 25, 2026 2:30PM • 0:18\nSUMMARY KEYWORDS\ncharged, month\n\n",
        below="Transcribed by https://example.org\n",
    ),
    "copied from a page": "".join(
        f"{name[0]}{name.split()[1][0]}\n\n{name}\n{words}{time}\n{name} {words}\n{text}\n\n"
        for name, words, time, text in zip(
            ("Dana Reyes", "Sam Hale", "Dana Reyes"), WORDED, SHORT, LINES, strict=True
        )
    ),
    "fields above and below": laid_out(
        "[{time}] {name}: {text}\n",
        SHORT,
        ("Agent", "Customer"),
        "Call ID: 88\nAgent: Dana Reyes (201)\nOutcome: refund given in full\n=====\n",
        "\nSummary: The customer was charged twice.\nSentiment: negative\n",
    ),
    "name above the time": laid_out("{name}\n{time}\n{text}\n", SHORT),
    "time, dash, name": laid_out("{time} - {name}\n  {text}\n", SHORT, ("Dana", "Sam (Mobile)")),
    "name, dot, time": laid_out("{name} · {time}\n{text}\n", SHORT, ("Reyes, Dana", "Hale, Sam")),
    "time after the words": laid_out("{name}: {text} [{time}]\n", SHORT),
    "bars": laid_out("{time} | {name} | {text}\n", LONG),
    "time code": laid_out("{time}:12\t{name}\t{text}\n", LONG),
    "seconds": laid_out("( {time} ) {name}: {text}\n", ("3s", "9s", "14s")),
    "no mark after the voice": laid_out(
        "{time}.00 - {time}.90 {name} {text}\n", (3, 9, 14), ("SPEAKER_00", "SPEAKER_01")
    ),
    "name in the cue's id": laid_out(
        '7 "{name}" (12)\n{time}\n{text}\n\n', CUES, above="WEBVTT\n\n"
    ),
    "a device's name": laid_out("{time}\n{name}: {text}\n\n", CUES, ("Dana | Acme", "sam's phone")),
    "name in parentheses": laid_out("1\n{time}\n({name})\xa0{text}\n\n", CUES),
    "name in parentheses, alone": laid_out("1\n{time}\n({name})\n{text}\n\n", CUES),
    "a linked time": laid_out("{name} ([{time}](https://example.org/?t=1)):\n{text}\n\n", SHORT),
    "a comma between the times": laid_out(
        "0:{time}.000,0:{time}.900\n>> {name}: {text}\n\n", ("00:03", "00:09", "00:14")
    ),
    "aligned with spaces": laid_out("{time}  {name:<14}{text}\n", SHORT),
    "saved with commas": laid_out('{name}:,{time},"{text}"\n,,\n', LONG),
    "saved with commas, unquoted": laid_out("{name},{time},{text}\n", LONG),
    "saved with commas and spaces": laid_out("{name}:, {time}, {text}\n", LONG),
    "saved with semicolons": laid_out("{name}:;{time};{text}\n", LONG),
    "saved with quotes": laid_out('"{name}:"\t"{time}"\t"{text}"\n', LONG),
    "whole lines in quotes": laid_out('"[{time}] {name}: {text}"\n', SHORT),
    "a long heading": laid_out(
        "[{time}] {name}: {text}\n",
        SHORT,
        above="Call ID: 88\nDate: today\nQueue: Billing\nLanguage: en\nDirection: In\n\n",
    ),
}
OF_THE_DAY = {
    "name in brackets": laid_out("[{name}] {time}\n{text}\n\n", OF_DAY),
    "time below the words": laid_out("{name}: {text}\n{time}\n", OF_DAY),
    "said at": laid_out("{name} said at {time}:\n{text}\n", OF_DAY),
    "date and zone": laid_out("{name} (Wed, 3/25/2026, {time} Europe/London)\n{text}\n", OF_DAY),
    "a chat's notices": laid_out(
        "({time}) {name}: {text}\n", OF_DAY, below="(14:31:00) *** Sam Hale left the chat ***"
    ),
}
UNTIMED = {
    "a script": laid_out("{name}\n{text}\n\n", SHORT, ("DANA", "SAM")),
    "a hidden number": laid_out("{name}: {text}\n", SHORT, ("Maria de la Cruz", "***-***-2000")),
    "roles in the heading": laid_out(
        "{name}: {text}\n",
        SHORT,
        ("Agent", "Customer"),
        "Agent: Dana\nDate: 25 March\nSite: Leeds\n\n",
    ),
    "a time in the title": laid_out(
        "{name}: {text}\n", SHORT, above="Billing (2026-03-25 14:30 GMT) - Transcript\nAttendees\n"
    ),
}


@pytest.fixture
def saved(tmp_path):
    def save(text, suffix=".txt"):
        path = tmp_path / f"call{suffix}"
        path.write_text(text)
        return path

    return save


@pytest.fixture
def read(saved):
    def read(text, suffix=".txt"):
        found = read_transcripts(saved(text, suffix))
        assert not found.problems
        return found.records[0].dialogue.utterances, found.doubts

    return read


@pytest.mark.parametrize("layout", TIMED | OF_THE_DAY)
def test_a_timed_layout_gives_three_turns(read, layout):
    utterances, doubts = read((TIMED | OF_THE_DAY)[layout])
    assert [(u.speaker, u.text) for u in utterances] == CALL
    assert [u.start for u in utterances] == ([3, 9, 14] if layout in TIMED else [0, 6, 11])
    assert not doubts


@pytest.mark.parametrize("layout", UNTIMED)
def test_an_untimed_layout_gives_the_same_words_to_each_side(read, layout):
    utterances, doubts = read(UNTIMED[layout])
    assert [u.speaker for u in utterances] == ["agent", "agent", "customer", "agent", "agent"]
    assert " ".join(u.text for u in utterances) == " ".join(LINES)
    assert not doubts


def test_teams_leaves_the_zeros_off_the_front_of_its_milliseconds(read):
    utterances, _ = read(f"0:0:3.120 --> 0:0:7.450\n{A}\n0:0:9.0 --> 0:0:12.30\n{B}\n")
    assert [(u.start, u.end) for u in utterances] == [(3.12, 7.45), (9, 12.03)]


@pytest.mark.parametrize(
    "answer", ["10:30", "5 minutes", "10:30 Tuesday", "Yes", "Sam Hale", "Call ended", "👍", "..."]
)
@pytest.mark.parametrize("turn", ["{name}: {text}\n", "{name}:\n{text}\n", "{name}\n{text}\n\n"])
def test_an_answer_that_looks_like_part_of_the_layout_stays_speech(read, turn, answer):
    said = [("Agent", "Tell me when."), ("Customer", answer), ("Agent", "That is booked.")]
    utterances, _ = read("".join(turn.format(name=name, text=text) for name, text in said))
    assert [(u.voice, u.text, u.start) for u in utterances] == [(*pair, None) for pair in said]


@pytest.mark.parametrize(
    ("text", "voices"),
    [
        ("Date: today\nAgent: Acme Support\nCustomer: It broke.", ["Agent", "Customer"]),
        ("Agent: So:\n1. Refund: we repay\nMonday: 9 to 5\nCustomer: Fine.", ["Agent", "Customer"]),
        ("Agent: Ask.\nCustomer: Here\nSecurity Phrase: Bluebird", ["Agent", "Customer"]),
        ("Agent: Hi,Dana here,go on\nCustomer: I paid 1,200,twice", ["Agent", "Customer"]),
        ("Al\tFrom?\nJo\t10:30\nAl\tTo?\nJo\t11:30\nAl\tDone.", ["Al", "Jo", "Al", "Jo", "Al"]),
        ("Al 0:03\nHi.\nJo 59:09\nHi.\nAl 59:30\nSo.\nKim 1:00:09\nHi.", ["Al", "Jo", "Al", "Kim"]),
        ("0:01.0 --> 0:02.0\nWell\nthanks\n\n0:03.0 --> 0:04.0\nSo\nit broke", ["", ""]),
    ],
)
def test_only_speakers_open_turns_and_none_is_lost(read, text, voices):
    assert [u.voice for u in read(text)[0]] == voices


@pytest.mark.parametrize(
    "said", ["I've started recording.", "My wife left the call.", "Order date: 5 March"]
)
def test_speech_that_resembles_a_notice_or_a_footer_is_kept(read, said):
    utterances, _ = read(f"Dana 0:03\n{A}\n\nSam 0:09\n{B}\n\nDana 0:14\n{C}\n\n{said}")
    assert utterances[-1].text == f"{C} {said}"


def test_a_transferred_call_has_a_menu_two_agents_and_a_customer(read):
    utterances, doubts = read(
        "IVR: Thank you for calling. Press one for billing.\n"
        "Dana: Hello, this is Dana, how can I help you?\n"
        "Sam: I was charged twice and I want my money back.\n"
        "Dana: Let me transfer you to billing, please hold.\n"
        "Kim: Hello, this is Kim in billing. How can I help you today? I'm sorry for the wait.\n"
        "Sam: I was charged twice.\n"
        "Kim: I have refunded it. Is there anything else I can help you with?"
    )
    roles = {(u.voice, u.speaker) for u in utterances}
    assert roles == {("IVR", "other"), ("Dana", "agent"), ("Kim", "agent"), ("Sam", "customer")}
    assert not doubts


def test_text_in_another_language_is_known_as_such(saved):
    path = saved(
        "Agente: Buenos días, gracias por llamar. ¿En qué puedo ayudarle esta mañana?\n"
        "Cliente: Me han cobrado dos veces la factura de este mes y quiero que me devuelvan el"
        " dinero cuanto antes, porque ya he llamado tres veces y nadie me ha dado una solución."
    )
    assert read_transcripts(path, language="en").records[0].dialogue.language == "es"


def test_a_heading_gives_roles_and_is_not_speech(read):
    utterances, _ = read("Agent: Kim Lee\nCustomer: Sam Hale\n\nSam: Well.\nKim: Well?\nSam: So.")
    assert [u.speaker for u in utterances] == ["customer", "agent", "customer"]


def test_a_cue_without_a_name_is_nobodys_where_all_others_have_one(read):
    texts = [f"Dana: {A}", f"Dana: {C}", "You people are idiots.", f"Sam: {B}", f"Sam: {B}"]
    cues = (f"00:0{n}.000 --> 00:0{n}.500\n{text}\n\n" for n, text in enumerate(texts))
    utterances, doubts = read("WEBVTT\n\n" + "".join(cues), ".vtt")
    assert utterances[2].speaker == "unknown"
    assert doubts == ("Some of its lines have no speaker.",)


@pytest.mark.parametrize(
    ("text", "suffix", "doubt"),
    [
        ("\n".join(LINES), ".txt", "does not show who speaks"),
        (
            "Customer: Thanks for calling. How can I help?\nAgent: I was charged twice.",
            ".txt",
            "may be the wrong way round",
        ),
        ("Kim: Lovely weather.\nSam: It is.", ".txt", "whether one of its voices is the agent's"),
        (f"[09:14] Agent: {A}\n[09:15] Customer: {B}", ".txt", "times of day without seconds"),
        (f"[0:03] Agent: {A}\nCustomer: {B}", ".txt", "Only some of its turns have a time"),
        (f"role,start,end,text\nagent,0,24000000,{B}", ".csv", "neither seconds nor milliseconds"),
        (
            "Ref,Role,Text\n7,agent,Hi\n7,user,Hi\n8,agent,Hi\n8,user,Hi",
            ".csv",
            '"Ref" tells',
        ),
    ],
)
def test_what_is_unclear_is_said(read, text, suffix, doubt):
    (said,) = read(text, suffix)[1]
    assert doubt in said


@pytest.mark.parametrize("second", [1, 1000])
def test_bare_numbers_are_seconds_or_milliseconds_by_the_pace_of_speech(read, second):
    rows = f"0\t{4 * second}\t{A}\n{4 * second}\t{7.5 * second:g}\t{B}\n"
    utterances, _ = read(f"start\tend\ttext\n{rows}", ".tsv")
    assert [(u.start, u.end) for u in utterances] == [(0, 4), (4, 7.5)]


def test_a_turns_duration_gives_its_end(read):
    utterances, _ = read(f"Role;Offset;Duration;Text\nagent;3,0;4,5;{A}\ncustomer;9;3;{B}", ".csv")
    assert [(u.start, u.end) for u in utterances] == [(3, 7.5), (9, 12)]


def test_a_bare_duration_need_not_be_in_seconds(read):
    utterances, _ = read(
        f"Role;Start;Duration;Text\nagent;0:03;4500;{A}\nuser;0:09;3000;{B}", ".csv"
    )
    assert [(u.start, u.end) for u in utterances] == [(3, 7.5), (9, 12)]


def test_full_width_letters_spell_the_same_speaker(read):
    utterances, _ = read("Speaker,Text\nＡｇｅｎｔ,Hello there.\nCustomer,Hi.\nAgent,So.", ".csv")
    assert [(u.voice, u.speaker) for u in utterances[::2]] == [("Agent", "agent")] * 2


EXPORT = [
    ("call_date", "user", "phone_number", "security_phrase", "comments", "recording_filename"),
    ("2026-03-25 09:00:00", "6001", "5550142000", "bluebird", "call later", "20260325-090000"),
]


@pytest.mark.parametrize("mark", ["\t", ",", ", ", ";", "|", " | ", "    "])
@pytest.mark.parametrize("title", ["", "Export of 25 March\n\n"])
def test_a_table_named_txt_is_never_a_transcript(saved, mark, title):
    path = saved(title + "\n".join(mark.join(row) for row in EXPORT))
    assert holds_table(path)
    with pytest.raises(UnreadableFile, match='no column named "Text"'):
        read_transcripts(path)


@pytest.mark.parametrize(
    "text",
    [
        "\t".join(EXPORT[1]),
        "Kunde\tKennwort\tNotiz\nHale\tbluebird\truft wieder an",
        "5550142000\tbluebird\n5550142001\trobin",
        "Sam Hale\tblue bird\nAna Diaz\tred robin\nAl Ng\toak tree",
        " lead | phrase   | state\n------+----------+------\n 1001 | bluebird | NI\n(1 row)",
        "+------+----------+\n| user | pass     |\n+------+----------+\n| 6001 | bluebird |",
        "Export\n\nACCOUNT   HOLDER     MEMORABLE WORD\n100234    Sam Hale   bluebird",
        "lead, holder, phrase\n1, Sam Hale, bluebird\n2, Ana Diaz, robin",
        "n\tpass_phrase\n1\tblue bird\n2\tred robin",
        "login pass level\n6001 bluebird 1\n6002 robin 8",
        "6001:bluebird:Dana Reyes\n6002:robin:Kim Lee\n6003:oak:Al Ng",
        "│ 1001 │ Sam │ bluebird │\n│ 1002 │ Ana │ robin │",
        "lead~holder~phrase\n1001~Sam Hale~bluebird",
        "Account,Name,Word\n1001,Sam,bluebird\n1002,Ana,robin",
        "*** 1. row ***\nlead: 1001\nuser: 6001\nphrase: bluebird\n"
        "*** 2. row ***\nlead: 1002\nuser: 6002\nphrase: robin",
        "[6001]\ntype=friend\nsecret=bluebird\ncallerid=Dana Reyes",
        "<row>\n<id>1</id>\n<holder>Sam Hale</holder>\n<word>bluebird</word>\n</row>",
    ],
)
def test_a_table_needs_no_known_header(saved, text):
    path = saved(text)
    assert holds_table(path)
    with pytest.raises(UnreadableFile, match='no column named "Text"'):
        read_transcripts(path)


@pytest.mark.parametrize(
    "text",
    [
        "Date: today\nDana: hello how can i help\nSam: my card is lost",
        "Dana 00:00:03 hello there\nSam 00:00:09 my card is lost\nDana 00:00:14 i see",
        "Dana:\tHi\nSam:\tYes\nDana:\tOk",
        "Dana\tHi\nSam\tYes\nDana\tOk then",
        "Dana: Hello.\nSam: Hi.\nKim: Go on.\nDana: Well.\nSam: Yes.\nKim: Bye.",
        "Hello.  This is Dana.  Go on.\nHi.  My card is lost.  Help me.",
    ],
)
def test_a_short_call_is_not_a_table(saved, text):
    assert not holds_table(saved(text))


def test_a_table_of_utterances_may_be_named_txt(read):
    utterances, _ = read(laid_out("{name}\t{time}\t{text}\n", SHORT, above="Speaker\tTime\tText\n"))
    assert [(u.speaker, u.text) for u in utterances] == CALL


@pytest.mark.parametrize(
    ("text", "suffix", "advice"),
    [
        ("Agent: " + "Yes. " * 20_001, ".txt", "Split it into its calls"),
        ("Agent: " + "word " * 121_000, ".txt", "Split it into its calls"),
        (
            "Ref,Speaker,Text\n" + "".join(f"{n // 20},Agent,Hi you\n" for n in range(20_001)),
            ".csv",
            'Which column is the id of each call\\? It may be "Ref"',
        ),
    ],
    ids=["sentences", "characters", "table"],
)
def test_more_than_one_call_can_hold_is_refused(saved, text, suffix, advice):
    with pytest.raises(UnreadableFile, match=f"20,000 turns .* 600,000 characters. {advice}"):
        read_transcripts(saved(text, suffix))
