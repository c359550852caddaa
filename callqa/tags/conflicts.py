"""Sentences whose labels differ, laid out for an admin to decide."""

from collections.abc import Sequence
from dataclasses import dataclass

from callqa.tags.excerpts import Excerpt, excerpts_of
from callqa.tags.models import Label, Sentence
from callqa.tags.settling import settlement_of
from ml.dialogue import Speaker, Utterance
from ml.patterns.tags import Tag


@dataclass(frozen=True)
class Dispute:
    tag: Tag
    # Each label that considered the tag, with what it said: no, yes, good or bad.
    voices: list[tuple[Label, str]]


@dataclass(frozen=True)
class Conflict:
    sentence: Sentence
    excerpt: Excerpt
    disputes: list[Dispute]


def disputed_tags(sentence: Sentence, tags: Sequence[Tag]) -> list[Tag]:
    """The tags on which a sentence's labels disagree.

    A tag that the rubric has since lost is still included, with its key as its title.
    """
    by_key = {tag.key: tag for tag in tags}
    keys = settlement_of(list(sentence.labels.all())).disputed
    return [by_key.get(key) or Tag(key=key, title=key) for key in keys]


def conflicts_of(sentences: Sequence[Sentence], tags: Sequence[Tag]) -> list[Conflict]:
    """Each sentence with its excerpt and the disagreements among its labels.

    The sentences should be fetched with their calls and their labels.
    """
    spoken = iter(excerpts_of([s.utterance for s in sentences if s.utterance]))
    return [
        Conflict(
            sentence,
            next(spoken) if sentence.utterance else _from_file(sentence),
            [_dispute(sentence, tag) for tag in disputed_tags(sentence, tags)],
        )
        for sentence in sentences
    ]


def _from_file(sentence: Sentence) -> Excerpt:
    before = Utterance(Speaker.UNKNOWN, sentence.before) if sentence.before else None
    return Excerpt(before, Utterance(Speaker(sentence.speaker), sentence.text), None)


def _dispute(sentence: Sentence, tag: Tag) -> Dispute:
    labels = [label for label in sentence.labels.all() if tag.key in label.known]
    return Dispute(tag, [(label, label.tags.get(tag.key, "no") or "yes") for label in labels])
