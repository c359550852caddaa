from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from ml.errors import UnreadableFile
from ml.tables.call_records import read_call_records

PHONE, CENTRE = "+15550142000", "+15550149999"
NEW_YORK = ZoneInfo("America/New_York")
WHEN = datetime(2026, 3, 25, 14, 30, tzinfo=UTC)


@pytest.fixture
def read(tmp_path):
    def read(*lines, zone=NEW_YORK):
        path = tmp_path / "calls.csv"
        path.write_text("\n".join(lines))
        return read_call_records(path, zone=zone)

    return read


def master(src, dst, channel, dstchannel, *ids, app="Dial", outcome="ANSWERED", second=0):
    cells = ["", src, dst, "from-internal", "", channel, dstchannel, app, ""]
    cells += [f"2026-03-25 10:30:{second:02}", "", "", "60", "50", outcome, "DOCUMENTATION"]
    cells += [ids[0], "", "", ids[1], "1"] if ids else []
    return ",".join(f'"{cell}"' for cell in cells)


@pytest.mark.parametrize(
    ("header", "row", "agent", "direction", "phone"),
    [
        ("Call ID,From,To,Direction", f'{PHONE},"Reyes, Dana (201)",Inbound', "201", "in", PHONE),
        ("Call ID,From,To,Direction", f"Dana (201),Sam ({PHONE}),Outbound", "201", "out", PHONE),
        ("Call ID,From,To,Direction", f"{PHONE},Dana (201),Inbound Queue", "201", "in", PHONE),
        ("Call ID,Caller,Destination", f"Ext.201 Dana,{PHONE}", "201", "out", PHONE),
        ("Call ID,Caller,Destination", f"{PHONE},201 - Dana", "201", "in", PHONE),
        ("Call ID,From,To", f"sip:{PHONE}@203.0.113.9,<sip:201@pbx.example>", "201", "in", PHONE),
        ("Call ID,From,To,Direction", f"Dana Reyes,{PHONE},outgoing", "Dana Reyes", "out", PHONE),
        ("Sid,From,To,Direction", f"{PHONE},{CENTRE},Incoming", "", "in", PHONE),
        ("Sid,From,To,Direction", f"client:dana,{PHONE},Outgoing Dial", "dana", "out", PHONE),
        ("Sid,From,To,Direction", f"{CENTRE},{PHONE},trunking-terminating", "", "out", PHONE),
        ("Call ID,From,To,Direction", f"{CENTRE},{PHONE},ORIGINATING", "", "out", PHONE),
        ("Call ID,From,To", "Sam - (555) 014-2000,Dana - Ext. 201", "201", "in", "(555) 014-2000"),
        ("Call ID,From,To,Status", f"{PHONE},Support (800),Waiting", "", "in", PHONE),
        ("Call ID,Agent,Call Type", "[None],Inbound", "", "in", ""),
        ("call_sid,direction,answered_by", "outbound-api,human", "", "out", ""),
        ("call_sid,direction,answered_by", "outbound-api,machine_start", "", "out", ""),
        ("Call id,Direction,Answered by", "In,Dana", "Dana", "in", ""),
        (
            "Call ID,UPN,Call Type,Callee Number,Caller Number",
            f"dana@example.org,user_out,{PHONE},{CENTRE}",
            *("dana@example.org", "out", PHONE),
        ),
        (
            "Call ID,Call Type,Callee Number,Caller Number",
            f"ByotIn,{CENTRE},{PHONE}",
            "",
            "in",
            PHONE,
        ),
        ("Conversation ID,Users,Direction", "Dana Reyes,Inbound", "Dana Reyes", "in", ""),
        ("Conversation ID,Direction,Users - Interacted", "Inbound,Kim; Dana", "Dana", "in", ""),
        ("Contact ID,Agent,Initiation method", "dreyes,EXTERNAL_OUTBOUND", "dreyes", "out", ""),
        ("Contact ID,Agent,Initiation method", "dreyes,Queue transfer", "dreyes", None, ""),
    ],
)
def test_phone_systems_name_the_parties_in_their_own_ways(
    read, header, row, agent, direction, phone
):
    found = read(header, f"a1,{row}")
    (call,) = found.records
    expected = ("a1", agent, direction and f"{direction}bound", phone)
    assert (call.call_id, call.agent, call.direction, call.phone) == expected
    assert not found.doubts


def test_an_extension_or_number_is_read_as_a_spreadsheet_shows_it(read):
    (call,) = read("Call id,Agent,Phone", 'a1,６００１,"5,550,142,000"').records
    assert (call.agent, call.phone) == ("6001", "5550142000")


