from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from ml.filenames import PRESETS, BadPattern, check_pattern, mask_name, read_name

WHEN = datetime(2026, 1, 2, 9, 14, tzinfo=UTC)
PHONE, ID = "7155550142", "1767345240.12"
TAIL = f"20260102-091400-{ID}"


@pytest.mark.parametrize(
    ("pattern", "name", "call_id", "agent", "direction", "phone"),
    [
        ("freepbx", f"2026/01/02/out-{PHONE}-101-{TAIL}.WAV", ID, "101", "outbound", PHONE),
        ("freepbx", f"in-8005550100-{PHONE}-{TAIL}.wav", ID, "", "inbound", PHONE),
        ("freepbx", f"exten-101-{PHONE}-{TAIL}.gsm", ID, "101", "inbound", PHONE),
        ("freepbx", f"q-600-anonymous-{TAIL}.wav", ID, "", "inbound", ""),
        ("freepbx", f"force-{PHONE}-3201-{TAIL}.wav", ID, "3201", "outbound", PHONE),
        ("freepbx", f"force-3201-{PHONE}-{TAIL}.wav", ID, "3201", "inbound", PHONE),
        ("freepbx", f"out-%2B1{PHONE}-101-{TAIL}.wav", ID, "101", "outbound", f"+1{PHONE}"),
        ("vicidial", f"20260102-091400_6001_{PHONE}-all.wav", "", "6001", None, PHONE),
        ("vicidial", f"20260102-091400_SALES_6001_{PHONE}-all.wav", "", "6001", None, PHONE),
        ("vicidial", f"20260102-091400_{PHONE}_6001-all.wav", "", "6001", None, PHONE),
        ("amazon-connect", "ab-12_20260102T09%3A14_UTC.wav", "ab-12", "", None, ""),
        ("3cx", f"[Dana R]_101-{PHONE}_20260102091400(7).wav", "", "101", "outbound", PHONE),
        ("3cx", f"[]_{PHONE}-101_20260102091400(7).wav", "", "101", "inbound", PHONE),
        ("vicidial", f"S_20260102-091400_{PHONE}-all.mp3", "", "", None, PHONE),
        ("vicidial", f"20260102-091400_{PHONE}_SALES_6001-all.wav", "", "6001", None, PHONE),
        ("amazon-connect", "ab-12_20260102T09:14_UTC.wav", "ab-12", "", None, ""),
        (
            "aws-post-call-analytics",
            "A_GUID_001_AGENT_Al_DT_2026-01-02T09-14-00.wav",
            "001",
            "Al",
            None,
            "",
        ),
        (
            "{agent}/{day}.{month}.{year} {time} *_{direction}.wav",
            "x\\José\\2.1.26 0914 a_b_OUT.mp3",
            "",
            "José",
            "outbound",
            "",
        ),
        ("{epoch}_{call_id}", "1767345240_c7.wav", "c7", "", None, ""),
    ],
)
def test_a_name_gives_its_call(pattern, name, call_id, agent, direction, phone):
    facts = read_name(name, pattern)
    assert (facts.call_id, facts.agent, facts.direction) == (call_id, agent, direction)
    assert (facts.started_at, facts.phone, facts.half) == (WHEN, phone, None)


def test_the_name_in_3cxs_bracket_is_the_agents_only_if_the_agent_called():
    assert read_name(f"[Dana]_101-{PHONE}_20260102091400(7).wav", "3cx").agent_name == "Dana"
    assert read_name(f"[Sam]_{PHONE}-101_20260102091400(7).wav", "3cx").agent_name == ""


@pytest.mark.parametrize("pattern", ["amazon-connect", "freepbx", ""])
@pytest.mark.parametrize(
    "ending",
    [
        "20200204T21:14_UTC.wav",
        "analysis_2020-02-04T21:14:16Z.json",
        "analysis_redacted_2020-02-04T21_14_16Z.json",
        "call_recording_redacted_2020-02-04T21:14:16Z.wav",
    ],
)
def test_amazon_connects_files_belong_to_their_contact(pattern, ending):
    contact = "0b9c1d2e-1234-4234-8234-123456789012"
    assert read_name(f"2020/02/{contact}_{ending}", pattern).call_id == contact


def test_a_freepbx_name_gives_its_id_without_a_pattern():
    facts = read_name(f"out-{PHONE}-101-{TAIL}.wav")
    assert (facts.call_id, facts.matched, facts.agent) == (ID, False, "")


