"""A centre of 200 agents that takes a million calls a year, made from copies of the demo's calls.

The product itself scores, reviews, disputes and labels the originals. A copy has its own agent,
date and ids. The newest calls and all reviewed ones have transcripts and answers.
"""

import json
import random
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db import connection
from django.db.models import F
from django.utils import timezone

from benchmarks.support.pages import details
from benchmarks.support.pages.copying import Originals, execute, fill_table, loading
from callqa.accounts.models import Team, User
from callqa.calls.models import Call, Event, Key, Source, Utterance
from callqa.coaching.models import Action
from callqa.demo.seeding import seed_everything
from callqa.intake.models import Import, ImportedFile
from callqa.jobs.models import Job, Lane, State
from callqa.jobs.queue import job_key
from callqa.judge.models import Waiting
from callqa.notices.models import Notice
from callqa.reports.models import Document, Fact, quarter_of
from callqa.reports.rollups import roll_up_for_a_turn
from callqa.reviews.chances import set_chances
from callqa.reviews.models import Answer, Comment, Dispute, Prefill, QueueEntry, Review
from callqa.tags.models import Label, Sentence

CALLS_A_DAY = 1_000_000 / 365
TRANSCRIPTS = 100_000
TEAMS, TEAM_SIZE, ANNOTATORS = 20, 10, 5
SITES = ("Leeds", "Manila", "Cork")
REVIEWED_SHARE = 0.03
# Of being drawn at random: it gives each agent the usual four blind reviews a month and more.
CHANCE = 0.016
CALLS_AN_IMPORT = 10
FIRST_ID = 10_000
# An utterance's id is its call's, followed by its position in three digits.
LINE = "c.id * 1000 + o.position"
COPIES = {
    **dict.fromkeys(("id", "original", "agent", "team", "lead", "quarter"), "bigint"),
    **dict.fromkeys(("date", "next_day"), "timestamptz"),
    **dict.fromkeys(("has_text", "is_reviewed"), "boolean"),
    **dict.fromkeys(("age", "chance"), "float"),
    **dict.fromkeys(("site", "digest"), "text"),
    **details.COLUMNS,
}


def seed(calls: int) -> None:
    seed_everything()
    # What the demo leaves for its workers needs models, and has no bearing on any page's speed.
    Job.objects.all().delete()
    leads = _hire()
    agents = list(User.objects.filter(is_agent=True))
    count = calls - QueueEntry.objects.count()
    plan = _plan(count, agents, leads)
    _add_routine(count, agents, leads)
    with loading():
        fill_table("copies", COPIES, plan)
        _copy_calls()
        _copy_chances()
        _copy_transcripts()
        _copy_reviews()
        _copy_labels()
        details.copy_details()


def roll_up() -> None:
    """What the scheduler has done by the time a centre has a history."""
    while roll_up_for_a_turn():
        pass


def _hire() -> dict[int | None, User]:
    """Adds to the demo's people, and gives each team's lead."""
    for number in range(Team.objects.count(), TEAMS):
        team = Team.objects.create(name=f"Team {number + 1}")
        team.supervisors.create(name=f"Lead {number + 1}", is_supervisor=True, team=team)
    for team in Team.objects.all():
        for number in range(team.members.filter(is_agent=True).count(), TEAM_SIZE):
            team.members.create(name=f"Agent {team.pk}-{number + 1}", is_agent=True)
    for number in range(User.objects.filter(is_annotator=True).count(), ANNOTATORS):
        User.objects.create(name=f"Annotator {number + 1}", is_annotator=True)
    return {lead.team_id: lead for lead in User.objects.filter(is_supervisor=True)}


