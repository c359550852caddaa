"""Having the reader read a stored call, and keeping what it said and what that cost."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from callqa.calls.dialogues import dialogue_of
from callqa.calls.models import Call, Utterance
from callqa.jobs.deadlines import time_limit
from callqa.jobs.queue import enqueue
from callqa.judge.backends import TIME_TO_LOAD, Local, Server
from callqa.judge.models import Opinion, StoredReading, Usage
from ml.judge.chat import Tokens, Unfinished
from ml.judge.judgement import Judgement
from ml.judge.remote import ServerReader
from ml.reader.lines import readable_lines, set_aside_note
from ml.reader.reading import ReaderUnavailable, Reading
from ml.rubric.form import Criterion

if TYPE_CHECKING:
    from ml.judge.precedents import Precedents

# Fitting heads can take hours, so it stops for other work this often.
FITTING_TURN_SECONDS = 600
# The time limit for reading. That for a character is about ten times what one core takes.
TIME_A_CALL, TIME_A_CHARACTER = timedelta(minutes=15), timedelta(seconds=0.1)
NO_READING = "the reader could not read this call"


def valid_opinions(judge: str) -> QuerySet[Opinion]:
    return Opinion.objects.filter(judge=judge, revision=F("call__revision"))


def ask(
    backend: Server | Local, call: Call, questions: Mapping[str, Criterion], is_lesson: bool = False
) -> None:
    """Store the call's reading and the answers to these questions, as far as it lacks them.

    A lesson is asked only to teach the local judge, and gets no reading.
    """
    known = set(valid_opinions(backend.name).filter(call=call).values_list("question", flat=True))
    missing = {digest: each for digest, each in questions.items() if digest not in known}
    reading_of_call = StoredReading.objects.settled_for(backend.name).filter(call=call)
    is_unread = not (is_lesson or reading_of_call.exists())
    if not (missing or is_unread):
        return
    rows, start = list(call.utterances.all()), time.monotonic()
    dialogue, reader, was_read = dialogue_of(call, rows), None, False
    offsets = _offsets(backend)
    try:
        with time_limit(TIME_TO_LOAD):
            reader = backend.load(partial(_give_way_while_fitting, start))
        if isinstance(backend, Local):
            again = _decided_again(backend, call, rows, missing)
            _store(backend, call, rows, None, again, is_lesson)
            rounds = [([digest for digest in missing if digest not in again], is_unread)]
        else:
            # One request at a time, so that a failure loses no answer that was paid for.
            rounds = [([], is_unread), *(([digest], False) for digest in missing)]
        for digests, with_turns in rounds:
            # Words masked since the transcript was read must not go out with the next question.
            if (digests or with_turns) and _unchanged(call).exists():
                criteria = [missing[digest] for digest in digests]
                suspects = _suspects(call, rows, criteria)
                with time_limit(_time_to_read(rows, len(criteria))):
                    reading, found = reader.read(
                        dialogue, criteria, with_turns=with_turns, suspects=suspects
                    )
                answers, was_read = dict(zip(digests, found, strict=True)), True
                if with_turns and reading is None:
                    # Left unread, it would go back and forth between reading and assessing.
                    reading = Reading.from_chances(0, {}, doubt=NO_READING)
                _store(backend, call, rows, reading, answers, is_lesson)
    except Unfinished:
        _count(backend.name, reader)  # The server works, so other calls need not wait.
        raise
    except ReaderUnavailable as error:
        _count(backend.name, reader, problem=str(error))
        raise
    # Deciding again takes no time, and would flatter the measured pace.
    if was_read:
        _count(backend.name, reader, calls=1, seconds=time.monotonic() - start)
    for digest, offset in _offsets(backend).items():
        # A check ended while the call was being read.
        if digest in missing and offset != offsets.get(digest):
            enqueue("judge.apply_check", question=digest)


def _time_to_read(rows: Sequence[Utterance], questions: int) -> timedelta:
    return TIME_A_CALL + TIME_A_CHARACTER * sum(len(row.text) for row in rows) * (1 + questions)


def _suspects(call: Call, rows: Sequence[Utterance], criteria: Sequence[Criterion]) -> list[int]:
    """The indexes of the utterances that these criteria's rules have found."""
    prefill = call.prefills.filter(is_current=True).only("answers", "call").first()
    answers = [prefill.answers.get(c.key) for c in criteria] if prefill else []
    found = {span[0] for answer in answers if answer for span in answer["evidence"]}
    return [at for at, row in enumerate(rows) if row.pk in found]


