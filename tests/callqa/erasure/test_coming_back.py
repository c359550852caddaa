"""Files that a source still holds are read again when they are touched, copied or added to."""

import pytest

from callqa.calls.models import Call, Source
from callqa.erasure.erasing import Subject, erase
from callqa.erasure.removal import remove_audio
from callqa.intake.models import CallRecord, ImportedFile
from tests.callqa.intake.samples import everything_stored, master_row
from tests.factories import GOOD_CALL, SHORT_RECORDING


def test_a_copy_of_an_erased_calls_file_is_not_taken_in(collect, admin):
    collect({"first.txt": GOOD_CALL})
    erase(Subject(external_id="first"), 1, admin)
    collect({"moved/first.txt": GOOD_CALL})
    assert not Call.objects.exists()
    assert ImportedFile.objects.last().reason.startswith("It was erased")


def test_audio_that_expired_is_not_taken_in_again(collect, listener):
    collect({"first.opus": SHORT_RECORDING.read_bytes()})
    remove_audio([Call.objects.get(has_audio=True)])
    collect({"moved/first.opus": SHORT_RECORDING.read_bytes()})
    assert Call.objects.values_list("has_audio", "sound").get() == (False, "")


def test_tables_that_grow_give_only_their_new_rows(collect, admin):
    def tables(*ids):
        chats = "".join(f"{each},agent,Hello there.\n{each},customer,Goodbye.\n" for each in ids)
        return {
            "chats.csv": f"conversation id,speaker,text\n{chats}",
            "records.csv": "call id,site\n" + "".join(f"{each},York\n" for each in ids),
        }

    collect(tables("one", "two"))
    erase(Subject(external_id="one"), 1, admin)
    collect(tables("one", "two", "three"))
    for model in (Call, CallRecord):
        assert set(model.objects.values_list("external_id", flat=True)) == {"two", "three"}


RECORDS = "Call id,Phone,Name\nfirst,2025550143,Zebedee\nunrecorded,2025550143,Zebedee\n"


@pytest.mark.parametrize("way", ["by hand", "source added again", "second source"])
def test_erased_records_come_back_by_no_way(way, collect, take, source, admin):
    collect({"first.txt": GOOD_CALL, "cdr.csv": RECORDS})
    erase(Subject(phone="2025550143"), 1, admin)
    if way == "source added again":
        source.delete()
    other = None if way == "by hand" else Source.objects.create(name="Again")
    take("cdr.csv", f"{RECORDS}other,2025550199,Sam\n", source=other)
    assert CallRecord.objects.get().external_id == "other"
    assert "Zebedee" not in everything_stored()


def test_another_phone_systems_record_with_the_same_id_comes_in(collect, take, admin):
    collect({"first.txt": GOOD_CALL, "cdr.csv": RECORDS})
    erase(Subject(phone="2025550143"), 1, admin)
    take("cdr.csv", "Call id,Phone\nfirst,2025550199\n", source=Source.objects.create(name="York"))
    assert CallRecord.objects.count() == 1


def test_a_record_that_first_comes_after_its_call_was_erased_stays_out(take, admin):
    call = take("a.txt", GOOD_CALL, external_id="1797865200.302").call
    erase(Subject(call=call.pk), 1, admin)
    take("cdr.csv", "Call id,Name\n1797865200.302,Zebedee\n")
    assert not CallRecord.objects.exists()


def test_correcting_a_source_brings_no_erased_call_back(collect, source, admin):
    collect({"first.txt": GOOD_CALL, "cdr.csv": RECORDS})
    erase(Subject(phone="2025550143"), 1, admin)
    source.time_zone = "Europe/London"
    collect()
    assert (Call.objects.count(), CallRecord.objects.count()) == (0, 0)


def test_erasing_a_call_takes_the_records_of_all_its_legs(take, admin):
    table = master_row("2025550143", "600", "2026-12-21 15:00:00", "1.1")
    table += master_row("2025550143", "202", "2026-12-21 15:00:09", "1.2", linkedid="1.1")
    take("Master.csv", table)
    erase(Subject(call=take("a.txt", GOOD_CALL, external_id="1.1").call.pk), 1, admin)
    take("Master.csv", table)
    assert "Zebedee" not in everything_stored()


def test_erasing_a_call_spares_another_phone_systems_record_of_its_id(collect, take, admin):
    york = Source.objects.create(name="York")
    take("cdr.csv", "Call id,Phone\nfirst,2025550199\n", source=york)
    collect({"first.txt": GOOD_CALL, "cdr.csv": RECORDS})
    erase(Subject(phone="2025550143"), 1, admin)
    assert CallRecord.objects.get().source == york


@pytest.mark.parametrize(("name", "calls"), [("20261221-100000-202", 0), ("call", 1)])
def test_an_erased_calls_late_transcript_stays_out(name, calls, collect, admin, listener):
    collect({f"{name}.opus": SHORT_RECORDING.read_bytes()})
    erase(Subject(external_id=name), 1, admin)
    collect({f"{name}.txt": GOOD_CALL})
    assert Call.objects.count() == calls


def test_a_call_that_outlived_its_audio_takes_its_late_transcript(collect, listener):
    collect({"20261221-100000-202.opus": SHORT_RECORDING.read_bytes()})
    remove_audio([Call.objects.get()])
    collect({"20261221-100000-202.txt": GOOD_CALL})
    assert Call.objects.get().has_sent_transcript
