import subprocess
import sys

import pytest

from ml.assessment import Answer, Findings, Hit, Method
from ml.dialogue import Dialogue, Span, Speaker, Utterance
from ml.patterns.tags import Tag
from ml.ranking.features import Feature, FeatureKind
from ml.ranking.ranker import Ranker, Term
from ml.ranking.risk import rank
from ml.rubric.editing import with_part
from ml.rubric.form import Criterion, Rubric

RUBRIC = Rubric(
    key="form",
    title="Form",
    children=(
        Criterion(key="identity", title="Asked for identity", weight=5, rule="asks_identity"),
        Criterion(key="dead_air", title="Left no dead air", weight=3, rule="longest_dead_air < 8"),
        Criterion(key="clean", title="Did not swear", weight=2, rule="not profanity"),
    ),
    tags=(
        Tag(key="asks_identity", title="Asks for identity"),
        Tag(key="profanity", title="Swears", kind="forbidden"),
    ),
)
CALL = Dialogue((Utterance(Speaker.CUSTOMER, "Just CANCEL my account, please."),))
PASSED = {criterion.key: Answer("yes", Method.RULE) for criterion in RUBRIC.criteria}
CANCEL = Term(Feature(FeatureKind.PHRASE, "cancel my account", "customer"), 0.5, 0, 1, 0.1, 2.0)


def texts(risk):
    return [reason.text for reason in risk.reasons]


def test_risk_is_the_blend_of_the_parts_that_exist():
    both = Findings(PASSED, (), {}, question_score=80, taablm_score=40)
    even = Ranker(terms=(), intercept=0)
    assert rank(CALL, RUBRIC, Findings(PASSED, (), {}, 80), None).value == pytest.approx(0.2)
    assert rank(CALL, RUBRIC, both, None).value == pytest.approx(0.4)
    assert rank(CALL, RUBRIC, both, even).value == pytest.approx(0.3 + 0.04 + 0.12)
    assert rank(CALL, RUBRIC, both, even).p_bad == 0.5


def test_failures_are_told_as_what_happened_with_the_costliest_first():
    oath = Span(0, 0, 4)
    answers = {
        "clean": Answer("no", Method.RULE, evidence=(oath,)),
        "dead_air": Answer("no", Method.RULE, note="38 s of dead air"),
        "identity": Answer("no", Method.RULE, note="not heard"),
    }
    findings = Findings(answers, (Hit("profanity", (oath,)),), {"longest_dead_air": 38}, 0)
    risk = rank(CALL, RUBRIC, findings, None)
    assert texts(risk) == ["asked for identity: no", "38 s of dead air", "agent swears"]
    assert [reason.weight for reason in risk.reasons] == pytest.approx([0.5, 0.3, 0.2])


def test_a_failure_is_told_in_the_rubrics_own_words():
    worded = RUBRIC.criterion("identity").model_copy(update={"failure": "identity not checked"})
    answers = PASSED | {"identity": Answer("no", Method.RULE, note="not heard")}
    risk = rank(CALL, with_part(RUBRIC, worded), Findings(answers, (), {}, 50), None)
    assert texts(risk) == ["identity not checked"]


def test_a_phrase_is_a_reason_only_when_its_own_speaker_said_it():
    ranker, findings = Ranker(terms=(CANCEL,), intercept=-1.4), Findings(PASSED, (), {}, 100)
    assert texts(rank(CALL, RUBRIC, findings, ranker)) == ['customer said "cancel my account"']
    for other in (
        Utterance(Speaker.AGENT, "cancel my account"),
        Utterance(Speaker.CUSTOMER, "cancel my account", doubtful=True),
        Utterance(Speaker.CUSTOMER, "cancel my accountant"),
    ):
        assert texts(rank(Dialogue((other,)), RUBRIC, findings, ranker)) == []


