from dataclasses import replace

import numpy as np
import pytest

from ml.assess import Models, assess
from ml.dialogue import Speaker
from ml.patterns.tags import Tag
from ml.rubric.form import Criterion, Rubric
from ml.tagging.callai import SentenceModels, through_layers
from ml.tagging.evaluation import evaluate
from ml.tagging.examples import Example, load_starter_examples
from ml.tagging.hybrid import Detector
from ml.tagging.labels import presence
from ml.tagging.report import read_report
from ml.tagging.training.sentence_models import TooFewLabels, train_sentence_models
from ml.text.encoder import encoder_for
from tests.ml.rubric.samples import FIXTURES, STARTER, call, quoted
from tests.ml.rubric.test_starter_rubric import CASES
from tests.reader import scripted_reading

HANDLED = call(
    "A: Good morning, this is Dana, how can I help?",
    "C: My parcel has not arrived.",
    "A: I'm sorry to hear that. What's your order number?",
    "C: [number].",
    "A: When was it meant to arrive?",
    "C: Last Monday.",
    "A: I've sent a replacement at no charge.",
    "A: You'll get a text by Friday with the delivery time.",
    "C: That's great, thank you.",
    "A: Anything else? Thanks for calling, bye.",
)
FOBBED_OFF = call(
    "A: Yeah?",
    "C: My parcel has not arrived.",
    "A: I dunno, maybe try the depot or something, I guess.",
    "A: Someone might get back to you at some point, maybe.",
    "C: That's not good enough, I want to speak to a manager.",
)
UPSELL = Tag(key="upsell", title="Offers an upgrade", phrases=["special offer"])
SALES = Rubric(
    key="sales",
    title="Sales",
    children=[Criterion(key="offers", title="Offers", rule="upsell")],
    tags=[UPSELL],
)
OFFERS = [
    f"{start} {product}?"
    for start in ("Would you like to upgrade to", "Can I interest you in", "How about upgrading to")
    for product in ("premium", "the gold plan", "our bigger bundle", "full cover", "fibre", "pro")
]


@pytest.fixture(scope="module")
def starter():
    """A third of the starter set, encoded once."""
    examples = load_starter_examples(FIXTURES / "sentences")[::3]
    vectors = encoder_for("en").encode([example.text for example in examples])
    return [replace(e, vector=v, before="") for e, v in zip(examples, vectors, strict=True)]


@pytest.fixture(scope="module")
def models(starter):
    return train_sentence_models(STARTER, starter)


def assessed(dialogue, models):
    return assess(dialogue, STARTER, Models(models), reading=scripted_reading(dialogue))


def test_with_models_most_of_the_form_is_answered_with_evidence(models):
    found = assessed(HANDLED, models)
    assert found.coverage >= 0.8
    assert found.score >= STARTER.pass_mark
    steps = found.findings.answers["sets_expectations"]
    assert (steps.value, steps.method) == ("yes", "taablm")
    assert {span.utterance for span in steps.evidence} == {7}


def test_a_vague_agent_scores_lower_by_taablm_too(models):
    good, bad = (assessed(d, models).findings for d in (HANDLED, FOBBED_OFF))
    assert bad.answers["gives_solution"].value == "no"
    assert bad.taablm_score < good.taablm_score
    signal = "solution: poor at its worst"
    assert bad.signals[signal] > good.signals[signal]


def test_the_ranker_is_told_whether_a_tag_came_early_or_late(models):
    sorry, plain = ["A: I'm so sorry to hear that."], ["A: The depot opens at nine."] * 4
    early, late = (
        assess(call(*lines), STARTER, Models(models)).findings.signals
        for lines in (sorry + plain, plain + sorry)
    )
    total, end = "empathy: number of sentences", "empathy: towards the end"
    assert early[total] == pytest.approx(late[total], abs=1e-4)
    assert late[end] > early[end] + 0.1


def test_taablm_points_at_the_words_that_mattered(models):
    chosen = models.with_detectors({"solution": Detector.TAABLM})
    criterion = Criterion(key="fixes", title="Fixed it", method="taablm", rule="good(solution)")
    tags = tuple(tag.model_copy(update={"head": None}) for tag in STARTER.tags)
    rubric = STARTER.model_copy(update={"children": (criterion,), "tags": tags})
    answer = assess(HANDLED, rubric, Models(chosen)).findings.answers["fixes"]
    assert answer.key_words
    assert all(" " not in word for word in quoted(HANDLED, answer.key_words))
    assert {span.utterance for span in answer.key_words} <= {s.utterance for s in answer.evidence}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_models_spoil_no_answer_that_phrases_get_right(models, case):
    given = assessed(call(*case["transcript"]), models).findings.answers
    assert {key: given[key].value for key in case["answers"]} == case["answers"]


