"""Between a call's rows and the `Dialogue` that models read."""

from collections import defaultdict, deque
from collections.abc import Sequence

from django.db import connection
from django.db.models import Case, F, Value, When

from callqa.calls import lifecycle
from callqa.calls.models import Call, Encoding, Utterance
from ml import dialogue as value
from ml.speech.speakers.roles import contradicts


def store_dialogue(call: Call, dialogue: value.Dialogue, transcriber: str = "") -> None:
    """Give a call its transcript, which must already be redacted."""
    _insert_lines(call, dialogue.utterances)
    call.duration = dialogue.duration
    call.language = dialogue.language
    call.save(update_fields=["duration", "language"])
    lifecycle.transcript_stored(call, transcriber)


def _insert_lines(call: Call, lines: Sequence[value.Utterance]) -> None:
    """`bulk_create` takes several times as long, and SQLite's write lock is held meanwhile."""
    fields = [field for field in Utterance._meta.concrete_fields if not field.primary_key]
    shared = {field.name: field.get_default() for field in fields} | {"call": call.pk}
    rows = (shared | columns_of(line) | {"position": at} for at, line in enumerate(lines))
    names = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {Utterance._meta.db_table} ({names}) VALUES ({places})",
            [
                [each.get_db_prep_value(row[each.name], cursor.db) for each in fields]
                for row in rows
            ],
        )


def add_lines(call: Call, rows: Sequence[Utterance], longer: value.Dialogue) -> None:
    """Store the lines that a dialogue has besides these rows, which keep their ids."""
    if len(longer.utterances) == len(rows):
        return
    waiting = deque(zip(rows, dialogue_of(call, rows).utterances, strict=True))
    added = []
    for position, line in enumerate(longer.utterances):
        if waiting and waiting[0][1] == line:
            waiting.popleft()[0].position = position
        else:
            added.append(Utterance(call=call, position=position, **columns_of(line)))
    # Out of the way first, since no two rows may share a position even for a moment.
    call.utterances.update(position=F("position") + len(longer.utterances))
    Utterance.objects.bulk_update(rows, ["position"], batch_size=500)
    Utterance.objects.bulk_create(added)
    Encoding.objects.filter(call=call).delete()
    lifecycle.transcript_edited(call)


def assign_speakers(call: Call) -> None:
    """Give the two channels' lines to the parties that `agent_channel` says."""
    side = call.agent_channel
    if contradicts(dialogue_of(call, list(call.utterances.all())), side):
        side = "left" if side == "right" else "right"  # The words overrule what was stated.
    speaker = Case(
        When(voice=side, then=Value(value.Speaker.AGENT)),
        default=Value(value.Speaker.CUSTOMER),
    )
    lines = call.utterances.filter(voice__in=Call.Channel.values)
    if lines.exclude(speaker=value.Speaker.OTHER).exclude(speaker=speaker).update(speaker=speaker):
        lifecycle.transcript_edited(call)


def columns_of(utterance: value.Utterance) -> dict[str, object]:
    return {
        "speaker": utterance.speaker,
        "voice": utterance.voice[:100],
        "text": utterance.text,
        "start": utterance.start,
        "end": utterance.end,
        "words": [[w.text, round(w.start, 2), round(w.end, 2)] for w in utterance.words],
        "doubtful": utterance.doubtful,
    }


def rows_of_calls(calls: Sequence[Call], limit: int | None = None) -> dict[int, list[Utterance]]:
    """The calls' utterances in order, by call id. Past `limit` rows the oldest are left out."""
    rows: dict[int, list[Utterance]] = defaultdict(list)
    every = Utterance.objects.filter(call__in=calls).order_by("-call_id", "position")
    for row in every[:limit]:
        rows[row.call_id].append(row)
    return rows


def dialogue_of(call: Call, rows: Sequence[Utterance]) -> value.Dialogue:
    utterances = tuple(
        value.Utterance(
            speaker=value.Speaker(row.speaker),
            text=row.text,
            start=row.start,
            end=row.end,
            words=tuple(value.Word(*word) for word in row.words),
            voice=row.voice,
            doubtful=row.doubtful,
        )
        for row in rows
    )
    return value.Dialogue(utterances, call.duration, call.language)
