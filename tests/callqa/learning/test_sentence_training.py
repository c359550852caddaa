from dataclasses import replace

import pytest
import torch

from callqa.calls.models import Utterance
from callqa.jobs.models import Lane
from callqa.jobs.worker import run_pending
from callqa.learning.cross_fitting import cross_fitted_models
from callqa.learning.gate import half_of
from callqa.learning.runs import train
from callqa.learning.sentences.figures import figures
from callqa.learning.sentences.training_set import sentence_set
from callqa.reviews.reviewing import reopen_review, void_review, weigh_evidence
from callqa.scoring.assessment import assess_calls
from callqa.tags.labelling import label_utterance
from callqa.trained.models import ModelKind
from ml.tagging.report import read_report
from ml.text.encoder import SentenceEncoder, encoder_for
from tests.callqa.learning.shop import NEW_OFFERS, OFFERS, review_a_month, shop_call
from tests.factories import reviewed


def form_of(call):
    return call.prefills.get(is_current=True)


def test_corrected_answers_alone_fix_a_criterion_on_new_calls(shop, agent, supervisor, monkeypatch):
    review_a_month(agent, supervisor, 30)
    waiting = shop_call(agent, NEW_OFFERS[0])
    assert form_of(waiting).values["offers"] == "no"

    threads = []
    (run,) = train([ModelKind.SENTENCES], lambda *_: threads.append(torch.get_num_threads()))
    assert (min(threads), torch.get_num_threads()) == (1, threads[0])
    (figure,) = run.figures
    assert (run.outcome, run.data["labelled sentences"]) == ("promoted", 0)
    assert (figure.current, figure.in_turn) == (0, True)
    assert figure.candidate > 0.7
    assert read_report(run.version.folder).tags["upsell"].figures["hybrid"].false_alarms == 0

    offering = [shop_call(agent, offer) for offer in NEW_OFFERS]
    plain = [shop_call(agent) for _ in range(3)]
    assert [form_of(call).values["offers"] for call in offering + plain] == ["yes"] * 3 + ["no"] * 3
    ((utterance, *_),) = form_of(offering[1]).answers["offers"]["evidence"]
    assert Utterance.objects.get(pk=utterance).text == NEW_OFFERS[1]

    run_pending([Lane.SLOW, Lane.QUICK])
    assert form_of(waiting).values["offers"] == "yes"
    assert form_of(waiting).model_versions == {"sentences": 1}

    # The ranker reads a call that was learned from with models that lack its half.
    models_for = cross_fitted_models()
    learned = agent.calls.filter(reviews__isnull=False).values_list("pk", flat=True)
    halves = {half_of(pk): models_for(pk).sentences.report.own_sentences for pk in learned}
    assert len(halves) == 2
    assert max(halves.values()) < models_for(waiting.pk).sentences.report.own_sentences

    with monkeypatch.context() as patch:
        patch.setattr(SentenceEncoder, "encode", lambda *_: pytest.fail("Encoded again"))
        assess_calls([waiting.pk])

    # Now that a model has seen these calls, only held-out ones can speak for its successor.
    assert train([ModelKind.SENTENCES])[0].outcome == "untested"


def test_corrected_false_alarms_overrule_a_phrase(shop, agent, supervisor):
    harmless = ["Our office is shut on {}.", "The depot is shut this {}.", "We shut early on {}."]
    rude = ["Shut up and listen to me.", "Just shut your mouth.", "Oh shut up, will you."]
    days = ["Sunday", "Monday", "Friday", "Saturday", "Tuesday"]
    for number in range(20):
        line = harmless[number % 3].format(days[number % 5])
        reviewed(shop_call(agent, line), supervisor, polite="yes")
    for number in range(12):
        reviewed(shop_call(agent, rude[number % 3]), supervisor, polite="no")

    assert train([ModelKind.SENTENCES])[0].outcome == "promoted"
    lines = ["The shop is shut on Wednesday.", "Shut up and listen."]
    assert [form_of(shop_call(agent, line)).values["polite"] for line in lines] == ["yes", "no"]


def test_voided_and_reopened_reviews_teach_nothing(shop, agent, supervisor):
    kept, voided, reopened = calls = [shop_call(agent) for _ in range(3)]
    for call in calls:
        reviewed(call, supervisor)
    void_review(voided, supervisor, "Wrong call")
    reopen_review(reopened, supervisor, "Second thoughts")
    lessons = sentence_set(shop.rubric, encoder_for("en"))
    assert {example.call for example in lessons.inferred()} == {str(kept.pk)}


def test_evidence_labels_a_sentence_unless_someone_labelled_it(shop, agent, supervisor):
    call = shop_call(agent, OFFERS[0], "We shut at five.")
    offer, alarm = (call.utterances.get(text=text) for text in (OFFERS[0], "We shut at five."))
    weigh_evidence(offer, supervisor, "offers", is_added=True)
    weigh_evidence(alarm, supervisor, "polite", is_added=False)
    reviewed(call, supervisor, offers="yes")

    def inferred():
        examples = sentence_set(shop.rubric, encoder_for("en")).inferred()
        return {e.text: (e.tags, e.known) for e in examples if e.weight == 1}

    assert inferred() == {offer.text: ({"upsell": None}, {"upsell"}), alarm.text: ({}, {"rude"})}
    label_utterance(offer, supervisor, {}, ["upsell", "rude"], "review")
    assert list(inferred()) == [alarm.text]


def test_answers_left_standing_prove_nothing(shop, agent, supervisor):
    for _ in range(10):
        reviewed(shop_call(agent), supervisor)
    calls = sentence_set(shop.rubric, encoder_for("en"))
    assert figures(None, [(None, calls)]) == []

    reviewed(shop_call(agent, OFFERS[0]), supervisor, offers="yes")
    calls = sentence_set(shop.rubric, encoder_for("en"))
    assert figures(None, [(None, calls)])[0].candidate == 0
    assert figures(None, [(None, replace(calls, reviews=calls.reviews[:9]))]) == []