def _plan(count: int, agents: list[User], leads: dict[int | None, User]) -> Iterator[Any]:
    """A row of `copies` for each new call, the oldest first."""
    inbound = QueueEntry.objects.filter(call__direction=Call.Direction.INBOUND).exclude(agent=None)
    unheard = list(inbound.filter(state=QueueEntry.State.OPEN).values_list("pk", flat=True))
    heard = list(inbound.filter(state=QueueEntry.State.REVIEWED).values_list("pk", flat=True))
    disputed = set(Dispute.objects.open().values_list("call", flat=True))
    settled = [pk for pk in heard if pk not in disputed]
    rng, now = random.Random(0), timezone.now()
    choose_details = details.chooser(random.Random(1))

    def row(number: int) -> tuple[Any, ...]:
        age = (count - number) / CALLS_A_DAY
        date, agent = now - timedelta(days=age), rng.choice(agents)
        is_reviewed = age > 1 and rng.random() < REVIEWED_SHARE
        original = rng.choice((heard if age < 14 else settled) if is_reviewed else unheard)
        people = agent.pk, agent.team_id, leads[agent.team_id].pk
        # As SQLite's rows have them. PostgreSQL's connection is in UTC.
        days = (str(day.replace(tzinfo=None)) for day in (date, date + timedelta(days=1)))
        return (
            *(FIRST_ID + number, original, *people, quarter_of(date), *days),
            *(is_reviewed or count - number <= TRANSCRIPTS, is_reviewed, age, CHANCE * (age > 1)),
            *(SITES[(agent.team_id or 0) % len(SITES)], f"{rng.getrandbits(128):032x}"),
            *choose_details(),
        )

    return map(row, range(count))


