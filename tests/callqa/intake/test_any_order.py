"""What is known of a call does not depend on the order in which it arrives."""

import json
import random
from datetime import UTC, datetime
from itertools import permutations

import pytest
from django.utils import timezone

from callqa.accounts.models import User
from callqa.calls.models import Call, Source
from callqa.intake import admission
from callqa.intake.models import CallRecord, ImportedFile
from callqa.reviews.holds import hold
from tests.callqa.intake.samples import (
    CARD_CAPTIONS,
    audible_seconds,
    everything_stored,
    master_row,
    wav,
)
from tests.factories import GOOD_CALL, POOR_CALL, work

CUSTOMER, CENTRE = "6175550102", "2025550100"
# 10:00 in New York, where the phone system names its files. Its table is in GMT.
BEGAN, IN_GMT, ID = datetime(2026, 12, 21, 15, tzinfo=UTC), "2026-12-21 15:00:00", "1797865200.302"
OUTBOUND = f"out-{CUSTOMER}-202-20261221-100000-{ID}"
INBOUND = f"in-{CENTRE}-{CUSTOMER}-20261221-100000-{ID}"
SCENARIOS = {
    "outbound": (OUTBOUND, master_row("202", CUSTOMER, IN_GMT, ID), "outbound"),
    "no uniqueid": (INBOUND, master_row(CUSTOMER, CENTRE, IN_GMT, answered_on="202"), "inbound"),
    "queue": (
        INBOUND,
        master_row(CUSTOMER, "600", IN_GMT, ID)
        + master_row(CUSTOMER, "202", IN_GMT, "1797865200.303", answered_on="202", linkedid=ID),
        "inbound",
    ),
    "transferred": (
        f"exten-201-{CUSTOMER}-20261221-100000-{ID}",
        master_row(CUSTOMER, "201", IN_GMT, ID, answered_on="201")
        + master_row(CUSTOMER, "202", "2026-12-21 15:02:00", ID, answered_on="202"),
        "inbound",
    ),
}


@pytest.fixture
def freepbx(source):
    source.pattern, source.time_zone = "freepbx", "America/New_York"
    return source


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_order_gives_the_same_call(
    scenario, seed, take, collect, source, save_person, admin, agent, teammate, team, listener
):
    name, table, direction = SCENARIOS[scenario]
    chance = random.Random(f"{scenario} {seed}")
    chosen = chance.choice([None, None, agent])
    User.objects.filter(pk=teammate.pk).update(phone_id="", team=None)

    def upload(name, content, **details):
        with timezone.override("Asia/Tokyo"):
            take(name, content, by=admin, **details)
        work()

    def set_source(**settings):
        vars(source).update(settings)
        collect()

    steps = {
        "recording": lambda: collect({f"{name}.wav": wav(10)}),
        "uploaded recording": lambda: upload(f"{name}.wav", wav(10), agent=chosen),
        "stray recording": lambda: collect({"complaint.wav": wav(10)}),
        "transcript": lambda: collect({f"{name}.vtt": CARD_CAPTIONS}),
        "stray transcript": lambda: upload("for Sam.vtt", CARD_CAPTIONS),
        "records": lambda: collect({"Master.csv": table}),
        "uploaded records": lambda: upload("Master.csv", table),
        "phone system": lambda: set_source(pattern="freepbx"),
        "time zone": lambda: set_source(time_zone="America/New_York"),
        "extension": lambda: save_person(teammate, phone_id="202"),
        "team": lambda: save_person(teammate, team=team.pk),
    }
    order = chance.sample(list(steps), len(steps))
    for step in order:
        steps[step]()

    assert Call.objects.count() == 1, order
    call = Call.objects.with_phone(CUSTOMER).get()
    entry = call.queue_entry
    assert (entry.agent, entry.team, entry.date) == (chosen or teammate, team, BEGAN), order
    assert (entry.external_id, call.direction, call.source) == (ID, direction, source), order
    assert (call.has_audio, call.has_sent_transcript) == (True, True), order
    assert not Call.objects.with_phone(CENTRE).exists()
    assert not ImportedFile.objects.filter(call=None).exclude(name="Master.csv").exists()
    assert CUSTOMER not in everything_stored()


def test_an_upload_gains_its_facts_from_the_sources_copy(take, collect, freepbx, teammate):
    call = take(f"{OUTBOUND}.txt", GOOD_CALL).call
    collect({f"{OUTBOUND}.txt": GOOD_CALL})
    found = Call.objects.with_phone(CUSTOMER).get()
    assert (found, found.agent, found.started_at, found.external_id) == (call, teammate, BEGAN, ID)
    assert freepbx.imports.get().tally()["duplicate"] == 1


