"""The versions of a call that its page shows, and that each change from that page names."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction

from callqa.calls.models import Call, Utterance
from callqa.reviews.models import Prefill, Review
from callqa.web.seen import require_unchanged, version_of


def result_version(call: Call, review: Review | None, prefill: Prefill | None = None) -> str:
    """Of whose call it is and its submitted review or, without one, of the automatic answers."""
    if review and review.is_submitted:
        return version_of(call.agent_id, review.pk, sorted(review.values.items()))
    return version_of(call.agent_id, sorted(prefill.values.items()) if prefill else None)


def line_version(line: Utterance) -> str:
    return version_of(line.text)


def speakers_version(lines: Iterable[Utterance]) -> str:
    return version_of([line.speaker for line in lines])


@contextmanager
def result_as_seen(call: Call, seen: str | None, *, or_automatic: bool = False) -> Iterator[None]:
    with _locked(call):
        review = call.reviews.submitted().first()
        prefill = call.prefills.filter(is_current=True).first() if or_automatic else None
        subject = "The review" if review else "This call"
        require_unchanged(seen, result_version(call, review, prefill), subject)
        yield


@contextmanager
def lines_as_seen(first: Utterance, last: Utterance | None, seen: str | None) -> Iterator[None]:
    with _locked(first.call):
        stretch = sorted([first.position, (last or first).position])
        lines = first.call.utterances.filter(position__range=stretch)
        require_unchanged(seen, " ".join(map(line_version, lines)), "That line")
        yield


@contextmanager
def speakers_as_seen(call: Call, seen: str | None) -> Iterator[None]:
    with _locked(call):
        require_unchanged(
            seen, speakers_version(call.utterances.defer("words")), "The choice of speakers"
        )
        yield


@contextmanager
def _locked(call: Call) -> Iterator[None]:
    with transaction.atomic():
        call.lock()
        yield
