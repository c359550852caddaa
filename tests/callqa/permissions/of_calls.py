from callqa.calls.files import originals_folder, peaks_of, playback_of
from callqa.calls.models import Call
from tests.callqa.permissions.cases import Case


def with_audio(world):
    playback_of(world.call).write_bytes(b"sound")
    peaks_of(world.call).write_bytes(b"{}")
    Call.objects.update(has_audio=True, recording_state="stored")
    return [world.call.pk]


def with_original(world):
    (originals_folder(world.call) / "whole.wav").write_bytes(b"sound")
    Call.objects.update(keeps_original=True)
    return [*with_audio(world), 1]


CASES = {
    "calls:audio": Case({"agent", "supervisor"}, with_audio),
    "calls:peaks": Case({"agent", "supervisor"}, with_audio),
    "calls:original": Case({"admin"}, with_original, "post"),
    "calls:find_customer": Case({"supervisor", "outsider", "admin"}),
}
