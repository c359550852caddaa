"""Files that a source still holds are read again when they are touched, copied or added to."""

from callqa.calls.models import Call
from callqa.erasure.erasing import Subject, erase
from callqa.erasure.removal import remove_audio
from callqa.intake.models import CallRecord, ImportedFile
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
