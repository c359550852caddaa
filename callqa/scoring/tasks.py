from collections.abc import Iterator
from typing import Any

from callqa.calls import lifecycle
from callqa.calls.models import Call, Source
from callqa.intake.retrying import fail_recording
from callqa.jobs.models import Job
from callqa.jobs.registry import Lane, batch_job, job
from callqa.scoring import reassessment
from callqa.scoring.assessment import CALLS_AT_ONCE, assess_calls
from callqa.scoring.channels import check_channels
from callqa.scoring.transcription import discard_original, transcribe_calls


def _give_up(stage: Job, error: str) -> None:
    if call := Call.objects.select_for_update().filter(pk=stage.arguments["call"]).first():
        lifecycle.assessment_failed(call, f"{call.file_name} could not be processed. {error}")


def _give_up_recording(stage: Job, error: str) -> None:
    if call := Call.objects.filter(pk=stage.arguments["call"]).first():
        fail_recording(call, f"{call.file_name} could not be processed. {error}", can_retry=True)


@batch_job("scoring.transcribe", Lane.SPEECH, size=16, on_failure=_give_up_recording)
def transcribe(jobs: list[Job]) -> Iterator[Job]:
    job_of = {stage.arguments["call"]: stage for stage in jobs}
    calls = Call.objects.select_related("source").in_bulk(job_of)
    waiting = [call for call in calls.values() if call.awaits_speech]
    for pk in job_of.keys() - {call.pk for call in waiting}:
        # An earlier attempt died after storing the redacted copy, or the call is gone.
        if pk in calls:
            discard_original(calls[pk])
        yield job_of[pk]
    for call in transcribe_calls(waiting, lambda call, done: job_of[call.pk].report(done)):
        yield job_of[call.pk]


@batch_job("scoring.assess", Lane.QUICK, size=CALLS_AT_ONCE, on_failure=_give_up)
def assess(jobs: list[Job]) -> Iterator[Job]:
    assess_calls([stage.arguments["call"] for stage in jobs])
    yield from jobs


@job("scoring.check_channels")
def check_source_channels(_: Job, source: int, direction: str) -> None:
    if found := Source.objects.filter(pk=source).first():
        check_channels(found, direction)


@job("scoring.reassess")
def reassess(this: Job, **link: Any) -> None:
    reassessment.run_link(this, **link)
