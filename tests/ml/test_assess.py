import subprocess
import sys
from dataclasses import replace

import pytest

from ml.assess import NO_MODELS, Models, assess
from ml.assessment import Method
from ml.judge.judgement import Judgement
from ml.rubric.editing import with_part
from tests.ml.rubric.samples import FIXTURES, STARTER, call, quoted, read_call, values
from tests.reader import scripted_reading

GOOD = (
    "A: Good morning, this is Dana, how can I help?",
    "C: My card was declined.",
    "A: I'm sorry to hear that. Can I have your date of birth?",
    "C: [date of birth].",
    "A: I've unblocked it. Is there anything else?",
    "C: No, that's all.",
    "A: Thanks for calling, goodbye.",
)
BAD = (
    "A: Yes?",
    "C: My card was declined.",
    "A: What's your PIN? It's not my problem, damn it. There's nothing I can do.",
    "C: This is ridiculous.",
)
SPANISH = (
    "A 0-4: Buenos días, soy Ana, ¿en qué puedo ayudarle? #greeting #agent_name #asks_reason",
    "C 4-8: Perdí mi tarjeta y quiero hablar con su jefe. #trouble #complaint",
    "A 30-34: Pues haberla cuidado mejor. #rudeness",
    "C 34-38: Qué vergüenza. #unresolved #unsolved",
    "A 38-40: Bye.",
)
CONDUCT = {"protects_secrets", "courteous", "no_profanity"} | {
    criterion.key
    for section in STARTER.children
    if section.key in ("care", "resolution")
    for criterion in section.criteria
}


def assessed(*lines, models=NO_MODELS, **fields):
    """With a reader that agrees with the phrases."""
    dialogue = call(*lines, **fields)
    return assess(dialogue, STARTER, models, reading=scripted_reading(dialogue))


def with_line(line, rubric=STARTER, **options):
    """The good call with one more line, in which alone the reader finds anything."""
    dialogue, reading = read_call(*GOOD[:4], line, *GOOD[4:])
    return dialogue, assess(dialogue, rubric, reading=reading, **options)


def test_a_good_call_that_has_been_read_gets_full_marks():
    found = assessed(*GOOD)
    assert (found.score, found.awaits_reading, found.findings.taablm_score) == (100, False, None)
    assert (values(found)["resolved"], values(found)["correct_information"]) == ("yes", "unsure")
    evidence = found.findings.answers["agent_name"].evidence
    assert quoted(call(*GOOD), evidence) == ["this is Dana, how"]


def test_a_worse_call_is_a_greater_risk():
    assert assessed(*BAD).risk.value > assessed(*GOOD).risk.value


@pytest.mark.parametrize("lines", [GOOD, BAD], ids=["good", "bad"])
def test_until_a_call_is_read_its_conduct_and_resolution_are_unsure(lines):
    found = assess(call(*lines), STARTER)
    assert {key: values(found)[key] for key in CONDUCT} == dict.fromkeys(CONDUCT, "unsure")
    assert (found.score, found.awaits_reading, found.suspected_auto_fails) == (None, True, ())


def test_a_doubtful_reading_neither_accuses_nor_clears():
    dialogue = call(*BAD)
    reading = replace(scripted_reading(dialogue), doubt="an unfamiliar language")
    found = assess(dialogue, STARTER, reading=reading)
    assert {values(found)[key] for key in CONDUCT} == {"unsure"}
    assert found.findings.answers["courteous"].note == "an unfamiliar language"


@pytest.mark.parametrize(
    ("mark", "value", "auto_fails"),
    [("", "unsure", ()), (" #asks_secret", "no", ("protects_secrets",))],
)
def test_a_phrase_is_an_auto_fail_only_if_its_head_agrees(mark, value, auto_fails):
    dialogue, found = with_line(f"A: What's your password?{mark}")
    answer = found.findings.answers["protects_secrets"]
    assert (answer.value, found.suspected_auto_fails) == (value, auto_fails)
    assert quoted(dialogue, answer.evidence) == ["What's your password"]


