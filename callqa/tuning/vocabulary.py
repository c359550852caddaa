"""The names and terms that join the vocabulary because reviewers keep correcting them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from callqa.accounts import audit
from callqa.accounts.models import User
from callqa.calls.keys import keyed
from callqa.calls.models import Call
from callqa.tuning.corrections import corrected_lines, corrections_of
from callqa.tuning.models import Mention, RemovedWord
from ml.speech import vocabulary as value
from ml.speech.tuning.corrections import plain_words

LATEST_MENTIONS, LATEST_LINES = 3000, 1000
# Each one lengthens the prompt of every window, and may be heard where it was not said.
MOST_TERMS = 15


@dataclass(frozen=True)
class Learned:
    term: value.Term
    # Of the calls in which it was corrected. None stands for uploads.
    sources: frozenset[int | None]
    is_removed: bool

    def suits(self, call: Call) -> bool:
        """Sources can be different companies, whose names must stay out of each other's calls."""
        return call.source_id is None or not self.sources.isdisjoint((call.source_id, None))


def learned_terms(accuses: Callable[[str], bool]) -> list[Learned]:
    """The terms, removed ones included, the most useful first.

    None `accuses` an agent: Whisper would hear it more readily.
    """
    rows = _latest_mentions().values_list(
        "utterance__call", "utterance__call__source", "utterance", "word", "phrase", "is_personal"
    )
    source_of = {row[0]: row[1] for row in rows}
    removed = set(RemovedWord.objects.values_list("digest", flat=True))
    return [
        Learned(
            term,
            frozenset(source_of[call] for call in term.calls),
            not removed.isdisjoint(_digests(_words_of(term))),
        )
        for term in value.terms_from((row[0], value.Mention(*row[2:])) for row in rows)
        if not accuses(term.text)
    ]


def terms_for(call: Call, learned: Iterable[Learned]) -> list[str]:
    usable = (each for each in learned if not each.is_removed and each.suits(call))
    return [each.term.text for each in usable][:MOST_TERMS]


@transaction.atomic
def remove_term(term: value.Term, by: User) -> None:
    _remove_words(term.words)
    audit.record(by, audit.Action.SETTINGS, "Removed a learned term from the vocabulary")


@transaction.atomic
def restore_term(term: value.Term, by: User) -> None:
    RemovedWord.objects.filter(digest__in=_digests(_words_of(term))).delete()
    audit.record(by, audit.Action.SETTINGS, "Put a learned term back into the vocabulary")


def follow_transcript(call: Call, is_first: bool, masked: str = "", **_: object) -> None:
    if is_first:
        return
    if masked:
        _keep_out(masked)
    Mention.objects.filter(utterance__call=call).delete()
    if corrected_lines().filter(call=call).exists():
        _store_mentions(call)


def find_earlier_mentions() -> None:
    """Look through the latest corrections that have no mentions, as those of an older release."""
    calls = set(corrected_lines().values_list("call", flat=True)[:LATEST_LINES])
    noted = Mention.objects.values("utterance__call")
    for pk in Call.objects.filter(pk__in=calls).exclude(pk__in=noted).values_list("pk", flat=True):
        with transaction.atomic():
            if call := Call.objects.select_for_update().filter(pk=pk).first():
                follow_transcript(call, is_first=False)


def _store_mentions(call: Call) -> None:
    rows = list(call.utterances.all())
    Mention.objects.bulk_create(
        Mention(utterance=rows[m.line], word=m.word, phrase=m.phrase, is_personal=m.is_personal)
        for m in value.mentions_in(corrections_of(call, rows))
    )


def _keep_out(masked: str) -> None:
    """What was masked in one call must not be learned from the others.

    Only words that could join are noted, since even a hash of a secret should not be kept.
    """
    phrases = _latest_mentions().values_list("phrase", flat=True)
    _remove_words(_bare_words(masked) & _bare_words(" ".join(phrases)))


def _latest_mentions() -> QuerySet[Mention]:
    return Mention.objects.order_by("-utterance")[:LATEST_MENTIONS]


def _remove_words(words: Iterable[str]) -> None:
    rows = [RemovedWord(digest) for digest in _digests(words)]
    RemovedWord.objects.bulk_create(rows, ignore_conflicts=True)


def _words_of(term: value.Term) -> set[str]:
    return {*term.words, *term.text.split()}


def _bare_words(text: str) -> set[str]:
    return {word.removesuffix("'s") for word in plain_words(text)}


def _digests(words: Iterable[str]) -> set[str]:
    return {keyed("term", word) for word in _bare_words(" ".join(words))}
