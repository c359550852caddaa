from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from callqa.accounts.models import Centre
from callqa.calls.models import Call, PastScore
from callqa.intake.models import CallRecord, Import
from callqa.intake.retrying import delete_old_records
from callqa.intake.tables import records
from callqa.intake.tables.kinds import kind_of
from callqa.reviews.corrections import change_agent
from tests.callqa.intake.samples import everything_stored, wav
from tests.factories import GOOD_CALL, POOR_CALL

RECORDS = """\
Call id;File name;Agent;Start;Direction;Phone;Queue;Card number
R-1;a.wav;202;25/03/2026 10:00;outbound;202 555 0143;Billing;4111 1111 1111 1111
R-1;a.wav;201;25/03/2026 10:02;outbound;202 555 0143;Billing;
R-2;b.wav;201;yesterday;inbound;;;
"""


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("Call id,Agent", "records"),
        ("Call id,Agent,Date,Direction,Result", "records"),
        ("uniqueid,From,To,Line,Start", "records"),
        ("Call id,Agent,Start time,End time,Channel,Line", "records"),
        ("Call id,User,Phone,Line", "records"),
        ("Speaker,Line", "utterances"),
        ("Id,Agent,Extension,Start", "records"),
        ("Call id,Agent,Date,Site,Score", "scores"),
        ("File,Rating", "scores"),
        ("Name,Team", "people"),
        ("Id,Name,E-mail,Extension,Site", "people"),
        ("Speaker,Text", "utterances"),
        ("Call id,Agent,Timestamp,Role,Message", "utterances"),
        ("Agent,Hello there", "utterances"),
        (",2025550143,201,from-trunk,,SIP/a-1,SIP/201-2,Dial,,2027-01-02 09:14:00", "records"),
    ],
)
def test_a_tables_columns_say_what_it_holds(header, kind, tmp_path):
    (tmp_path / "a.csv").write_text(f"{header}\n{',x' * header.count(',')}\n")
    assert kind_of(Import(), tmp_path / "a.csv") == kind


@pytest.mark.parametrize("order", [1, -1], ids=["records first", "audio first"])
def test_records_fill_their_call_whichever_comes_first(order, collect, source, agent, listener):
    source.inbound_channel, source.outbound_channel = "left", "right"
    for files in [{"cdr.csv": RECORDS}, {"a.wav": wav(10)}][::order]:
        collect(files)
    call = Call.objects.get()
    entry = call.queue_entry
    assert (entry.agent, entry.team, entry.external_id) == (agent, agent.team, "R-1")
    assert (entry.date.isoformat(), call.state) == ("2026-03-25T10:00:00+00:00", "ready")
    assert call.fields == {"Queue": "Billing", "Card number": "[card number]"}
    assert call.utterances.get(speaker="agent").voice == "right"
    assert Call.objects.with_phone("2025550143").get() == call
    assert [s for s in ("555 0143", "4111 1111") if s in everything_stored()] == []


def test_records_that_share_a_files_name_go_by_their_day(take):
    rows = "R-1,call.txt,2026-03-25 10:00\nR-2,call.txt,2026-03-28 10:00\n"
    take("cdr.csv", f"Call id,File name,Start\n{rows}")
    dated = take("call.txt", "Agent: Hello.", started_at=datetime(2026, 3, 25, tzinfo=UTC)).call
    undated = take("call.txt", "Agent: Good morning.").call
    assert (dated.external_id, undated.external_id, undated.started_at) == ("R-1", "call", None)


def test_a_record_is_kept_for_ninety_days(take):
    take("cdr.csv", "Call id,Direction\nR-1,in\nR-2,in\n")
    old = timezone.now() - timedelta(days=91)
    CallRecord.objects.filter(external_id="R-1").update(received_at=old)
    delete_old_records()
    assert CallRecord.objects.get().external_id == "R-2"


def test_a_bad_row_is_named_and_a_second_run_adds_nothing(take):
    file = take("cdr.csv", RECORDS)
    assert (file.outcome, file.reason) == ("imported", "1 call record; 1 left out.")
    assert file.problems[0].startswith('cdr.csv, row 4: "yesterday" is not a date')
    assert take("my records (2).csv", RECORDS).outcome == "duplicate"
    assert take("cdr.csv", "Call id,Agent\n").reason == "cdr.csv has no rows below its header"


def test_a_sources_mapping_finds_columns_of_any_name(collect, source, agent):
    source.columns = {"call_id": "Kennung", "agent": "2"}
    collect({"a.txt": GOOD_CALL, "cdr.csv": "Kennung,Wer\na,201\n"})
    assert Call.objects.get().agent == agent


