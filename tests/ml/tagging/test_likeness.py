from ml.patterns.scope import Scope
from ml.patterns.tags import Tag
from ml.tagging.detection import sentences_of
from ml.tagging.hybrid import Detections
from ml.tagging.likeness import with_lookalikes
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