def test_saved_models_and_stored_vectors_give_the_same_answers(models, tmp_path):
    models.save(tmp_path)
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".safetensors"}
    loaded = SentenceModels.load(tmp_path)
    vectors = loaded.encoder.encode([utterance.text for utterance in HANDLED.utterances])
    before = assess(HANDLED, STARTER, Models(models))
    after = assess(HANDLED, STARTER, Models(loaded), vectors)
    assert after.score == before.score
    assert after.findings.signals == pytest.approx(before.findings.signals, abs=0.01)
    assert read_report(tmp_path) == models.report


def test_the_report_compares_five_detectors_and_reads_in_words(models):
    report = models.report.tags["empathy"]
    assert report.figures.keys() == set(Detector)
    assert report.figures[Detector.HYBRID].recall >= report.figures[Detector.PATTERN].recall
    assert "sorry" in [term for term, _ in report.top_terms]
    assert "sorry" in report.tree


def test_a_forbidden_tag_is_looked_for_outside_its_section_too(models):
    assert models.report.tags["empathy"].above == ("engagement",)
    assert models.report.tags["rudeness"].above == ()


def test_models_beat_phrases_on_sentences_that_they_never_saw(models):
    unseen = load_starter_examples(FIXTURES / "sentences")[1::9]
    assert evaluate(models, STARTER, unseen) > evaluate(None, STARTER, unseen)
    assert evaluate(models, STARTER, []) is None


def test_a_new_tag_is_learned_from_a_handful_and_an_admin_can_overrule(starter):
    own = [Example(text, tags={"upsell": None}, known=frozenset({"upsell"})) for text in OFFERS]
    models = train_sentence_models(SALES, [*starter[::3], *own[::2]])
    dialogue = call("C: That is all I needed.", "A: Would you like to upgrade to the family plan?")

    def answer(models):
        return assess(dialogue, SALES, Models(models)).findings.answers["offers"].value

    assert answer(models) == "yes"
    assert answer(models.with_detectors({"upsell": Detector.PATTERN})) == "no"


def test_own_labels_choose_the_detector_until_the_phrases_change(starter):
    ends = [f"The special offer ended on day {day}." for day in range(20)]
    own = [
        *(Example(text, tags={"upsell": None}, transcriber="small") for text in OFFERS),
        *(Example(text, transcriber="large") for text in ends),
    ]
    models = train_sentence_models(SALES, [*starter[::3], *own])
    report = models.report.tags["upsell"]
    assert report.on_own_labels
    assert report.by_transcriber["large"][Detector.PATTERN].false_alarms == 20
    assert not models.detector(UPSELL).uses_patterns
    reworded = UPSELL.model_copy(update={"phrases": ("go premium",)})
    assert models.detector(reworded) == Detector.HYBRID


def test_too_few_labels_are_refused():
    with pytest.raises(TooFewLabels):
        train_sentence_models(SALES, [Example("Hello.")])


def test_partial_labels_speak_only_of_their_own_tags():
    tags = [
        Tag(key="top", title="Top"),
        Tag(key="middle", title="Middle", parent="top"),
        Tag(key="leaf", title="Leaf", parent="middle"),
        Tag(key="sibling", title="Sibling", parent="top"),
    ]
    examples = [
        Example("added", tags={"leaf": None}, known=frozenset({"leaf"})),
        Example("rejected", known=frozenset({"middle"})),
        Example("complete", tags={"sibling": None}),
        Example("not the agent's", Speaker.CUSTOMER),
    ]
    nan = np.nan
    expected = [[1, 1, 1, nan], [nan, 0, 0, nan], [1, 0, 0, 1], [nan] * 4]
    np.testing.assert_array_equal(presence(examples, tags), expected)


def test_a_tag_is_no_likelier_than_the_sections_it_lies_in():
    above = {"top": (), "middle": ("top",), "leaf": ("middle", "top")}
    found = through_layers(np.array([[0.5, 0.5, 0.8]]), above)
    assert {key: column[0] for key, column in found.items()} == {
        "top": 0.5,
        "middle": 0.25,
        "leaf": 0.2,
    }