def _offsets(backend: Server | Local) -> dict[str, list[float]]:
    return backend.offsets() if isinstance(backend, Local) else {}


def _give_way_while_fitting(start: float, share: float) -> None:
    if time.monotonic() > start + FITTING_TURN_SECONDS:
        raise ReaderUnavailable(f"Heads are being fitted for this model, and are {share:.0%} done.")


def _decided_again(
    backend: Local, call: Call, rows: Sequence[Utterance], questions: Mapping[str, Criterion]
) -> dict[str, Judgement]:
    """Judge again from earlier answers' features, so that new precedents cost no reading."""
    earlier = list(with_features(backend).filter(call=call, question__in=questions))
    if not earlier:
        return {}
    precedents = backend.precedents()
    found = {o.question: decide_again(o, questions[o.question], rows, precedents) for o in earlier}
    return {digest: judgement for digest, judgement in found.items() if judgement}


def decide_again(
    opinion: Opinion, criterion: Criterion, rows: Sequence[Utterance], precedents: "Precedents"
) -> Judgement | None:
    """The judgement that an answer's stored features give now, unless they no longer fit."""
    from ml.judge.decision import decide

    index = {row.pk: at for at, row in enumerate(rows)}
    cited = {pk for _, ids in opinion.findings for pk in ids}
    if not (opinion.has_features_for(criterion) and cited <= index.keys()):
        return None
    dialogue = dialogue_of(opinion.call, rows)
    evidence = [tuple(index[pk] for pk in ids) for _, ids in opinion.findings]
    found = decide(criterion, opinion.feature_rows, readable_lines(dialogue), evidence, precedents)
    return replace(found, synthesis=found.synthesis + set_aside_note(dialogue))


def columns_of(found: Judgement, rows: Sequence[Utterance]) -> dict[str, Any]:
    """What a judgement says, as the fields of an `Opinion`."""
    return {
        "value": found.value,
        "confidence": found.confidence,
        "findings": [[f.met, [rows[line].pk for line in f.lines]] for f in found.findings],
        "synthesis": found.synthesis,
    }


def with_features(backend: Local) -> QuerySet[Opinion]:
    """The answers, under any precedents, whose features this model's heads gave."""
    current = Opinion.objects.filter(revision=F("call__revision"), features__isnull=False)
    return current.filter(basis=backend.basis).select_related("call").order_by("pk")


def _unchanged(call: Call) -> QuerySet[Call]:
    return Call.objects.filter(pk=call.pk, revision=call.revision)


@transaction.atomic
def _store(
    backend: Server | Local,
    call: Call,
    rows: Sequence[Utterance],
    reading: Reading | None,
    judgements: Mapping[str, Judgement],
    is_lesson: bool,
) -> None:
    if not _unchanged(call).select_for_update().exists():
        return
    judge = backend.name
    if reading:
        fields = {"reader": judge, "basis": reading.basis, "doubt": reading.doubt}
        StoredReading(call=call, data=reading.to_bytes(), **fields).save()
    call.opinions.filter(judge=judge, question__in=judgements).delete()
    Opinion.objects.bulk_create(
        Opinion(
            call=call,
            revision=call.revision,
            question=digest,
            judge=judge,
            is_lesson=is_lesson,
            **columns_of(found, rows),
            features=None if found.features is None else found.features.tobytes(),
            basis=backend.basis
            if isinstance(backend, Local) and found.features is not None
            else "",
        )
        for digest, found in judgements.items()
    )


def _count(name: str, judge: object, calls: int = 0, seconds: float = 0, problem: str = "") -> None:
    tokens = judge.chat.take_tokens() if isinstance(judge, ServerReader) else Tokens()
    usage, _ = Usage.objects.get_or_create(judge=name, day=timezone.localdate())
    Usage.objects.filter(pk=usage.pk).update(
        calls=F("calls") + calls,
        seconds=F("seconds") + seconds,
        requests=F("requests") + tokens.requests,
        tokens_read=F("tokens_read") + tokens.read,
        tokens_written=F("tokens_written") + tokens.written,
        problem=problem,
        tried_at=timezone.now(),
    )


def problem_of(judge: str) -> Usage | None:
    """The record of the judge's latest attempt, if that failed."""
    latest = Usage.objects.filter(judge=judge).first()
    return latest if latest and latest.problem else None
