"""Survey answers and repeat calls, which follow how well each composed call really went."""

import random
from collections import defaultdict
from datetime import timedelta

from callqa.calls.keys import name_key, phone_key, phone_keys
from callqa.calls.models import Call, Key
from callqa.demo.cast import Cast
from callqa.demo.dialogues import DemoCall
from callqa.outcomes.callers import note_caller
from callqa.outcomes.repeats import work_out_some
from callqa.outcomes.surveys import store_surveys, survey_of
from ml.assessment import NO, YES
from ml.outcomes.repeats import WINDOW
from ml.outcomes.scales import FIVE, TEN, Kind, answer_of

# Far more than in life, so that a month of a small centre has something to show.
ANSWERING = 0.6
WITHHELD = 0.05


def seed(cast: Cast) -> None:
    rng = random.Random(2)
    calls = list(Call.objects.filter(pk__in=cast.truth).order_by("started_at"))
    keys = [Key(call=call, digest=name_key(call.external_id)) for call in calls]
    Key.objects.bulk_create(keys, ignore_conflicts=True)
    _survey(calls, cast, rng)
    _give_numbers(calls, cast, rng)
    while work_out_some():
        pass


def _how_it_went(call: DemoCall) -> float:
    """From 0 to 1. Customers mind most whether their problem was solved."""
    verdicts = [value == YES for value in call.truth.values() if value in (YES, NO)]
    manners = sum(verdicts) / len(verdicts) if verdicts else 0.5
    return 0.5 * manners + 0.5 * (call.truth["resolved"] != NO)


def _survey(calls: list[Call], cast: Cast, rng: random.Random) -> None:
    surveys = []
    for call in calls:
        if cast.truth[call.pk].scorable and rng.random() < ANSWERING:
            for kind, scale in ((Kind.CSAT, FIVE), (Kind.NPS, TEN)):
                share = min(max(rng.gauss(_how_it_went(cast.truth[call.pk]), 0.2), 0), 1)
                answer = answer_of(
                    kind, round(scale.worst + share * (scale.best - scale.worst)), scale
                )
                surveys.append(survey_of(answer, call.date + timedelta(hours=1), call.external_id))
    store_surveys(surveys)


def _give_numbers(calls: list[Call], cast: Cast, rng: random.Random) -> None:
    """A customer whose call went badly is likely to make the next one on the same topic."""
    calling_again: dict[str, list[tuple[Call, str]]] = defaultdict(list)
    for at, call in enumerate(calls):
        if rng.random() < WITHHELD:
            continue
        composed = cast.truth[call.pk]
        # A range that is kept for drama, and is never given to anyone.
        number, waiting = f"+44 7700 900{at % 1000:03}", calling_again[composed.topic]
        if waiting:
            earlier, earlier_number = waiting.pop()
            number = earlier_number if call.date - earlier.date <= WINDOW else number
        keys = [Key(call=call, digest=digest) for digest in phone_keys(number)]
        Key.objects.bulk_create(keys, ignore_conflicts=True)
        note_caller(call, phone_key(number))
        if composed.scorable and rng.random() > _how_it_went(composed):
            waiting.append((call, number))