def test_a_record_never_overrules_a_persons_choice_of_agent(take, agent, teammate, supervisor):
    call = take("a.txt", GOOD_CALL, agent_label="999").call
    change_agent(call, teammate, supervisor)
    take("cdr.csv", RECORDS)
    assert Call.objects.get().agent == teammate


def test_a_record_keeps_the_id_that_a_sender_gave(take):
    take("cdr.csv", RECORDS)
    call = take("a.txt", GOOD_CALL, external_id="A-17").call
    assert (call.external_id, call.direction) == ("A-17", "outbound")


def test_names_in_records_are_masked_if_the_centre_chooses(take):
    Centre.objects.create(masks_names=True)
    take("cdr.csv", "Call id,Customer name,Queue\na,Zebedee Quill,Billing\n")
    assert take("a.txt", GOOD_CALL).call.fields == {"Customer name": "[name]", "Queue": "Billing"}


@pytest.mark.parametrize("table", [RECORDS, "Name,Role\nEve,admin\n", "Call id,Score\na,80\n"])
def test_a_teams_supervisor_imports_no_table_of_facts(table, take, supervisor):
    file = take("a.csv", table, by=supervisor)
    assert (file.outcome, "only an admin" in file.reason) == ("failed", True)


def test_past_scores_find_their_calls_before_and_after(take):
    take("a.txt", GOOD_CALL)
    take("scores.csv", "Call id,Score\na,80\nb,35\nc,140\n")
    take("b.txt", POOR_CALL)
    assert take("scores.csv", "Call id,Score\na,85\nb,35\n").reason == (
        "2 past scores, 1 known already."
    )
    assert dict(PastScore.objects.values_list("call__external_id", "score")) == {"a": 85, "b": 35}


def test_a_table_named_txt_is_never_stored_as_a_call(take):
    header = "call_date\tphone_number\tstatus\tuser\tuniqueid\tsecurity_phrase\n"
    row = "2026-03-25 14:30:00\t5550142000\tSALE\t6001\t1774449000.1{}\tbluebird\n"
    file = take("export.txt", header + row.format(1) + row.format(2))
    assert (file.reason, Call.objects.count()) == ("2 call records.", 0)
    assert "bluebird" not in everything_stored()


def test_a_readers_doubt_shows_on_the_imports_page(take, admin, client_of):
    file = take("cdr.csv", "Call id,Direction\nR-1,sideways\n")
    assert file.outcome == "imported"
    page = client_of(admin).get(file.batch.get_absolute_url(), {"state": "doubted"}).text
    assert "&quot;sideways&quot; is not a direction that CallQA knows" in page


def test_a_column_called_line_is_speech_if_it_holds_sentences(take):
    rows = "A-17,Agent,How can I help?\nA-17,Customer,Hi\n"
    assert take("a.csv", f"Call id,Speaker,Line\n{rows}").call.utterances.count() == 2


def test_a_refused_txt_is_said_to_look_like_a_table(take):
    file = take("export.txt", "17|ab|bluebird|4|x\n18|cd|redstart|5|y\n19|ef|kingfisher|6|z\n")
    assert file.reason == (
        "export.txt looks like a table, not a conversation."
        ' It has no column named "Call id" or "File name"'
    )


def test_an_upload_is_told_which_column_is_the_id(upload):
    rows = "".join(f"{id},Agent,Hello there\n{id},Customer,My bill is wrong\n" for id in ("A", "B"))
    table = {"chats.csv": f"Ref,Speaker,Text\n{rows}"}
    assert "has no column &quot;Case&quot;" in upload(table, id_column="Case").text
    upload(table, id_column="ref")
    assert sorted(Call.objects.values_list("external_id", flat=True)) == ["A", "B"]


def test_records_change_few_calls_in_one_transaction(take, monkeypatch):
    take("chats.csv", "Ticket,Speaker,Text\n" + "".join(f"T{n},Agent,Hi there\n" for n in range(5)))
    held, match = [], records._match
    monkeypatch.setattr(records, "CALLS_AT_ONCE", 2)
    monkeypatch.setattr(records, "_match", lambda *given: held.append(match(*given)) or held[-1])
    take("cdr.csv", "Call id,Site\n" + "".join(f"T{n},Leeds\n" for n in range(5)))
    assert [len(calls) for calls in held] == [2, 2, 1]
    assert Call.objects.filter(site="Leeds").count() == 5
