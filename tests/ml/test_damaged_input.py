"""Whatever a reader is given, it answers with a sound value or with the project's own error."""

import io
import json
import struct
import zipfile
from contextlib import suppress

import openpyxl
import pytest

from ml.errors import UnreadableFile
from ml.escalation.log_files import read_logs
from ml.filenames import PRESETS, BadPattern, mask_name, read_name
from ml.rubric.file import read_rubric, write_rubric
from ml.rubric.rows import rows_of, rule_of
from ml.rubric.rules import BadRule, parse_rule
from ml.speech.audio import probe, read_blocks
from ml.tables.call_records import read_call_records
from ml.tables.past_scores import read_past_scores
from ml.tables.people import read_people
from ml.tables.text import MAX_LINES
from ml.transcripts.read import read_inline_audio, read_transcripts
from tests.ml.escalation.test_log_files import FROM_A_SPREADSHEET, LINES
from tests.ml.fuzzing import (
    assert_sound,
    assert_sound_or_refused,
    by_chance,
    damaged_bytes,
    damaged_document,
    damaged_text,
)
from tests.ml.speech.sounds import tone, write_coded
from tests.ml.tables.test_readers import CLEAN
from tests.ml.transcripts.test_vendors import SAMPLES

TEXTS = {
    "stamped.txt": (read_transcripts, "[00:01.5 --> 00:02] Agent: Hello\nKim (1:05): Hi\n[3.5] So"),
    "clock.txt": (read_transcripts, "[2026-01-02 11:59:30 PM] Rep: Hi\n[12:00:35 AM] Caller: Hi"),
    "a.vtt": (read_transcripts, "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Dana>Hi &amp; bye</v>\n"),
    "a.srt": (read_transcripts, "1\n0:00:01,0 --> 0:00:02,0\nRep: Hi\n\n2\n0:03 --> 0:04\nand\n"),
    "timed.csv": (read_transcripts, "call,role,text,start,end\n1,agent,Hi,0:01,2\n1,user,Hi,3,4.5"),
    "chat.csv": (read_transcripts, "from,text,time\nA,Hi,3/25/26 9:00:01 PM\nB,Hi,1774472410"),
    "calls.csv": (read_call_records, CLEAN + "18,,7,25 March 2026 2.30 PM EST,out,+44 113 496,,x"),
    "people.csv": (read_people, "Name,E-mail,Roles,Ext\nDana,Dana <d@example.org>,agent/admin,7"),
    "scores.csv": (read_past_scores, "Id;Score;Out of;Date\n1;87,5 %;;25.03.2026\n2;35;40;46106"),
    "log.csv": (read_logs, FROM_A_SPREADSHEET),
    "log.jsonl": (read_logs, LINES),
}
DOCUMENTS = SAMPLES | {
    "whisper": {
        "language": "en",
        "segments": [
            {
                "text": " It's 12",
                "start": "0:01",
                "words": [{"word": " It's", "start": 1, "end": 2}, {"word": " 12", "start": 2}],
            }
        ],
    },
    "vcon chat": {
        "uuid": "1",
        "parties": [{"name": "Kim", "role": "customer"}],
        "dialog": [
            {"type": "text", "parties": [0], "encoding": "base64url", "body": "SGVsbG8"},
            {"type": "recording", "filename": "a.wav", "body": "UklGRg"},
        ],
    },
}
RULE = (
    'not (hello before good(hello) or count(hello) >= 2) and field("queue") != "A" or silence < 1'
)
RUBRIC = f"""\
key: small
title: "Small"
children:
  - key: opening
    title: Opening
    children:
      - {{key: greets, title: Greets, weight: 2.5, rule: '{RULE.partition(" or silence")[0]}'}}
      - {{key: kind, title: Kind, method: person, condition: {{criterion: greets}}}}
modules: [{{key: both, title: Both, steps: [hello, bye]}}]
terms: [{{key: time, phrases: [morning, evening]}}]
tags:
  - key: hello
    title: Hello
    quality: {{good: "Warm", bad: "Cold"}}
    position: {{edge: first, turns: 2}}
    phrases: |
      good {{time}} [to you] ... (sir|madam*)
  - {{key: bye, title: Bye, parent: hello, regexes: ["by+e"]}}
"""


def saved(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("name", TEXTS)
@by_chance
def test_damaged_text(tmp_path, name, chance):
    read, text = TEXTS[name]
    assert_sound_or_refused(read, saved(tmp_path, name, damaged_text(text, chance)))


@pytest.mark.parametrize("vendor", DOCUMENTS)
@by_chance
def test_damaged_json_transcripts(tmp_path, vendor, chance):
    path = saved(tmp_path, "a.json", json.dumps(damaged_document(DOCUMENTS[vendor], chance)))
    assert_sound_or_refused(read_transcripts, path)
    assert_sound_or_refused(read_inline_audio, path)


@by_chance
def test_damaged_json_logs(tmp_path, chance):
    line = json.dumps(damaged_document(json.loads(LINES), chance))
    assert_sound_or_refused(read_logs, saved(tmp_path, "a.jsonl", line))


@by_chance
def test_a_damaged_rubric_is_refused_or_can_be_written_and_read_again(chance):
    try:
        rubric = read_rubric(damaged_text(RUBRIC, chance))
    except UnreadableFile as error:
        assert_sound(error)
    else:
        assert_sound(rubric.model_dump())
        assert read_rubric(write_rubric(rubric)) == rubric


@by_chance
def test_a_damaged_rule_is_refused_or_survives_the_builder(chance):
    with suppress(BadRule):
        rebuilt = rule_of(rows_of(damaged_text(RULE, chance)))
        assert rule_of(rows_of(rebuilt)) == rebuilt


@by_chance
def test_damaged_file_names_and_patterns(chance):
    name = damaged_text("2026/out-07155501420-101-20260325-143000-1774449000.17-in.wav", chance)
    own = "{year}/{direction}-{phone}-{agent}-{date}-{time}-{call_id}"
    for pattern in (*PRESETS, own, damaged_text(own, chance) + "\udc80"):
        with suppress(BadPattern):
            facts = read_name(name, pattern)
            assert_sound(facts)
            assert not facts.phone or "[phone number]" in mask_name(name, facts)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.mp3", "libmp3lame"), ("a.m4a", "aac"), ("a.webm", "libopus")],
)
@by_chance
def test_damaged_audio(tmp_path, name, codec, chance):
    if not (whole := tmp_path / f"whole-{name}").exists():
        write_coded(whole, [tone(0.3, 440), tone(0.3, 300)], codec, 8000)

    def decoded(path):
        blocks = list(read_blocks([path]))
        assert {len(block) for block in blocks} in ({1}, {2})
        assert probe(path).duration >= 0
        return probe(path)

    damaged = damaged_bytes(whole.read_bytes(), chance)
    assert_sound_or_refused(decoded, saved(tmp_path, name, damaged))


