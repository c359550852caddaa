"""What is measured on one installation, through the web server that `callqa serve` runs."""

import math
import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice

import psutil

from benchmarks.support.pages import addresses
from benchmarks.support.pages.findings import Findings
from benchmarks.support.pages.people import Person
from callqa.accounts.models import User
from callqa.calls.models import Utterance
from callqa.jobs.models import Job, Lane, State
from callqa.jobs.queue import enqueue
from callqa.live.dialogues import take_turn
from callqa.operations import serving, workers
from callqa.operations.supervisor import Child, stopping
from callqa.reviews.holds import release
from callqa.reviews.models import Review
from callqa.scoring.assessment import CALLS_AT_ONCE
from callqa.tags import pool
from callqa.tags.models import Offer
from ml.escalation.turns import Turn

# The figures are the slowest pages', so only those are loaded often enough for a percentile.
LOADS, FEWEST_LOADS = 20, 5
SLOW_MS = {"work": 0, "report": 120, "other": 120}
REPORTS = ("reports:", "learning:proof", "coaching:")
CROWD_SECONDS = 20
LONGEST_PAUSE_SECONDS = 2


def measure(*parts: str) -> Findings:
    """The parts are "pages", "exports" and "crowd". A "baseline" needs no percentiles."""
    roles, found = _roles(), Findings(is_baseline="baseline" in parts)
    _start_the_day(roles)
    with _web_server() as (port, web):
        people = {role: Person.signed_in(user, port) for role, user in roles.items()}
        # First, since memory that a large page has freed would hide what an export takes.
        if "exports" in parts:
            _weigh_exports(people, web, found)
        if "pages" in parts:
            _time_work(people, found)
            _time_pages(people, addresses.addresses(roles["agent"]), found)
        if "crowd" in parts:
            _crowd(port, found)
    return found


def _roles() -> dict[str, User]:
    named = {role: User.objects.get(username=role) for role in ("agent", "admin", "annotator")}
    lead = User.objects.get(supervised_teams=named["agent"].team)
    return {"head": User.objects.get(username="supervisor"), "lead": lead} | named


def _start_the_day(roles: dict[str, User]) -> None:
    """Calls in progress and a full workbench, whatever an earlier run has left."""
    release(Review.objects.drafts())
    Job.objects.unfinished().delete()
    for agent in User.objects.filter(is_agent=True).order_by("-pk")[::2]:
        take_turn(roles["admin"], f"{agent.pk}-{time.time()}", 1, Turn("Hello.", "Hi."), agent)
    take_turn(roles["admin"], str(time.time()), 1, Turn("Hello.", "Hi."), roles["agent"])
    Offer.objects.all().delete()
    lines = Utterance.objects.filter(speaker="agent", labelled=None).order_by("-pk")
    Offer.objects.bulk_create(
        Offer(utterance_id=pk, rank=rank)
        for rank, pk in enumerate(lines.values_list("pk", flat=True)[: pool.SIZE], 1)
    )


@contextmanager
def _web_server() -> Iterator[tuple[int, list[Child]]]:
    with serving.listen(serving.DEFAULT_HOST, 0) as listener:
        ip, port = listener.getsockname()
        web = serving.web_processes(listener, [ip])
        workers.prepare_broker()
        with stopping(web):
            for child in web:
                child.start()
            serving.wait_until_answering(web[0], ip, port)
            yield port, web


def _time_work(people: dict[str, Person], found: Findings) -> None:
    for role, work in (
        ("head", Person.review_a_call),
        ("lead", Person.review_a_call),
        ("annotator", Person.label_a_sentence),
    ):
        person = people[role]
        work(person)
        person.log.clear()
        for _ in range(FEWEST_LOADS if found.is_baseline else LOADS):
            work(person)
        for step, reply in person.log:
            is_work = step in ("queue", "review page", "saving an answer", "next sentence")
            found.add("work" if is_work else "other", f"{role}: {step}", reply.milliseconds)
            if reply.status >= 400 or reply.is_refused:
                found.errors.append(f"{role}: {step}: {reply.status}")
        person.log.clear()
    for role in ("head", "lead"):
        for _ in range(FEWEST_LOADS):
            dealt = people[role].ask("dealing", "/queue/deal/", {"minutes": 60})
            found.add("other", f"{role}: dealing a list", dealt.milliseconds)


def _time_pages(people: dict[str, Person], paths: dict[str, list[str]], found: Findings) -> None:
    whole = [path.format(year=addresses.days_ago(365)) for path in addresses.WHOLE_HISTORY]
    for path in whole:
        _time_page("whole history", "head", people["head"], path, found)
    for name, own in paths.items():
        is_work = name in ("reviews:queue", "reviews:call")
        kind = "work" if is_work else "report" if name.startswith(REPORTS) else "other"
        statuses = {
            _time_page(kind, role, person, path, found)
            for path in own
            for role, person in people.items()
        }
        # The others are redirects and actions, which are no pages.
        if statuses.isdisjoint({200, 204, 302, 405}):
            found.not_timed.append(name)
    for person in people.values():
        found.errors += [f"{page}: {r.status}" for page, r in person.log if r.status >= 500]


