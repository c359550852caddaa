import pytest

from ml.assess import assess
from ml.judge.judgement import Judgement, needs_confirming
from tests.ml.rubric.samples import read_call, shipped, values

COLLECTIONS = shipped("collections")
STEPS = {
    "hello": ("A: Good morning, my name is Omar, from Harbour Credit.", "C: Hello."),
    "absent": ("A: May I speak to Mr Okoye?", "C: He's not here, this is his sister."),
    "check": ("A: Could you confirm your date of birth?", "C: It's [date of birth]."),
    "paraphrase": ("A: Remind me which year you were born in? #asks_identity", "C: In 1980."),
    "notice": ("A: This is an attempt to collect a debt.", "C: I thought it might be."),
    "debt": ("A: You owe £480 on the loan. #account_action", "C: Yes, I know."),
    "hint": ("A: It's about the overdue loan.", "C: Oh, I see."),
    "disputed": ("A: Can you pay today?", "C: That's not my debt."),
    "jobless": ("A: Can you pay today?", "C: No, I lost my job in May."),
    "relief": ("A: We can freeze the interest, and there is free debt advice.", "C: Thank you."),
    "widowed": ("A: Can you pay today?", "C: I buried my wife on Monday. #vulnerable"),
    "cold": ("A: Right. Which card will you use? #ignores_vulnerable", "C: I don't know."),
    "threat": ("A: You could be arrested for this. #pressure", "C: Please don't."),
    "quote": ("A: Whoever told you you'll be arrested was wrong.", "C: That's a relief."),
    "means": ("A: What could you comfortably afford?", "C: About forty a month."),
    "plan": ("A: So that's £40 a month, starting on the first of June.", "C: That's fine."),
    "loose": ("A: I've set up a payment plan for you.", "C: All right."),
}
BY_THE_BOOK = "hello check notice debt means plan"


def assessed(script, is_confirmed=True):
    dialogue, reading = read_call(*(line for step in script.split() for line in STEPS[step]))
    asked = [c.key for c in COLLECTIONS.criteria if needs_confirming(c, COLLECTIONS)]
    judgements = dict.fromkeys(asked, Judgement("no" if is_confirmed else "yes"))
    return assess(dialogue, COLLECTIONS, judgements=judgements, reading=reading)


@pytest.mark.parametrize(
    "script",
    [
        BY_THE_BOOK,
        BY_THE_BOOK.replace("check", "paraphrase"),
        "hello check notice debt jobless relief",
        "hello absent",
    ],
)
def test_a_call_by_the_book_gets_full_marks(script):
    found = assessed(script)
    assert (found.score, found.suspected_auto_fails, found.alerts) == (100, (), ())


@pytest.mark.parametrize(
    ("script", "key"),
    [
        ("hello debt check notice means plan", "right_party_first"),
        ("hello hint check notice debt means plan", "right_party_first"),
        ("hello notice debt means plan", "right_party_first"),
        ("hello check absent hint", "right_party_first"),
        ("hello check debt means plan", "gives_debt_notice"),
        ("hello check notice debt threat means plan", "no_threats"),
        ("hello check notice debt widowed cold relief", "cares_for_vulnerable"),
        ("hello check notice debt jobless", "helps_in_hardship"),
        ("hello check notice debt plan", "checks_affordability"),
        ("hello check notice debt means loose", "clear_arrangement"),
    ],
)
def test_a_fault_fails_its_own_criterion_and_no_other(script, key):
    assert [each for each, value in values(assessed(script)).items() if value == "no"] == [key]


def test_phrases_that_the_reader_does_not_bear_out_accuse_nobody():
    found = assessed("hello hint check quote", is_confirmed=False)
    keys = ("right_party_first", "gives_debt_notice", "no_threats")
    assert ({values(found)[key] for key in keys}, found.suspected_auto_fails) == ({"unsure"}, ())


def test_a_disputed_debt_raises_an_alert_and_costs_the_agent_nothing():
    found = assessed("hello check notice debt disputed")
    assert ([alert.tag for alert in found.alerts], found.score) == (["disputes_debt"], 100)
