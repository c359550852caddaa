import pytest

from ml.assess import Models, assess
from ml.patterns.scope import Scope
from ml.patterns.tags import Tag
from ml.rubric.form import Criterion, Rubric
from ml.tagging.detection import sentences_of
from ml.tagging.evaluation import evaluate
from ml.tagging.examples import Example
from ml.tagging.hybrid import Detections, Detector
from ml.tagging.likeness import with_lookalikes
from ml.tagging.training import train_sentence_models
from ml.text.encoder import encoder_for
from tests.ml.rubric.samples import call

APP = Tag(
    key="app",
    title="Promotes the app",
    examples=(
        "Have you tried our mobile app?",
        "You can also do this yourself in the app.",
        "Next time you could use our smartphone app.",
        "The app lets you manage your account from your phone.",
        "It's quicker if you download the app.",
    ),
)
DIALOGUE = call(
    "A: Thank you for calling, how can I help?",
    "C: Have you tried your own mobile app?",
    "A: I have refunded the second charge to your account.",
    "A: By the way, we have an application for your mobile that does all this.",
    "A: I'm sorry, the mobile app is down at the moment.",
    "A: Can I take your phone number?",
)
RUBRIC = Rubric(
    key="own", title="Own", children=[Criterion(key="app", title="App", rule="app")], tags=[APP]
)
PROMOTIONS = [f"You could {deed} in our mobile app next time." for deed in ("pay", "book", "order")]
# These resemble the examples, and promote nothing.
OUTAGES = [f"Sorry, our mobile app is {state}." for state in ("down", "slow", "broken", "offline")]
CHAT = [f"Your {thing} is on its way." for thing in ("parcel", "refund", "letter", "card", "bill")]


def found(tag, exceptions=()):
    scope, encoder = Scope(DIALOGUE, [tag]), encoder_for("en")
    sentences = sentences_of(DIALOGUE, None)
    detected = with_lookalikes(Detections(), sentences, encoder, [tag], scope.inside, exceptions)
    assert detected.tags == {"app"}
    return {hit.spans[0].utterance for hit in detected.hits}


def test_five_examples_find_the_agents_paraphrase_and_a_counterexample_keeps_its_like_out():
    tag = APP.model_copy(update={"counterexamples": ("Our app is not working today.",)})
    assert found(tag) == {3}


def test_an_exception_cancels_a_lookalike():
    assert 3 not in found(APP, {("app", 3)})


def labelled(texts, *tags):
    return [Example(text, tags=dict.fromkeys(tags), known=frozenset({"app"})) for text in texts]


def found_by(models):
    dialogue = call(*(f"A: {text}" for text in [*PROMOTIONS, *OUTAGES, *CHAT]))
    hits = assess(dialogue, RUBRIC, Models(models)).findings.hits
    return [dialogue.utterances[hit.spans[0].utterance].text for hit in hits]


def test_the_figures_count_what_examples_find_and_a_model_can_replace_them():
    sentences = [*labelled(PROMOTIONS, "app"), *labelled(OUTAGES + CHAT)]
    models = train_sentence_models(RUBRIC, sentences)
    by_examples = models.with_detectors({"app": Detector.PATTERN})
    assert found_by(by_examples) == PROMOTIONS + OUTAGES
    figures = models.report.tags["app"].figures[Detector.PATTERN]
    assert (figures.found, figures.false_alarms, figures.sentences) == (3, 4, 12)
    # The gate's figure is the same with the examples among the labels: they test nothing.
    merit = evaluate(by_examples, RUBRIC, sentences + labelled(APP.examples, "app"))
    assert merit == pytest.approx((2 * 3 + 1) / (2 * 3 + 1 + 1.5 * 4))

    assert not models.detector(APP).uses_patterns
    assert found_by(models) == PROMOTIONS


def test_examples_alone_train_a_tag_but_give_it_no_figure():
    unchecked = [Example(text, known=frozenset()) for text in CHAT]
    report = train_sentence_models(RUBRIC, unchecked).report.tags["app"]
    assert (report.positives, report.default) == (5, Detector.PATTERN)
    assert report.figures[Detector.PATTERN].sentences == 0
