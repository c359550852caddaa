"""A small rubric whose phrases miss paraphrases and raise a false alarm, and calls for it."""

import itertools
import random

from callqa.learning.gate import is_held_out
from callqa.reviews.holds import hold
from callqa.reviews.models import QueueEntry, Review
from tests.callqa.reviews.drawing import give_chance
from tests.factories import reviewed, scored_call

RUBRIC = """\
key: shop
title: Shop
children:
  - {key: offers, title: Offered an upgrade, rule: upsell}
  - {key: polite, title: Was polite, rule: not rude}
tags:
  - {key: upsell, title: Offers an upgrade, phrases: [special offer]}
  - {key: rude, title: Is rude, kind: forbidden, phrases: [shut]}
"""
OFFERS = [
    f"{start} {product}?"
    for product in ("premium", "the gold plan", "our bigger bundle", "full cover", "fibre", "pro")
    for start in ("Would you like to move up to", "Can I interest you in", "How about trying")
]
NEW_OFFERS = [
    "Would you like to move up to the family package?",
    "Can I interest you in our platinum plan?",
    "How about trying the unlimited bundle?",
]
CHAT = [
    "Let me look that up for you.",
    "Your parcel left the depot on Monday.",
    "Would you like me to send the receipt again?",
    "I have changed the address on the order.",
    "Can I have your postcode, please?",
    "The refund takes three working days.",
    "I can see the payment on the account.",
    "The courier will ring before he comes.",
]


def transcript(*lines, seed=0):
    rng = random.Random(seed)
    said = [*rng.sample(CHAT, 3), *lines]
    rng.shuffle(said)
    return "\n".join(
        [
            "Agent: Good morning, how can I help you today?",
            "Customer: I am ringing about the order that I placed with you last week.",
            *(f"Agent: {line}\nCustomer: All right, I see." for line in said),
            "Agent: Thank you for calling, goodbye.",
        ]
    )


def shop_call(agent, *lines, held_out=False, **fields):
    """The id decides whether a call is held out, so it is chosen here."""
    taken = set(QueueEntry.objects.values_list("pk", flat=True))
    pk = next(n for n in itertools.count(1) if n not in taken and is_held_out(n) == held_out)
    return scored_call(agent, transcript(*lines, seed=pk), pk=pk, **fields)


def reviewed_blind(call, reviewer, **answers):
    hold(call, reviewer)
    Review.objects.filter(call=call).update(pick="random", chance=0.5, is_blind=True)
    give_chance(0.5, call)
    return reviewed(call, reviewer, **answers)


def review_a_month(agent, reviewer, count, held_out=False):
    """Half of the calls make an offer that the phrases miss, and the reviewer says so."""
    for number in range(count):
        if number % 2:
            offer = OFFERS[number // 2 % len(OFFERS)]
            reviewed(shop_call(agent, offer, held_out=held_out), reviewer, offers="yes")
        else:
            reviewed(shop_call(agent, held_out=held_out), reviewer)