def test_a_signal_is_told_by_its_tag_and_good_news_is_no_reason():
    signals = {"asks_identity: clearest sign": 0.1, "profanity: clearest sign": 0.0}
    terms = tuple(Term(Feature(FeatureKind.SIGNAL, key), None, 0, 1, 0.5, -2) for key in signals)
    findings = Findings(PASSED, (), {}, 100, signals=signals)
    risk = rank(CALL, RUBRIC, findings, Ranker(terms=terms, intercept=-1.4))
    assert texts(risk) == ["little sign that agent asks for identity"]


def test_a_signal_about_the_end_of_a_call_says_so():
    key = "profanity: towards the end"
    ranker = Ranker(
        terms=(Term(Feature(FeatureKind.SIGNAL, key), None, 0, 1, 0.1, 2),), intercept=-1.4
    )
    risk = rank(CALL, RUBRIC, Findings(PASSED, (), {}, 100, signals={key: 0.9}), ranker)
    assert texts(risk) == ["signs that agent swears towards the end"]


def test_a_signal_of_a_group_of_tags_is_no_reason():
    key = "opening: clearest sign"
    term = Term(Feature(FeatureKind.SIGNAL, key), None, 0, 1, 0.1, 2)
    findings = Findings(PASSED, (), {}, 100, signals={key: 0.9})
    group = Tag(key="opening", title="Opening")
    member = RUBRIC.tags[0].model_copy(update={"parent": "opening"})
    rubric = RUBRIC.model_copy(update={"tags": (group, member, *RUBRIC.tags[1:])})
    risk = rank(CALL, rubric, findings, Ranker(terms=(term,), intercept=-1.4))
    assert not any("opening" in text.lower() for text in texts(risk))


def test_one_silence_is_one_reason():
    metrics = {"longest_dead_air": 38, "longest_silence": 38}
    terms = tuple(Term(Feature(FeatureKind.METRIC, key), 20, 0, 1, 0.1, 0.5) for key in metrics)
    answers = PASSED | {"dead_air": Answer("no", Method.RULE, note="38 s of dead air")}
    ranker = Ranker(terms=terms, intercept=-1.4)
    assert texts(rank(CALL, RUBRIC, Findings(answers, (), metrics, 70), ranker)) == [
        "38 s of dead air"
    ]


def test_a_call_with_nothing_answered_is_typical_unless_trouble_shows():
    quiet = rank(CALL, RUBRIC, Findings({}, (), {"longest_dead_air": 2}, None), None)
    silent = rank(CALL, RUBRIC, Findings({}, (), {"longest_dead_air": 60}, None), None)
    assert (quiet.value, texts(quiet)) == (pytest.approx(0.2), [])
    assert (silent.value, texts(silent)) == (pytest.approx(0.5), ["60 s of dead air"])


def test_a_lone_answer_moves_the_risk_only_so_far():
    failed = Findings({"clean": Answer("no", Method.RULE)}, (), {}, 0)
    passed = Findings({"clean": Answer("yes", Method.RULE)}, (), {}, 100)
    assert rank(CALL, RUBRIC, failed, None).value == pytest.approx(0.52)
    assert rank(CALL, RUBRIC, passed, None).value == pytest.approx(0.12)


def test_a_lone_answer_by_the_sentence_models_moves_the_risk_no_further():
    failed = Findings({"clean": Answer("no", Method.TAABLM)}, (), {}, None, taablm_score=0)
    assert rank(CALL, RUBRIC, failed, None).value == pytest.approx(0.52)


def test_a_ranker_outlives_the_criteria_and_tags_that_it_learned_from():
    gone = tuple(
        Term(Feature(kind, "gone"), None, 0, 1, 0.5, -3)
        for kind in (FeatureKind.TAG, FeatureKind.ANSWER)
    )
    risk = rank(CALL, RUBRIC, Findings(PASSED, (), {}, 100), Ranker(terms=gone, intercept=0))
    assert (risk.p_bad, risk.reasons) == (0.5, ())


def test_ranking_dealing_and_proof_load_no_training_library():
    code = (
        "import sys, ml.ranking.risk, ml.sampling.dealing, ml.sampling.proof;"
        "import ml.sampling.agreement;"
        "print({'torch', 'sklearn', 'transformers'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
