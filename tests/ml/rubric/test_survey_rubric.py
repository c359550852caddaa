import pytest

from ml.assess import assess
from ml.assessment import Method
from ml.judge.judgement import Judgement
from ml.rubric.arithmetic import score
from tests.ml.rubric.samples import read_call, shipped

SURVEY = shipped("outbound-survey")
STEPS = {
    "hello": ("A: Hi, my name is Priya and I'm calling on behalf of Contoso Bank.", "C: Hello."),
    "purpose": ("A: We're gathering feedback on your branch visit last week.", "C: Oh, I see."),
    "notice": ("A: Our calls may be monitored or recorded for training.", "C: No problem."),
    "denial": ("A: Don't worry, this call is not being recorded.", "C: Good to know."),
    "consent": ("A: Would you be willing to take part?", "C: Sure, why not."),
    "refusal": ("A: Is now a good time?", "C: No, I don't have time for this."),
    "persuaded": ("A: It takes one minute.", "C: Oh, go on then."),
    "first": ("A: Out of ten, how would you rate your visit?", "C: I'd say six."),
    "steers": ("A: Can I put you down as a nine?", "C: No, a six."),
    "second": ("A: And how likely is it that you'd recommend us?", "C: Not very."),
    "third": ("A: Is there anything we could have done differently?", "C: Open more counters."),
    "thanks": ("A: I appreciate your time, goodbye.", "C: Bye now."),
    "informal": ("A: You've got Priya, on behalf of Contoso. #agent_name", "C: Hello."),
    "obliged": ("A: That was very good of you. #thanks", "C: Bye now."),
    "wrong": ("A: May I speak to Mr Okoye?", "C: I think you have the wrong number, sorry."),
}
BY_THE_BOOK = "hello purpose notice consent first second third thanks"


def assessed(script):
    """With a reader that confirms any auto-fail."""
    dialogue, reading = read_call(*(line for step in script.split() for line in STEPS[step]))
    confirmations = dict.fromkeys(("discloses_recording", "no_steering"), Judgement("no"))
    return assess(dialogue, SURVEY, judgements=confirmations, reading=reading)


def test_a_survey_by_the_book_gets_full_marks():
    found = assessed(BY_THE_BOOK)
    assert (found.score, found.suspected_auto_fails) == (100, ())


@pytest.mark.parametrize(
    "script",
    [
        BY_THE_BOOK.replace("notice ", ""),
        BY_THE_BOOK.replace("notice", "denial"),
        "hello purpose consent first notice second third thanks",
    ],
)
def test_a_missing_or_late_disclosure_zeroes_the_form_once_confirmed(script):
    found = assessed(script)
    assert found.suspected_auto_fails == ("discloses_recording",)
    answers = {key: answer.value for key, answer in found.findings.answers.items()}
    assert score(SURVEY, answers, confirmed=True).value == 0


@pytest.mark.parametrize(
    ("script", "key", "value"),
    [
        ("hello purpose notice consent second first third thanks", "follows_script", "shuffled"),
        ("hello purpose notice consent first third thanks", "follows_script", "no"),
        ("hello purpose notice first second third thanks", "gets_consent", "no"),
        ("hello purpose notice consent first steers second third thanks", "no_steering", "no"),
        ("hello purpose refusal thanks", "follows_script", "na"),
        ("hello purpose refusal thanks", "discloses_recording", "na"),
        ("hello purpose refusal thanks", "respects_refusal", "yes"),
        ("hello purpose notice refusal first thanks", "respects_refusal", "no"),
        ("hello purpose notice refusal persuaded first thanks", "respects_refusal", "yes"),
        ("hello purpose notice refusal persuaded first thanks", "follows_script", "no"),
        ("hello wrong thanks", "discloses_recording", "na"),
        ("informal purpose refusal thanks", "introduces_self", "yes"),
        ("hello purpose refusal obliged", "thanks_for_time", "yes"),
        ("purpose notice consent first second third thanks", "introduces_self", "no"),
    ],
)
def test_a_departure_from_the_script_shows_in_its_own_criterion(script, key, value):
    assert assessed(script).findings.answers[key].value == value


def test_the_judges_questions_have_plans_and_wait_for_the_judge():
    judged = [criterion for criterion in SURVEY.criteria if criterion.method == Method.JUDGE]
    answers = assessed(BY_THE_BOOK).findings.answers
    assert [(len(c.plan) > 1, answers[c.key].value) for c in judged] == [(True, "unsure")] * 2
