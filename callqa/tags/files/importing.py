"""Taking a file's labels into the store. Importing the same file again changes nothing."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from django.core.files.base import File
from django.db import transaction

from callqa.accounts.models import Centre, User
from callqa.calls.keys import keyed
from callqa.free_text import masked
from callqa.jobs.queue import enqueue
from callqa.pacing import with_pauses
from callqa.refusal import Refusal
from callqa.rubrics.scopes import all_rubrics
from callqa.tags.files.reading import Entry, read_labels
from callqa.tags.labelling import store_settlement
from callqa.tags.models import KEY_FORM, Label, LabelFile, Sentence
from ml.dialogue import Dialogue, Speaker, Utterance
from ml.errors import UnreadableFile
from ml.redaction.redact import redact
from ml.tables.text import MAX_MEGABYTES

PROBLEMS_SHOWN = 50
# Each batch is one transaction, short enough for annotators to work on meanwhile.
BATCH = 50


@transaction.atomic
def accept_file(upload: "File[bytes]", by: User) -> LabelFile:
    name = masked(upload.name or "")[:255]
    if upload.size > MAX_MEGABYTES * 2**20:
        raise Refusal(f"{name} is over the limit of {MAX_MEGABYTES} MB.")
    file = LabelFile.objects.create(name=name, by=by)
    file.job = enqueue("tags.import_file", file=file.pk, priority=1)
    file.save()
    file.stored.write(upload)
    return file


def import_file(file: LabelFile, progress: Callable[[float], None] = lambda share: None) -> None:
    try:
        with file.stored.local_file() as path:
            found = read_labels(path, all_rubrics().tags)
    except UnreadableFile as error:
        finish(file, [error.naming(file.name)])
        return
    # A file may give a sentence one row for each of its tags.
    rows: dict[str, list[Entry]] = {}
    for entry in found.records:
        rows.setdefault(_key_of(entry), []).append(entry)
    keys, centre = list(rows), Centre.current()
    outcomes: Counter[str] = Counter()
    for first in with_pauses(range(0, len(keys), BATCH)):
        progress(first / len(keys))
        batch = [_redacted(key, rows[key][0], centre) for key in keys[first : first + BATCH]]
        outcomes += _store(batch, [_label(rows[sentence.key], file.by) for sentence in batch])
    file.added, file.changed = outcomes["added"], outcomes["changed"]
    file.unchanged, file.rejected = outcomes["unchanged"], len(found.problems)
    finish(file, [problem.naming(file.name) for problem in found.problems[:PROBLEMS_SHOWN]])


def finish(file: LabelFile, problems: list[str]) -> None:
    file.is_finished, file.problems = True, [problem.replace("\0", "") for problem in problems]
    file.save()
    file.stored.delete()


def _key_of(entry: Entry) -> str:
    """An export's own key. Any other id, such as a row number, could recur in another file."""
    if re.fullmatch(KEY_FORM, entry.id):
        return entry.id
    return "s" + keyed("sentence", entry.call, entry.speaker, entry.before, entry.text)[:20]


def _redacted(key: str, entry: Entry, centre: Centre) -> Sentence:
    # Read together, since the turn before may be the question to which the text is a secret answer.
    other = Speaker.CUSTOMER if entry.speaker == Speaker.AGENT else Speaker.AGENT
    turns = Utterance(other, entry.before), Utterance(entry.speaker, entry.text)
    dialogue = Dialogue(turns, language=centre.language or "en")
    before, line = redact(dialogue, names=centre.masks_names).dialogue.utterances
    return Sentence(
        key=key,
        text=line.text,
        before=before.text,
        speaker=entry.speaker,
        group=entry.call and keyed("group", entry.call),
        transcriber=entry.transcriber,
    )


def _label(entries: Sequence[Entry], by: User) -> Label:
    tags = {key: quality for entry in entries for key, quality in entry.tags.items()}
    known = sorted({key for entry in entries for key in entry.known})
    return Label(by=by, origin=Label.Origin.FILE, tags=tags, known=known)


@transaction.atomic
def _store(sentences: list[Sentence], labels: list[Label]) -> Counter[str]:
    locked = Sentence.objects.select_for_update()
    stored = locked.in_bulk([sentence.key for sentence in sentences], field_name="key")
    outcomes: Counter[str] = Counter()
    new = []
    for sentence, label in zip(sentences, labels, strict=True):
        if sentence.key in stored:
            outcomes["changed" if _revise(stored[sentence.key], label) else "unchanged"] += 1
        else:
            sentence.tags, sentence.known, label.sentence = label.tags, label.known, sentence
            new.append(label)
    Sentence.objects.bulk_create([label.sentence for label in new])
    outcomes["added"] = len(Label.objects.bulk_create(new))
    return outcomes


def _revise(sentence: Sentence, label: Label) -> bool:
    """Add a file's label to a known sentence, and say whether that changed anything.

    It replaces what earlier files said of the same tags. Disagreeing with a person is a conflict.
    """
    if _says_the_same(label, sentence):
        return False
    if earlier := sentence.labels.filter(origin=Label.Origin.FILE).first():
        if _says_the_same(label, earlier):
            return False
        label.tags = {k: q for k, q in earlier.tags.items() if k not in label.known} | label.tags
        label.known = sorted({*earlier.known, *label.known})
        earlier.delete()
    label.sentence = sentence
    label.save()
    store_settlement(sentence)
    return True


def _says_the_same(label: Label, other: Label | Sentence) -> bool:
    theirs = {key: quality for key, quality in other.tags.items() if key in label.known}
    return label.tags == theirs and set(label.known) <= set(other.known)