def test_correcting_a_source_replaces_what_its_old_settings_read(collect, source, agent, teammate):
    source.pattern, source.site = "{agent}_{any}_{phone}_{date}-{time}", "York"
    people = "Name,Team\nDana Reyes,Billing\n"
    collect({f"201_202_{CUSTOMER}_20261221-100000.txt": GOOD_CALL, "people.csv": people})
    User.objects.filter(pk=agent.pk).update(team=None)
    source.pattern, source.site = "{any}_{agent}_{phone}_{date}-{time}", "Leeds"
    source.time_zone = "America/New_York"
    collect()
    entry = Call.objects.get().queue_entry
    assert (entry.agent, entry.site, entry.date) == (teammate, "Leeds", BEGAN)
    assert User.objects.get(pk=agent.pk).team is None
    assert source.imports.get().files.count() == 2


@pytest.mark.parametrize("order", [1, -1], ids=["records first", "calls first"])
def test_legs_that_share_a_file_give_it_the_agent_who_answered(order, collect, agent, teammate):
    header = "uniqueid,linkedid,src,dst,lastapp,dstchannel,disposition,recordingfile\n"
    legs = [
        f"1.1,1.1,{CUSTOMER},600,Queue,,ANSWERED,a.wav\n",
        f"1.2,1.1,{CUSTOMER},202,Dial,PJSIP/202-01,ANSWERED,a.wav\n",
        f"1.3,1.1,{CUSTOMER},201,Dial,PJSIP/201-02,NO ANSWER,a.wav\n",
    ]
    for files in [{"cdr.csv": header + "".join(legs)}, {"a.txt": GOOD_CALL}][::order]:
        collect(files)
    assert Call.objects.get().agent == teammate


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_a_record_ties_a_transcript_and_a_recording_of_different_names(order, take, listener):
    table = "Call id,File name\nR-1,a.wav\n"
    files = [("R-1.vtt", CARD_CAPTIONS), ("a.wav", wav(10)), ("cdr.csv", table)]
    for at in order:
        take(*files[at])
        work()
    call = Call.objects.get()
    assert (call.external_id, call.state, call.has_sent_transcript) == ("R-1", "ready", True)
    assert {4, 5, 6}.isdisjoint(audible_seconds(call))
    assert [take(*file).outcome for file in files] == ["duplicate"] * 3


def test_names_that_no_longer_fit_the_pattern_keep_what_they_said(collect, freepbx, teammate):
    collect({f"{OUTBOUND}.txt": GOOD_CALL})
    freepbx.pattern = "3cx"
    collect()
    assert Call.objects.with_phone(CUSTOMER).get().agent == teammate


def test_a_later_record_of_the_same_file_name_takes_back_a_guess(take, agent):
    take("a.txt", GOOD_CALL)
    take("one.csv", "Call id,File name,Agent\nR-1,a.txt,201\n")
    assert Call.objects.get().agent == agent
    take("two.csv", "Call id,File name,Agent\nR-2,a.txt,202\n")
    assert Call.objects.values_list("agent", "external_id").get() == (None, "a")


def test_a_table_uploaded_from_another_zone_moves_no_call(collect, freepbx, take, admin):
    table = "Call id,Start\nA-17,2026-12-21 10:00\n"
    collect({"A-17.txt": GOOD_CALL, "cdr.csv": table})
    with timezone.override("Europe/London"):
        take("cdr.csv", table, by=admin)
    assert Call.objects.get().started_at == BEGAN


def test_records_without_ids_go_to_the_nearest_call_of_their_number(
    collect, freepbx, agent, teammate
):
    later = f"in-{CENTRE}-{CUSTOMER}-20261221-100300-1797865380.310"
    table = master_row(CUSTOMER, CENTRE, "2026-12-21 10:00:01", answered_on="201")
    table += master_row(CUSTOMER, CENTRE, "2026-12-21 10:03:00", answered_on="202")
    collect({f"{INBOUND}.txt": GOOD_CALL, f"{later}.txt": POOR_CALL, "Master.csv": table})
    assert [call.agent for call in Call.objects.order_by("started_at")] == [agent, teammate]
    assert "loguniqueid=yes" in ImportedFile.objects.get(name="Master.csv").doubts[0]


def test_an_anonymous_caller_is_not_the_centres_own_number(collect, freepbx):
    collect({f"{INBOUND.replace(CUSTOMER, 'anonymous')}.txt": GOOD_CALL})
    assert (Call.objects.count(), Call.objects.with_phone(CENTRE).count()) == (1, 0)


@pytest.mark.parametrize("order", [1, -1], ids=["analysis first", "audio first"])
def test_amazon_connects_analysis_and_recording_are_one_call(order, take, listener):
    contact = "0b2f5c1e-7a44-4d1b-9c55-3e8f6a7d9b10"
    turn = {"ParticipantId": "AGENT", "Content": "Hello.", "BeginOffsetMillis": 0}
    analysis = {"Transcript": [turn | {"EndOffsetMillis": 900}], "Participants": []}
    files = [
        (f"{contact}_analysis_2026-12-21T15:04:16Z.json", json.dumps(analysis)),
        (f"{contact}_20261221T15:00_UTC.wav", wav(1)),
    ]
    assert [take(*file).outcome for file in files[::order]] == ["imported"] * 2
    assert Call.objects.get().external_id == contact


