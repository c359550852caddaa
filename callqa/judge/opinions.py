"""Having the reader read a stored call, and keeping what it said and what that cost."""

import time
from collections.abc import Mapping, Sequence
from functools import partial

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from callqa.calls.dialogues import dialogue_of
from callqa.calls.models import Call, Utterance
from callqa.judge.backends import Local, Server
from callqa.judge.models import Opinion, StoredReading, Usage
from ml.judge.chat import Tokens
from ml.judge.judgement import Judgement
from ml.judge.remote import RemoteJudge
from ml.reader.lines import readable_lines
from ml.reader.reading import ReaderUnavailable, Reading
from ml.rubric.form import Criterion

# Fitting heads can take hours, so it stops for other work this often.
FITTING_TURN_SECONDS = 600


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
    is_unread = not (is_lesson or StoredReading.objects.filter(call=call).exists())
    if not (missing or is_unread):
        return
    rows, start = list(call.utterances.all()), time.monotonic()
    dialogue, reader = dialogue_of(call, rows), None
    try:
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
                reading, found = reader.read(dialogue, criteria, with_turns=with_turns)
                answers = dict(zip(digests, found, strict=True))
                _store(backend, call, rows, reading, answers, is_lesson)
    except ReaderUnavailable as error:
        _count(backend.name, reader, problem=str(error))
        raise
    _count(backend.name, reader, calls=1, seconds=time.monotonic() - start)


def _give_way_while_fitting(start: float, share: float) -> None:
    if time.monotonic() > start + FITTING_TURN_SECONDS:
        raise ReaderUnavailable(f"Heads are being fitted for this model, and are {share:.0%} done.")


def _decided_again(
    backend: Local, call: Call, rows: Sequence[Utterance], questions: Mapping[str, Criterion]
) -> dict[str, Judgement]:
    """Judge again from earlier answers' features, so that new precedents cost no reading."""
    from ml.judge.decision import decide

    if not questions:
        return {}
    earlier = with_features(backend).filter(call=call, question__in=questions)
    index, lines = (
        {row.pk: at for at, row in enumerate(rows)},
        readable_lines(dialogue_of(call, rows)),
    )
    return {
        opinion.question: decide(
            questions[opinion.question],
            opinion.feature_rows,
            lines,
            [tuple(index[pk] for pk in ids) for _, ids in opinion.findings],
            backend.precedents(),
        )
        for opinion in earlier
    }


def with_features(backend: Local) -> QuerySet[Opinion]:
    """The answers, under any precedents, whose features this model's heads gave."""
    current = Opinion.objects.filter(revision=F("call__revision"), features__isnull=False)
    return current.filter(basis=backend.basis).order_by("pk")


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
            value=found.value,
            confidence=found.confidence,
            findings=[[f.met, [rows[line].pk for line in f.lines]] for f in found.findings],
            synthesis=found.synthesis,
            features=None if found.features is None else found.features.tobytes(),
            basis=backend.basis
            if isinstance(backend, Local) and found.features is not None
            else "",
        )
        for digest, found in judgements.items()
    )


def _count(name: str, judge: object, calls: int = 0, seconds: float = 0, problem: str = "") -> None:
    tokens = judge.chat.take_tokens() if isinstance(judge, RemoteJudge) else Tokens()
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
