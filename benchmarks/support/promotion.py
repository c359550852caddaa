"""A month of stored calls, a promotion, and a supervisor who keeps loading the queue."""

import multiprocessing
import os
import random
import time
from collections.abc import Callable
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.db import connection, transaction
from django.db.models import Max, Min
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from benchmarks.support.installation import call_in
from benchmarks.support.stopwatch import timed
from callqa.accounts.models import User
from callqa.calls.dialogues import store_dialogue
from callqa.calls.models import Call, Encoding, PastScore, Utterance
from callqa.demo.calls import CONTENT
from callqa.demo.dialogues import LINES_OF_BUSINESS, compose, load_script_book
from callqa.demo.readings import store_simulated_reading
from callqa.intake.results import in_chunks
from callqa.jobs.models import Job, Lane
from callqa.jobs.worker import run_pending
from callqa.learning.runs import train
from callqa.reviews.models import Prefill
from callqa.rubrics.versions import current_version
from callqa.scoring.assessment import assess_calls
from callqa.trained.models import ModelKind, current
from callqa.trained.starter import install_starter
from ml.rubric.arithmetic import score
from ml.text.encoder import encoder_for

AGENTS = 50
WORKERS = 2
# The rest are copies, since encoding them all would take longer than what is measured.
DISTINCT_CALLS = 500
PAUSE_SECONDS = 1.0


def measure(count: int) -> dict[str, float]:
    client = Client(HTTP_HOST="localhost")
    client.force_login(User.objects.create(name="Sam", is_supervisor=True, supervises_all=True))
    store_calls(count)
    install_starter()
    train([ModelKind.RANKER])
    loads = iter(range(10))
    idle = _page_seconds(client, lambda: next(loads, None) is not None)

    connection.close()
    os.environ["OMP_WAIT_POLICY"] = "PASSIVE"  # As `callqa serve` sets it for its workers.
    tasks = [(str(settings.HOME), f"{__name__}:work", ())] * WORKERS
    workers = [multiprocessing.get_context("spawn").Process(target=call_in, args=t) for t in tasks]
    for worker in workers:
        worker.start()
    busy = _page_seconds(client, lambda: any(worker.is_alive() for worker in workers))
    links = Job.objects.filter(name="scoring.reassess")
    if failed := links.exclude(error="").first():
        raise RuntimeError(f"A job did not finish. {failed.error}")
    times = links.aggregate(start=Min("started_at"), end=Max("finished_at"))
    versions = {
        f"model_versions__{k}": version.number for k in ModelKind if (version := current(k))
    }
    return {
        "calls": Prefill.objects.filter(is_current=True, **versions).count(),
        "models_in_use": len(versions),
        "sentences": Utterance.objects.count(),
        "seconds": (times["end"] - times["start"]).total_seconds(),
        "queue_page_seconds_idle": float(np.median(idle)),
        "queue_page_seconds": float(np.median(busy)),
        "queue_page_seconds_slowest": max(busy),
    }


def work() -> None:
    """Be a quick worker until the reassessment is over."""
    while Job.objects.unfinished().filter(name="scoring.reassess").exists():
        if not run_pending([Lane.QUICK]):
            time.sleep(0.1)


def store_calls(count: int) -> None:
    """Store calls with simulated readings. The distinct ones get past scores, for the ranker."""
    rng, book = random.Random(0), load_script_book(CONTENT / "dialogues")
    rubric = current_version().rubric
    encoder = encoder_for(rubric.language)
    agents = [User.objects.create(name=f"Agent {n}", is_agent=True) for n in range(AGENTS)]
    composed = [
        compose(book, rng, "Dana", rng.choice(LINES_OF_BUSINESS), rng.uniform(0.4, 0.95))
        for _ in range(min(count, DISTINCT_CALLS))
    ]
    texts = [[utterance.text for utterance in each.dialogue.utterances] for each in composed]
    ends = np.cumsum([len(own) for own in texts])
    vectors = np.split(encoder.encode([text for own in texts for text in own]), ends[:-1])
    for numbers in in_chunks(range(count)):
        with transaction.atomic():
            ids = []
            for number in numbers:
                which = number % len(composed)
                call = Call.objects.create(
                    fingerprint=str(number),
                    external_id=str(number),
                    agent=rng.choice(agents),
                    started_at=timezone.now() - timedelta(days=rng.uniform(0, 29)),
                )
                store_dialogue(call, composed[which].dialogue)
                store_simulated_reading(call, composed[which].labels, rng)
                stored = vectors[which].tobytes()
                Encoding.objects.create(call=call, encoder=encoder.name, vectors=stored)
                given = score(rubric, composed[which].truth, confirmed=True).value
                if number == which and given is not None:
                    PastScore.objects.create(call=call, fingerprint=str(number), score=given)
                ids.append(call.pk)
        assess_calls(ids)


def _page_seconds(client: Client, go_on: Callable[[], bool]) -> list[float]:
    times = []
    while go_on():
        response, seconds = timed(lambda: client.get(reverse("reviews:queue")))
        assert response.status_code == 200
        times.append(seconds)
        time.sleep(PAUSE_SECONDS)
    return times