def _time_page(kind: str, role: str, person: Person, path: str, found: Findings) -> int:
    """The first load only tells whether the role may see it. Gives its status."""
    status = person.ask(f"{role}: {path}", path).status
    if status == 200:
        page = f"{role}: {addresses.without_ids(path)}"
        times = [person.ask(page, path).milliseconds for _ in range(FEWEST_LOADS)]
        if not found.is_baseline and max(times) > SLOW_MS.get(kind, math.inf):
            times += [person.ask(page, path).milliseconds for _ in range(LOADS - FEWEST_LOADS)]
        for milliseconds in times:
            found.add(kind, page, milliseconds)
    return status


def _weigh_exports(people: dict[str, Person], web: list[Child], found: Findings) -> None:
    """How far the server's memory rises over what it needed for a tenth as many calls."""
    processes = [psutil.Process(child.process.pid) for child in web if child.process]

    def memory() -> int:
        return sum(process.memory_info().rss for process in processes)

    def download(person: Person, path: str) -> dict[str, float]:
        start, response = time.perf_counter(), person.open(path)
        size, first_byte = len(response.read(1)), time.perf_counter() - start
        if response.status != 200:
            found.errors.append(f"{path}: {response.status}")
        while chunk := response.read(2**16):
            size += len(chunk)
        seconds = time.perf_counter() - start
        return {"file_mb": size / 1e6, "first_byte_s": first_byte, "seconds": seconds}

    with ThreadPoolExecutor(1) as browser:
        for name, (role, path) in addresses.EXPORTS.items():
            # The labels have no smaller export. Their page loads the same code and rubric.
            small = path.format(since=addresses.days_ago(2)) if "{since}" in path else "/tags/"
            download(people[role], small)
            before = peak = memory()
            done = browser.submit(download, people[role], path.format(since=addresses.days_ago(30)))
            while not done.done():
                peak = max(peak, memory())
                time.sleep(0.02)
            found.exports[name] = done.result() | {"growth_mb": (peak - before) / 1e6}


def _crowd(port: int, found: Findings) -> None:
    """Fifty people at once, while a worker assesses the month's calls again."""
    staff = {
        "supervisor": User.objects.filter(is_supervisor=True),
        "annotator": User.objects.filter(is_annotator=True),
        "admin": User.objects.filter(is_admin=True),
        "agent": User.objects.filter(is_agent=True),
    }
    users = list(islice((user for some in staff.values() for user in some), 50))
    people = [Person.signed_in(user, port) for user in users]
    jobs = Job.objects.filter(name="scoring.reassess", pk__gte=enqueue("scoring.reassess").pk)
    background, stop = workers.background_processes([Lane.QUICK]), threading.Event()
    with stopping(background), ThreadPoolExecutor(len(users)) as desks:
        for child in background:
            child.start()
        while not jobs.exclude(state=State.WAITING).exists():
            time.sleep(0.2)
        shifts = [desks.submit(_shift, *each, stop) for each in zip(users, people, strict=True)]
        time.sleep(CROWD_SECONDS)
        stop.set()
        found.errors += [repr(error) for shift in shifts if (error := shift.exception())]
        found.errors += [f"job: {error}" for error in jobs.values_list("error", flat=True) if error]
        assessed = CALLS_AT_ONCE * jobs.filter(state=State.DONE).count()
    replies = [(step, reply) for person in people for step, reply in person.log]
    found.errors += [f"{step}: {reply.status}" for step, reply in replies if reply.status >= 400]
    found.crowd = {
        "people": len(people),
        "requests": len(replies),
        "refusals": sum(reply.is_refused for _, reply in replies),
        "reviews_submitted": sum(
            s == "submitting a review" and not r.is_refused for s, r in replies
        ),
        "median_ms": sorted(reply.milliseconds for _, reply in replies)[len(replies) // 2],
        "calls_assessed": assessed,
    }


def _shift(user: User, person: Person, stop: threading.Event) -> None:
    rng = random.Random(user.pk)
    own = ["/my-scores/", "/my-calls/", "/search/?q=refund", "/inbox/", "/api/v1/calls/"]
    others = ["/reports/", "/agents/", "/search/?q=refund", "/disputes/", "/api/v1/reviews/"]
    pages = own if user.is_agent else others if user.is_supervisor else ["/reports/", "/tags/"]
    if user.is_supervisor and user.pk % 3 == 0:
        person.ask("dealing", "/queue/deal/", {"minutes": 30})
    while not stop.wait(rng.uniform(0, LONGEST_PAUSE_SECONDS)):
        if user.is_annotator:
            person.label_a_sentence()
        elif user.is_supervisor and rng.random() < 0.7:
            person.review_a_call()
        else:
            path = rng.choice(pages)
            person.ask(path, path)
