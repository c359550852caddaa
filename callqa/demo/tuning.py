"""Names that the transcriber got wrong in the month's calls, and that reviewers put right."""

from callqa.calls.models import Utterance
from callqa.demo.cast import Cast
from callqa.tuning.vocabulary import find_earlier_mentions

# What was said, and what was heard in each of some calls.
MISHEARD = {
    "Fernway": ["Firmway", "fern way", "Fenway", "Firmway", "Fernley", "Firmway", "Fenway"],
    "router": ["rooter", "ruder", "rooter", "route to", "rooter"],
}


def seed(cast: Cast) -> None:
    for said, hearings in MISHEARD.items():
        lines = Utterance.objects.filter(text__contains=said, original_text="")
        one_a_call = {line.call_id: line for line in lines.filter(call__in=list(cast.truth))}
        for line, heard in zip(one_a_call.values(), hearings, strict=False):
            line.original_text = line.text.replace(said, heard)
            line.save(update_fields=["original_text"])
    find_earlier_mentions()
