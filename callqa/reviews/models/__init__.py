from callqa.reviews.models.alert import Alert
from callqa.reviews.models.chance_block import ChanceBlock
from callqa.reviews.models.dispute import Dispute
from callqa.reviews.models.prefill import MachineAnswer, Prefill, StoredSpan, section_scores
from callqa.reviews.models.queue_entry import QueueEntry, QueueEntryQuerySet, Reranking
from callqa.reviews.models.review import (
    Answer,
    Comment,
    Evidence,
    Review,
    ReviewQuerySet,
    blind_calls_of,
    of_call,
)

__all__ = [
    "Alert",
    "Answer",
    "ChanceBlock",
    "Comment",
    "Dispute",
    "Evidence",
    "MachineAnswer",
    "Prefill",
    "QueueEntry",
    "QueueEntryQuerySet",
    "Reranking",
    "Review",
    "ReviewQuerySet",
    "StoredSpan",
    "blind_calls_of",
    "of_call",
    "section_scores",
]