def test_a_withheld_number_is_noted():
    assert read_name(f"in-8005550100-anonymous-{TAIL}.wav", "freepbx").is_withheld
    assert not read_name(f"in-8005550100-{PHONE}-{TAIL}.wav", "freepbx").is_withheld


def test_an_escaped_number_is_masked_whole():
    assert mask_name("Call%20%2B1%20715%20555%200142.wav") == "Call [phone number].wav"


def test_a_time_is_in_the_sources_zone():
    facts = read_name("20260102-101400.wav", "{date}-{time}", zone=ZoneInfo("Europe/Berlin"))
    assert facts.started_at == WHEN


@pytest.mark.parametrize("name", ["notes.wav", f"out-{PHONE}-101-20261345-091400-{ID}.wav"])
def test_a_name_that_does_not_fit_gives_nothing(name):
    facts = read_name(name, "freepbx")
    assert (facts.matched, facts.started_at) == (False, None)


@pytest.mark.parametrize(
    ("pattern", "name", "parties", "speakers"),
    [
        ("", "call7_{}.wav", ("agent", "caller"), ("agent", "customer")),
        ("", "call7-{}.wav", ("in", "out"), ("unknown", "unknown")),
        ("freepbx", f"in-800-{PHONE}-{TAIL}-{{}}.wav", ("in", "out"), ("customer", "agent")),
        ("freepbx", f"out-{PHONE}-101-{TAIL}-{{}}.wav", ("in", "out"), ("agent", "customer")),
        ("{party}/{call_id}", "{}/7.wav", ("agent", "customer"), ("agent", "customer")),
    ],
)
def test_the_halves_of_a_call_share_a_key(pattern, name, parties, speakers):
    left, right = (read_name(name.format(party), pattern).half for party in parties)
    assert left.key == right.key
    assert (left.channel, right.channel, left.speaker, right.speaker) == (
        "left",
        "right",
        *speakers,
    )


@pytest.mark.parametrize("pattern", ["{agnet}", "{agent", "{time}_{agent}", "x" * 501])
def test_a_bad_pattern_is_refused(pattern):
    with pytest.raises(BadPattern):
        check_pattern(pattern)


def test_every_preset_compiles():
    assert not any(read_name("", preset).matched for preset in PRESETS)


def test_a_pattern_that_would_backtrack_for_ever_simply_does_not_match():
    assert not read_name("a" * 250 + ".wav", "*a" * 100 + "b").matched


@pytest.mark.parametrize(
    "name",
    [
        f"2026/01/02/out-<{PHONE}>-101-{TAIL}.wav",
        "Call <(715) 555-0142> 2026-01-02 09.14.00.m4a",
        "<+44 20 7946 0958>_02.01.2026.wav",
        "[Dana]_101-<02079460958>_20260102091400(12).wav",
        "<2012031234>.wav",
        "<06.12.20.26.78>.wav",
        "01cefd6f5c044a6f.wav",
        "12345678-1234-4234-8234-123456789012.wav",
    ],
)
def test_only_phone_numbers_leave_a_name(name):
    before, _, rest = name.partition("<")
    expected = f"{before}[phone number]{rest.partition('>')[2]}" if rest else name
    assert mask_name(name.replace("<", "").replace(">", "")) == expected
    assert mask_name(expected) == expected


def test_a_pattern_keeps_a_numeric_call_id_readable():
    name = f"88412093_{PHONE}.wav"
    assert mask_name(name, read_name(name, "{call_id}_{phone}")) == "88412093_[phone number].wav"
    assert mask_name(f"{PHONE}.wav", read_name(f"{PHONE}.wav", "twilio")) == "[phone number].wav"


def test_a_birth_date_in_a_name_is_masked_and_a_calls_date_is_not():
    assert "1984" not in mask_name("osei_12-03-1984_refill.wav")
    assert mask_name("osei_12-03-2026_refill.wav") == "osei_12-03-2026_refill.wav"


@pytest.mark.parametrize("mark", [" (1)", "(1)", " - Copy", " - Copy (2)", " copy 2"])
@pytest.mark.parametrize("pattern", ["freepbx", ""])
def test_a_copy_has_the_call_id_of_its_original(mark, pattern):
    name = f"out-{PHONE}-201-20260325-143000-1774463400.90{mark}.wav"
    assert read_name(name, pattern).call_id == "1774463400.90"
    assert read_name(f"Call{mark}.wav", "{call_id}").call_id == f"Call{mark}"