@pytest.mark.parametrize(
    ("said", "auto_fails"),
    [(None, ()), ("yes", ()), ("unsure", ()), ("no", ("protects_secrets",))],
)
def test_a_phrase_without_a_head_is_an_auto_fail_only_if_the_reader_confirms_it(said, auto_fails):
    rubric = with_part(STARTER, STARTER.tag("asks_secret").model_copy(update={"head": None}))
    judgements = {"protects_secrets": Judgement(said)} if said else {}
    _, found = with_line("A: What's your password?", rubric, judgements=judgements)
    assert found.suspected_auto_fails == auto_fails
    assert values(found)["protects_secrets"] == ("no" if auto_fails else "unsure")


@pytest.mark.parametrize(("chance", "value"), [(0.3, "unsure"), (0.95, "no")])
@pytest.mark.parametrize(
    ("head", "key"), [("rudeness", "courteous"), ("false_promise", "no_misleading")]
)
def test_an_uncertain_turn_is_unsure_and_a_sure_one_fails_with_its_line(head, key, chance, value):
    dialogue, found = with_line(f"A: Most people manage it. #{head}={chance}")
    answer = found.findings.answers[key]
    assert (answer.value, quoted(dialogue, answer.evidence)) == (value, ["Most people manage it."])


def test_one_misleading_line_fails_a_call_whose_script_is_intact():
    assert with_line("A: They always approve these.")[1].score >= STARTER.pass_mark
    assert with_line("A: They always approve these. #false_promise")[1].score < STARTER.pass_mark


def test_a_call_in_another_language_is_answered_through_heads_alone():
    dialogue, reading = read_call(*SPANISH, language="es")
    found = assess(dialogue, STARTER, reading=reading)
    given = values(found)
    assert [given[key] for key in ("agent_name", "courteous", "resolved")] == ["yes", "no", "no"]
    # "Bye" is among the English phrases, and only a phrase tells a hold from dead air.
    assert (given["farewell"] != "yes", given["no_dead_air"]) == (True, "unsure")
    assert {hit.detector for hit in found.findings.hits} == {"reader"}
    assert [alert.tag for alert in found.alerts] == ["complaint"]


def test_an_unread_call_in_another_language_is_unsure():
    found = values(assess(read_call(*SPANISH, language="es")[0], STARTER))
    assert {key for key, value in found.items() if value != "unsure"} == {"lets_finish"}
    assert assessed(*GOOD, language="en-GB").score == 100


def test_speakers_that_were_not_told_apart_give_a_risk_but_no_score():
    found = assessed(*(f"U{line[1:]}" for line in GOOD), "U: Damn.")
    assert {values(found)[key] for key in ("greets", "courteous", "no_profanity")} == {"unsure"}
    assert (found.score, found.suspected_auto_fails, found.unscorable) == (None, (), "")
    assert found.risk.value is not None


def test_one_unattributed_line_casts_doubt_only_on_what_it_says():
    found = values(assessed(*GOOD, "U: Damn."))
    assert (found["no_profanity"], found["courteous"]) == ("unsure", "yes")


def test_a_method_that_proved_unreliable_answers_unsure():
    models = Models(unreliable=frozenset({("thanks", Method.RULE), ("greets", Method.TAABLM)}))
    found = values(assessed(*GOOD, models=models))
    assert (found["thanks"], found["greets"]) == ("unsure", "yes")


def test_an_unscorable_call_has_neither_score_nor_risk():
    found = assessed(*GOOD[:2], duration=9)
    assert (found.unscorable, found.score, found.risk.value) == ("too short", None, None)
    assert assessed().unscorable == "no conversation"


def test_swearing_is_flagged_however_short_the_call():
    found = assessed("A: Piss off.", "C: What?", duration=5)
    assert (found.unscorable, found.suspected_auto_fails) == ("", ("no_profanity",))


def test_assessing_without_models_loads_no_heavy_library():
    script = (
        "import sys; from ml.assess import assess; from tests.ml.rubric.samples import *;"
        "dialogue, reading = read_call('A: Hello, how can I help you?', 'C: My card is lost.');"
        "assess(dialogue, STARTER, reading=reading);"
        "print(sorted({'torch', 'sklearn', 'transformers'} & sys.modules.keys()))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=FIXTURES.parent, text=True)
    assert output.strip() == "[]"
