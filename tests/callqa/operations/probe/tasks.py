import ctypes
import json
import os
import signal
import sys
from datetime import timedelta

from django.conf import settings

from callqa.jobs import registry
from callqa.jobs.deadlines import time_limit
from callqa.jobs.registry import Lane, batch_job, job

# This app is found last. The product's periodic jobs would train models while the tests wait.
registry._kinds.clear()


def record(event, job, **details):
    entry = {"event": event, "label": job.arguments["label"], "attempt": job.attempts}
    with (settings.HOME / "events").open("a") as events:
        print(json.dumps(entry | {"pid": os.getpid()} | details), file=events)


@job("probe.quick", Lane.QUICK)
@job("probe.slow", Lane.SLOW)
def note(job, label):
    record("done", job, niceness=os.nice(0), torch="torch" in sys.modules)


@job("probe.broken", Lane.QUICK)
def broken(job, label):
    raise ValueError(label)


@job("probe.sending", Lane.SENDING)
def hang(job, label):
    record("started", job)
    if label == "native":
        with time_limit(timedelta(seconds=0.2)):
            ctypes.PyDLL(None).sleep(600)  # It keeps the interpreter's lock.
    if label == "waiting":
        with time_limit(timedelta(hours=1)):
            ctypes.CDLL(None).sleep(600)


@batch_job("probe.speech", Lane.SPEECH, size=8)
def transcribe(jobs):
    for each in jobs:
        record("started", each)
        if each.arguments["label"] == "poison":
            os.kill(os.getpid(), signal.SIGKILL)
        if each.arguments["label"] == "long" and not (settings.HOME / "hurry").exists():
            # Like a transcription: native code that no Python signal handler can interrupt.
            ctypes.CDLL(None).system(b"sleep 60")
        record("done", each)
        yield each