def test_an_unknown_direction_is_a_doubt_and_loses_no_row(read):
    found = read("Call id,Agent,Direction,From,To", f"a1,Dana,sideways,{PHONE},{CENTRE}")
    assert [(call.agent, call.direction) for call in found.records] == [("Dana", None)]
    assert '"sideways" is not a direction' in found.doubts[0]
    assert "such as row 2, do not show who called whom" in found.doubts[1]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Start time (UTC)", "2026-03-25 14:30:00"),
        ("start_time_utc", "2026-03-25 14:30:00"),
        ("Date/Time [GMT+05:30]", "2026-03-25 20:00"),
        ("Date,Time (Europe/Paris)", "25.03.2026,15:30"),
        ("Start time (ET)", "2026-03-25 10:30"),
        ("Start time (local)", "2026-03-25 10:30"),
        ("Start time (UTC)", "2026-03-25T15:30+01:00"),
        ("Start time,Time zone", "2026-03-25 07:30,America/Los_Angeles"),
        ("StartTime", "07:30:00 PDT 2026-03-25"),
        ("StartTime", "01:30:00 AEDT 2026-03-26"),
        ("StartTime", "08:30:00 CST 2026-03-25"),
    ],
)
def test_a_zone_that_the_table_states_overrules_the_sources(read, header, cells):
    assert read(f"Call id,{header}", f"a1,{cells}").records[0].started_at == WHEN


def test_a_zone_that_could_be_several_is_never_guessed(read):
    found = read("Call id,Start", "a1,08:30:00 CST 2026-03-25", zone=ZoneInfo("Europe/Paris"))
    assert "unclear time zone" in str(found.problems[0])
    with pytest.raises(UnreadableFile, match="unclear time zone in the column"):
        read("Call id,Start (IST)", "a1,2026-03-25 20:00")


@pytest.mark.parametrize("outcome", ["CANCEL", "NO ANSWER", "BUSY"])
def test_a_phone_that_only_rang_is_not_the_agents(read, outcome):
    ids = ("1774449000.1", "1774449000.1")
    answered = master(PHONE, "600", "SIP/trunk-1", "PJSIP/201-2", *ids)
    rang = master(PHONE, "600", "SIP/trunk-1", "PJSIP/202-3", *ids, outcome=outcome, second=5)
    assert [call.agent for call in read(rang, answered).records] == ["201"]
    assert [call.agent for call in read(rang).records] == [""]


def test_every_linked_record_is_on_the_agent_who_answered_and_never_on_the_queue(read):
    first = "1774449000.1"
    local = "Local/{}@from-queue-01;2"
    found = read(
        master(PHONE, "600", "SIP/trunk-1", "", first, first, app="Queue"),
        master("600", "202", local.format(202), "", "1774449001.2", first, outcome="NO ANSWER"),
        master("600", "201", local.format(201), "PJSIP/201-4", "1774449002.3", first),
    )
    assert len(found.records) == 3
    facts = {(c.linked_id, c.agent, c.direction, c.phone) for c in found.records}
    assert facts == {(first, "201", "inbound", PHONE)}


def test_without_unique_ids_a_call_is_known_by_its_time_and_number(read):
    found = read(
        master(PHONE, "600", "SIP/trunk-1", "PJSIP/202-2", outcome="NO ANSWER"),
        master(PHONE, "600", "SIP/trunk-1", "PJSIP/201-3", second=9),
        master("201", "202", "PJSIP/201-4", "PJSIP/202-5"),
    )
    assert [(c.call_id, c.agent, c.started_at, c.phone) for c in found.records] == [
        ("", "201", WHEN, PHONE)
    ]
    assert "loguniqueid=yes" in str(found.problems[0])


@pytest.mark.parametrize(
    ("cell", "agent"),
    [
        *[(cell, "6001") for cell in ("6.001", "6,001", "6 001", "6'001", "Ext. 6001")],
        *[(cell, "6001") for cell in ("6001 - Dana Reyes", "Reyes, Dana (6001)", "Dana<6001>")],
        *[(cell, cell) for cell in ("x201", "42-dana", "Dana Reyes (2)", "Agent 12", "1.2")],
    ],
)
def test_an_agents_extension_is_read_however_it_is_written(read, cell, agent):
    assert read("Call id\tAgent", f"a1\t{cell}").records[0].agent == agent


def test_a_local_call_to_an_outside_number_is_not_internal(read):
    found = read("Call id,From,To,Type", f"a1,{PHONE},201,Local", "a2,201,202,Local")
    facts = [(call.direction, call.phone) for call in found.records]
    assert facts == [("inbound", PHONE), ("internal", "")]


@pytest.mark.parametrize(
    ("zones", "doubt"),
    [(["Pacific Time"], "not a time zone that CallQA knows"), (["PST", "UTC"], "customer's zone")],
)
def test_an_unclear_column_of_zones_is_said(read, zones, doubt):
    rows = (f"a{n},2026-03-25 14:30,{zone}" for n, zone in enumerate(zones))
    (said,) = read("Call id,Start,Time zone", *rows).doubts
    assert doubt in said


def test_ciscos_columns_are_known(read):
    (call,) = read(
        "globalCallID_callId,dateTimeOrigination,callingPartyNumber,finalCalledPartyNumber",
        f"71,{WHEN.timestamp():.0f},{PHONE},201",
    ).records
    assert (call.call_id, call.started_at, call.agent, call.phone) == ("71", WHEN, "201", PHONE)