def _add_routine(count: int, agents: list[User], leads: dict[int | None, User]) -> None:
    """A source's imports, monthly coaching, and the week of finished jobs that is kept."""
    source, now = Source.objects.get(), timezone.now()
    batches = range(FIRST_ID // CALLS_AN_IMPORT, (FIRST_ID + count) // CALLS_AN_IMPORT + 1)
    imports = (Import(pk=pk, title=source.name, source=source) for pk in batches)
    Import.objects.bulk_create(imports, 5000)
    agreed = Action.objects.values("criterion", "title", "note")[0]
    for month in reversed(range(round(count / CALLS_A_DAY / 30))):
        given = [Action(agent=agent, coach=leads[agent.team_id], **agreed) for agent in agents]
        ids = [action.pk for action in Action.objects.bulk_create(given)]
        Action.objects.filter(pk__in=ids).update(at=now - timedelta(days=30 * month + 10))
    jobs = []
    for back in reversed(range(round(7 * CALLS_A_DAY))):
        call, at = {"call": FIRST_ID + count - back}, now - timedelta(days=back / CALLS_A_DAY)
        done = {"state": State.DONE, "run_at": at, "started_at": at, "finished_at": at}
        for name, lane in (("scoring.transcribe", Lane.SPEECH), ("scoring.assess", Lane.QUICK)):
            jobs.append(Job(name=name, lane=lane, arguments=call, key=job_key(name, call), **done))
    Job.objects.bulk_create(jobs, 2000)


def _copy_calls() -> None:
    whose = {"agent_id": "c.agent", "team_id": "c.team", "site": "c.site"}
    name, file_name = "'call-' || c.id", "'call-' || c.id || '.wav'"
    Originals(Call.objects.all(), "pk").copy(
        id="c.id",
        storage_key="c.digest",
        fingerprint="c.digest",
        external_id=name,
        file_name=file_name,
        started_at="c.date",
        received_at="c.date",
        **whose,
    )
    Originals(QueueEntry.objects.all(), "pk").copy(
        call_id="c.id",
        external_id=name,
        date="c.date",
        reviewer_id="CASE WHEN c.is_reviewed THEN c.lead END",
        # What `scale.apart` does.
        sort_key="o.sort_key + (o.call_id - c.id % 100000) * 1e-12",
        drawn="CASE WHEN c.is_reviewed THEN o.drawn ELSE '' END",
        **whose | details.changes(),
    )
    Originals(Fact.objects.all(), "pk").copy(
        queue_entry_id="c.id", date="c.date", quarter="c.quarter", **whose | details.changes()
    )
    execute(
        f"INSERT INTO {Key._meta.db_table} (call_id, digest) SELECT id, digest FROM copies",
    )
    ImportedFile.objects.bulk_create(
        ImportedFile(batch_id=1, call_id=pk, name="call.wav", outcome="imported", is_recording=True)
        for pk in Call.objects.filter(pk__lt=FIRST_ID, source=None).values_list("pk", flat=True)
    )
    Originals(ImportedFile.objects.filter(name="call.wav"), "call").copy(
        call_id="c.id", batch_id=f"c.id / {CALLS_AN_IMPORT}", name=file_name, path_key="c.digest"
    )
    alerts = QueueEntry.objects.filter(
        pk__lt=FIRST_ID, has_auto_fail=True
    ) | QueueEntry.objects.filter(pk__lt=FIRST_ID, state=QueueEntry.State.REVIEWED)
    Notice.objects.bulk_create(
        Notice(pk=FIRST_ID + row.pk, person_id=row.agent_id, text=f"About the call {row}")
        for row in alerts.exclude(agent=None)
    )
    notices = Notice.objects.filter(pk__gt=FIRST_ID).annotate(call=F("pk") - FIRST_ID)
    Originals(notices, "call").copy(
        "c.age < 90",
        id=f"c.id + {FIRST_ID}",
        person_id="CASE WHEN c.is_reviewed THEN c.agent ELSE c.lead END",
        path="'/calls/' || c.id || '/'",
        at="c.date",
        is_read="c.age > 1",
    )


def _copy_chances() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT id, chance FROM copies")
        set_chances(*zip(*cursor.fetchall(), strict=True))


def _copy_transcripts() -> None:
    positions = dict(Utterance.objects.values_list("pk", "position"))
    forms = [(form.pk, *_with_open_ids(form, positions)) for form in Prefill.objects.all()]
    fill_table("forms", {"id": "integer PRIMARY KEY", "answers": "text", "hits": "text"}, forms)
    Originals(Prefill.objects.filter(is_current=True), "call").copy(
        "c.has_text AND f.id = o.id",
        "CROSS JOIN forms f",
        id="c.id",
        call_id="c.id",
        created_at="c.date",
        answers="replace(f.answers, '@', CAST(c.id AS text))",
        hits="replace(f.hits, '@', CAST(c.id AS text))",
    )
    Originals(Utterance.objects.all(), "call").copy(
        "c.has_text",
        id=LINE,
        call_id="c.id",
        original_text="CASE WHEN c.is_reviewed AND o.position = 3 AND c.id % 3 = 0"
        " THEN 'Er, ' || o.text ELSE '' END",
    )
    Originals(Document.objects.all(), "call").copy(
        "c.has_text", call_id="c.id", first_line_id="c.id * 1000"
    )
    Originals(Waiting.objects.all(), "call").copy("c.has_text", call_id="c.id")


def _with_open_ids(form: Prefill, positions: dict[int, int]) -> Iterator[str]:
    """The form's answers and hits as JSON, with "@" for the call's part of each utterance's id."""

    def opened(spans: list[list[int]]) -> list[list[Any]]:
        return [[f"<@{positions[line]:03}>", *span] for line, *span in spans]

    answers = {
        key: answer | {name: opened(answer[name]) for name in ("evidence", "key_words")}
        for key, answer in form.answers.items()
    }
    hits = [[tag, detector, opened(spans)] for tag, detector, spans in form.hits]
    return (json.dumps(each).replace('"<', "").replace('>"', "") for each in (answers, hits))


def _copy_reviews() -> None:
    Originals(Review.objects.all(), "call").copy(
        id="c.id",
        call_id="c.id",
        prefill_id="c.id",
        reviewer_id="c.lead",
        chance="CASE WHEN o.is_blind THEN c.chance ELSE c.chance / 2 END",
        started_at="c.next_day",
        submitted_at="c.next_day",
        acknowledged_at="CASE WHEN c.age > 7 THEN c.next_day END",
    )
    Originals(Answer.objects.all(), "review__call").copy(review_id="c.id")
    Originals(Comment.objects.all(), "review__call").copy(
        review_id="c.id", author_id="c.lead", created_at="c.next_day"
    )
    Originals(Event.objects.all(), "call").copy(
        "c.is_reviewed", call_id="c.id", actor_id="c.lead", at="c.next_day"
    )
    Originals(Dispute.objects.all(), "call").copy(
        call_id="c.id",
        review_id="c.id",
        agent_id="c.agent",
        raised_at="c.next_day",
        decided_at="CASE WHEN o.decided_at IS NOT NULL THEN c.next_day END",
    )


def _copy_labels() -> None:
    sentences = Originals(
        Sentence.objects.all(), "utterance__call", position=F("utterance__position")
    )
    labels = Originals(
        Label.objects.all(),
        "sentence__utterance__call",
        position=F("sentence__utterance__position"),
    )
    sentences.copy(
        "c.is_reviewed",
        id=LINE,
        utterance_id=LINE,
        key=f"'s' || ({LINE})",
        settled_at="c.next_day",
    )
    labels.copy("c.is_reviewed", sentence_id=LINE, at="c.next_day")
