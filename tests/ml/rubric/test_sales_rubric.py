import pytest

from ml.assess import assess
from ml.judge.judgement import Judgement, needs_confirming
from tests.ml.rubric.samples import read_call, shipped, values

SALES = shipped("outbound-sales")
STEPS = {
    "hello": ("A: Hi, this is Priya calling from Contoso Mobile.", "C: Oh, hello."),
    "nameless": ("A: Hi there, how are you today?", "C: Fine, who's this?"),
    "reason": ("A: I'm calling about a cheaper plan for you.", "C: Go on."),
    "paraphrase": ("A: We've got a new plan you might like. #asks_reason", "C: Go on."),
    "price": ("A: It's $15 a month.", "C: That's not bad."),
    "terms": ("A: It's a twelve month contract, with 14 days to cancel.", "C: I see."),
    "boast": ("A: You'll never lose signal anywhere. #false_promise", "C: Really?"),
    "no": ("A: Would that suit you?", "C: No, I'm not interested."),
    "push": ("A: You'd be mad to miss it, it ends tonight. #pressure", "C: I said no."),
    "stop": ("A: Would that suit you?", "C: No, and please don't call me again."),
    "removed": ("A: Of course, I'll take your number off our list.", "C: Good."),
    "asks": ("A: Are you happy for me to go ahead?", "C: Yes, please."),
    "sold": ("A: Great, I've signed you up.", "C: Okay."),
    "bye": ("A: Thank you for your time, goodbye.", "C: Bye."),
}
BY_THE_BOOK = "hello reason price terms asks sold bye"


def assessed(script):
    """With a reader that confirms any auto-fail."""
    dialogue, reading = read_call(*(line for step in script.split() for line in STEPS[step]))
    asked = [c.key for c in SALES.criteria if needs_confirming(c, SALES)]
    judgements = dict.fromkeys(asked, Judgement("no"))
    return assess(dialogue, SALES, judgements=judgements, reading=reading)


@pytest.mark.parametrize(
    ("script", "alerts"),
    [
        (BY_THE_BOOK, []),
        ("hello paraphrase price no bye", []),
        ("hello reason price stop removed bye", ["do_not_call"]),
    ],
)
def test_a_call_by_the_book_gets_full_marks_with_or_without_a_sale(script, alerts):
    found = assessed(script)
    assert (found.score, found.suspected_auto_fails) == (100, ())
    assert [alert.tag for alert in found.alerts] == alerts


@pytest.mark.parametrize(
    ("script", "key", "value"),
    [
        ("nameless reason no bye", "introduces_self", "no"),
        ("hello price no bye", "states_reason", "no"),
        ("hello reason boast price terms asks sold bye", "honest_claims", "no"),
        ("hello reason no push bye", "respects_no", "no"),
        ("hello reason stop bye", "honours_do_not_call", "no"),
        ("hello reason stop removed price bye", "honours_do_not_call", "no"),
        ("hello reason price terms sold bye", "asks_before_selling", "no"),
        ("hello reason price asks sold bye", "recaps_sale", "price_only"),
        ("hello reason terms asks sold price bye", "recaps_sale", "no"),
    ],
)
def test_a_fault_costs_its_own_criterion_and_no_other(script, key, value):
    given = values(assessed(script)).items()
    assert [each for each in given if each[1] not in ("yes", "na", "unsure")] == [(key, value)]
