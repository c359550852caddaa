import random
from dataclasses import replace
from datetime import UTC, datetime

import openpyxl
import pytest

from benchmarks.support.oversized import shared_string
from ml.errors import UnreadableFile
from ml.tables.call_records import CallRecord, read_call_records
from ml.tables.json_lines import json_lines, parse_json
from ml.tables.past_scores import read_past_scores
from ml.tables.people import Person, read_people
from ml.tables.rows import opening_once

WHEN = datetime(2026, 3, 25, 14, 30, tzinfo=UTC)
RECORD = CallRecord(
    0, "17", "a.wav", "José", WHEN, "inbound", "0715550142", "Köln", {"Queue": "A, B"}
)
CLEAN = (
    "call_id,file_name,agent,started_at,direction,phone,site,Queue\n"
    '17,a.wav,José,2026-03-25 14:30,inbound,0715550142,Köln,"A, B"\n'
)


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN + CLEAN,
        CLEAN.replace("17,", "17.0,") + "Total,1\n",
        "Calls, March\n\nUNIQUE ID;Recording;Agent Name;Date;Time;Direction;Phone;Office;Queue\n"
        ";;;\n 17 ;C:\\calls\\a.wav;José;25.03.2026;14:30;Incoming;0715550142;Köln;A, B\n",
        "sep=\t\nId\tFile\tUser\tStart time\tIn/out\tFrom\tSite\tQueue\n"
        "17\ta.wav\tJosé\t3/25/2026 2:30 PM\tIN\t0715550142\tKöln\tA, B",
    ],
)
def test_a_file_as_people_save_it_gives_what_a_clean_one_does(saved, text, encoding):
    read = read_call_records(saved(text, encoding))
    assert [replace(record, row=0) for record in read.records] == [RECORD]
    assert not read.problems


def test_a_workbook_is_read_from_the_sheet_that_holds_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported for the quality team"])
    sheet = book.create_sheet()
    cells = [17, "a.wav", "José", WHEN.replace(tzinfo=None), "in", "0715550142", "Köln", "A, B"]
    for row in ([], ["March"], CLEAN.splitlines()[0].split(","), cells):
        sheet.append(row)
    book.save(tmp_path / "calls.xlsx")
    assert read_call_records(tmp_path / "calls.xlsx").records == (replace(RECORD, row=4),)


def test_a_workbook_with_a_stray_cell_far_away_is_refused_before_it_fills_the_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD5000"] = "Call id", "x"
    book.save(tmp_path / "calls.xlsx")
    with pytest.raises(UnreadableFile, match="reaches to XFD5000"):
        read_call_records(tmp_path / "calls.xlsx")


def test_a_damaged_workbook_is_read_or_refused_and_never_crashes(tmp_path):
    book, path, chance = openpyxl.Workbook(), tmp_path / "calls.xlsx", random.Random(0)
    book.active.append(["Call id"])
    book.save(path)
    whole, refused = path.read_bytes(), 0
    for _ in range(25):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] = chance.randrange(256)
        path.write_bytes(damaged)
        try:
            assert read_call_records(path).records == ()
        except UnreadableFile:
            refused += 1
    assert refused


def test_asterisks_master_file_needs_no_header_and_its_legs_make_one_call(saved):
    leg = (
        '"","7155550142","600","queues","""Kim"" <7155550142>","SIP/trunk-01","PJSIP/{}-0a",'
        '"Queue","","2026-03-25 14:30:{}","","2026-03-25 14:35:00",300,280,"{}",'
        '"DOCUMENTATION","1774449000.7",""\n'
    )
    legs = [(101, "00", "NO ANSWER"), (102, "10", "ANSWERED"), (103, "10", "NO ANSWER")]
    (call,) = read_call_records(saved("".join(leg.format(*parts) for parts in legs))).records
    assert (call.call_id, call.agent, call.started_at) == ("1774449000.7", "102", WHEN)
    assert (call.direction, call.phone) == ("inbound", "7155550142")
    assert "0142" not in str(call.fields)


def test_a_mapping_names_columns_or_numbers_them(saved):
    (named,) = read_call_records(
        saved("Id,Ref,Wer\n1,17,Ana"), columns={"call_id": "ref", "agent": "Wer"}
    ).records
    (numbered,) = read_call_records(
        saved("1,17,Ana"), columns={"call_id": "2", "agent": "3"}
    ).records
    assert (named.call_id, named.agent) == (numbered.call_id, numbered.agent) == ("17", "Ana")
    with pytest.raises(UnreadableFile, match='no column "Ref"'):
        read_call_records(saved("Id\n1"), columns={"call_id": "Ref"})