def test_the_samples_are_read_when_whole(tmp_path):
    for name, (read, text) in TEXTS.items():
        assert not read(saved(tmp_path, name, text)).problems
    for document in DOCUMENTS.values():
        assert not read_transcripts(saved(tmp_path, "a.json", json.dumps(document))).problems
    assert len(read_rubric(RUBRIC).criteria) == 2
    assert parse_rule(RULE).word == "or"


@pytest.mark.parametrize(
    ("rate", "size", "cause"), [(100_000_007, 2000, "states a rate"), (48_000, 2, "holds no audio")]
)
def test_audio_with_an_absurd_rate_or_a_single_sample_is_refused(tmp_path, rate, size, cause):
    layout = struct.pack("<IHHIIHH", 16, 1, 1, rate, 2 * rate, 2, 16)
    data = b"RIFF\0\0\0\0WAVEfmt " + layout + b"data" + struct.pack("<I", size) + bytes(size)
    with pytest.raises(UnreadableFile, match=cause):
        list(read_blocks([saved(tmp_path, "a.wav", data)]))


def workbook_with(cell):
    plain, changed = io.BytesIO(), io.BytesIO()
    workbook = openpyxl.Workbook()
    workbook.active.append(["Call id"])
    workbook.save(plain)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            row = f"<row>{cell}</row></sheetData>".encode()
            target.writestr(name, source.read(name).replace(b"</sheetData>", row))
    return changed.getvalue()


@pytest.mark.skipif("sys.platform != 'linux'", reason="Only Linux enforces a limit on memory.")
def test_a_small_workbook_that_needs_gigabytes_is_refused(tmp_path):
    path = saved(tmp_path, "a.xlsx", workbook_with("<c r='CA999999'><v>1</v></c>"))
    with pytest.raises(UnreadableFile, match="too large"):
        read_call_records(path)


def test_a_workbooks_escaped_nul_is_dropped(tmp_path):
    cell = '<c r="A2" t="inlineStr"><is><t>a_x0000_b</t></is></c>'
    [record] = read_call_records(saved(tmp_path, "a.xlsx", workbook_with(cell))).records
    assert record.call_id == "ab"


def test_millions_of_short_lines_are_refused(tmp_path):
    with pytest.raises(UnreadableFile, match="limit of 2,000,000 lines"):
        read_logs(saved(tmp_path, "a.jsonl", "x\n" * (MAX_LINES + 1)))


def test_a_columns_name_is_cut_short(tmp_path):
    [record] = read_call_records(saved(tmp_path, "a.csv", f"Id,{'ab' * 500}\n1,x")).records
    assert record.fields == {"ab" * 100: "x"}


def chain_of_terms(count, phrase):
    terms = [{"key": "t0", "phrases": ["hello"]}]
    terms += [{"key": f"t{n + 1}", "phrases": [phrase.replace("#", str(n))]} for n in range(count)]
    return terms


def tag(key="a", **fields):
    return {"key": key, "title": "A", **fields}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"title": "a\0b"}, "stands for no character"),
        ({"terms": chain_of_terms(400, "{t#}")}, "nest at most 40 deep"),
        ({"terms": chain_of_terms(30, "{t#} () () {t#}")}, "over 4,000 words"),
        ({"terms": chain_of_terms(9, "{t#} {t#}"), "tags": [tag(phrases=["{t9}"] * 99)]}, "in all"),
        ({"tags": [tag(regexes=[r"\pL{200}"] * 500)]}, "too large together"),
        ({"tags": [tag(f"t{n}") for n in range(501)]}, "at most 500"),
        ({"tags": [tag(f"t{n}", parent=f"t{n + 1}") for n in range(30)]}, "nest at most 25"),
        ({"children": [tag(rule=f"field(a) > {'9' * 400}")]}, "a smaller number"),
    ],
)
def test_a_rubric_out_of_all_proportion_is_refused(fields, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read_rubric(json.dumps(tag(children=[tag(method="person")]) | fields))


@pytest.mark.parametrize("text", ['key: "\\UFFFFFFFF"', 'key: "\\U00110000"', "? [a]\n: b"])
def test_yaml_that_its_library_stumbles_over_is_refused(text):
    with pytest.raises(UnreadableFile, match=r"not text|invalid Unicode|should be a word"):
        read_rubric(text)