def test_a_copy_lets_no_supervisor_take_another_teams_call(take, agent, teammate, outsider):
    take("a.txt", GOOD_CALL, agent_label="201")
    take("mine.txt", GOOD_CALL, by=outsider, agent=teammate, site="York")
    assert Call.objects.values_list("agent", "site").get() == (agent.pk, "")


def test_a_call_in_review_keeps_its_agent_and_is_never_dropped_as_a_stray(
    take, agent, teammate, supervisor, listener
):
    stray = take("copy.vtt", CARD_CAPTIONS, agent_label="201").call
    work()
    hold(stray, supervisor)
    take(f"{OUTBOUND}.wav", wav(10))
    take(f"{OUTBOUND}.vtt", CARD_CAPTIONS, agent=teammate)
    work()
    assert Call.objects.get(pk=stray.pk).agent == agent


def test_a_call_from_before_statements_keeps_what_it_had_and_gains_the_rest(
    take, collect, freepbx, teammate
):
    take(f"{OUTBOUND}.txt", GOOD_CALL, site="York", phone=CENTRE).call.statements.all().delete()
    collect({f"{OUTBOUND}.txt": GOOD_CALL})
    call = Call.objects.with_phone(CENTRE).with_phone(CUSTOMER).get()
    assert (call.agent, call.site, call.direction) == (teammate, "York", "outbound")


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_tables_with_different_columns_add_up(order, take, agent):
    files = [
        ("A-17.txt", GOOD_CALL),
        ("cdr.csv", f"Call id,Agent,Phone,Start,Queue\nA-17,201,{CUSTOMER},{IN_GMT},Billing\n"),
        ("crm.csv", "Call id,Date,Reason\nA-17,2026-12-21,Refund\n"),
    ]
    for at in order:
        take(*files[at])
    call = Call.objects.with_phone(CUSTOMER).get()
    assert (call.agent, call.started_at) == (agent, BEGAN)
    assert call.fields == {"Queue": "Billing", "Reason": "Refund"}
    assert [take(*file).outcome for file in files] == ["duplicate"] * 3


@pytest.mark.parametrize("order", [1, -1], ids=["answered first", "missed first"])
def test_a_phone_that_only_rang_takes_no_agent_from_a_record_without_an_id(
    order, collect, freepbx, teammate
):
    missed = master_row(CUSTOMER, "201", IN_GMT, outcome="NO ANSWER")
    rows = [
        master_row(CUSTOMER, "600", IN_GMT, answered_on="202"),
        missed.replace("PJSIP/trunk", "Local/201@from-queue"),
    ]
    collect({f"{INBOUND}.txt": GOOD_CALL, "Master.csv": "".join(rows[::order])})
    assert Call.objects.get().agent == teammate


@pytest.mark.parametrize("wrong_zone", ["Asia/Tokyo", "America/Denver"])
def test_a_source_that_is_added_again_overrules_the_one_removed(wrong_zone, take, agent, teammate):
    table = "Call id,Agent,Start\nA-17,{},2026-12-21 10:00\n"
    for zone, label in [(wrong_zone, "201"), ("America/New_York", "202")]:
        Source.objects.all().delete()
        source = Source.objects.create(name="York", time_zone=zone)
        take("A-17.txt", GOOD_CALL, source=source)
        take("cdr.csv", table.format(label), source=source)
    assert Call.objects.values_list("agent", "started_at").get() == (teammate.pk, BEGAN)


@pytest.mark.parametrize("order", [1, -1], ids=["source first", "sender first"])
@pytest.mark.parametrize("name", [f"{OUTBOUND}.vtt", "transcript.vtt"])
def test_a_senders_label_overrules_the_sources(
    name, order, take, collect, freepbx, agent, teammate, listener
):
    steps = [
        lambda: collect({f"{OUTBOUND}.wav": wav(10)}),
        lambda: take(name, CARD_CAPTIONS, agent_label="201", external_id=ID),
    ]
    for step in steps[::order]:
        step()
    assert Call.objects.get().agent == agent


def test_a_record_that_is_stored_while_its_call_is_still_finds_it(take, agent, monkeypatch):
    take("cdr.csv", "Call id,Agent\nA-17,201\n")
    record = CallRecord.objects.get()
    record.delete()
    monkeypatch.setattr(admission, "follow_source_channel", lambda *_: record.save())
    assert take("A-17.txt", GOOD_CALL).call.agent == agent