def test_bad_rows_are_reported_and_the_others_kept(saved):
    rows = [
        "1,03/04/2026",
        '"2,2026-01-02',
        "1.77E+09,",
        "4,2026-01-02,x",
        "5,4111222233334444",
        "6,",
    ]
    read = read_call_records(saved("\n".join(["Call id,Date", *rows])))
    assert [record.call_id for record in read.records] == ["2", "6"]
    assert [problem.location for problem in read.problems] == ["row 2", "row 4", "row 5", "row 6"]
    messages = [problem.naming("calls.csv") for problem in read.problems]
    assert messages[0].startswith('calls.csv, row 2: "03/04/2026" could be 3 April or 4 March.')
    assert "4111" not in messages[3]


def test_people_come_with_their_roles_and_teams(saved):
    read = read_people(
        saved(
            "First name,Surname,E-Mail,Team,Role,Extension,Teams supervised\n"
            'Dana,Reyes,Dana@Example.org,Billing,Agent / Supervisor,0101,"Billing; Sales"\n'
            "Kim,Osei,kim at example,,,,\n"
        )
    )
    roles, teams = ("agent", "supervisor"), ("Billing", "Sales")
    assert read.records == (
        Person(2, "Dana Reyes", "dana@example.org", "Billing", roles, "0101", teams),
    )
    assert [problem.location for problem in read.problems] == ["row 3"]


@pytest.mark.parametrize(
    "text",
    [
        "Call id,Score\n1,87.5",
        "Call id;QA score (%)\n1;87,5 %",
        "Call id,Score\n1,0.875",
        "Call id,Score\n1,35/40",
        "Call id,Points,Max points\n1,7,8",
        "Call id,Score (out of 8)\n1,7",
    ],
)
def test_past_scores_become_percentages(saved, text):
    assert [past.score for past in read_past_scores(saved(text)).records] == [87.5]


def test_a_score_off_the_scale_is_reported_and_an_unclear_scale_refused(saved):
    read = read_past_scores(saved("Call id,Score\n1,80\n2,130\n3,n/a\n4,"))
    assert [problem.location for problem in read.problems] == ["row 3", "row 4", "row 5"]
    with pytest.raises(UnreadableFile, match="scale is unclear"):
        read_past_scores(saved("Call id,Score\n1,4\n2,5"))


def test_a_workbook_whose_rows_share_a_long_text_is_refused(tmp_path):
    book = openpyxl.Workbook()
    for _ in range(1700):
        book.active.append(["ab" * 15_000])
    book.save(tmp_path / "calls.xlsx")
    with pytest.raises(UnreadableFile, match="holds 51,000,000 characters, and the limit is"):
        read_call_records(tmp_path / "calls.xlsx")


def test_a_row_wider_than_any_spreadsheet_is_refused(saved):
    with pytest.raises(UnreadableFile, match="20,001 cells, and the limit is 16,384") as refusal:
        read_call_records(saved("Call id,Agent\n" + "a," * 20_000))
    assert refusal.value.location == "row 2"


def test_text_that_a_workbook_repeats_counts_towards_its_unpacked_size(tmp_path):
    (tmp_path / "calls.xlsx").write_bytes(shared_string(rows=10_000, characters=31_000))
    with pytest.raises(UnreadableFile, match="unpacks to over the limit of 200 MB"):
        read_call_records(tmp_path / "calls.xlsx")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (lambda: ("," * 10_000 + "\n") * 1001, "limit of 10,000,000 cells"),
        (lambda: "1," + "a" * 1_000_000, "1,000,001 characters, and the limit is 1,000,000"),
    ],
)
def test_a_text_table_has_limits_on_its_cells_and_on_a_rows_length(saved, rows, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read_call_records(saved(CLEAN * 50 + rows()))


@pytest.mark.parametrize(
    ("item", "count", "cause"), [("{}", 10**6, "objects and lists"), ("0", 10**7 + 2, "values")]
)
def test_json_that_would_not_fit_in_memory_is_refused(item, count, cause):
    with pytest.raises(UnreadableFile, match=f"is over the limit of .* {cause}"):
        parse_json("[" + f"{item}," * (count - 1) + f"{item}]")


def test_json_lines_have_a_limit_of_their_own():
    with pytest.raises(UnreadableFile, match="limit of 400,000 lines of JSON"):
        json_lines("x\n" * 400_001)


def test_a_file_is_opened_once_in_a_block_and_afresh_after_it(saved):
    with opening_once():
        first = read_call_records(saved(CLEAN))
        assert read_call_records(saved("Call id\n9")) == first
    assert read_call_records(saved("Call id\n9")).records[0].call_id == "9"


def test_a_table_is_refused_when_all_of_its_first_rows_are_bad(saved):
    with pytest.raises(UnreadableFile, match="None of the first 5,000 rows") as refusal:
        read_past_scores(saved("Call id,Score\n" + "7,\n" * 5000 + "8,85"))
    assert refusal.value.location == "row 2"
    assert len(read_past_scores(saved("Call id,Score\n8,85\n" + "7,\n" * 5001)).records) == 1
